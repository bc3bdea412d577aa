// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "base/files.h"
#include "tables/locks.h"

/* The lock of an open file description has no process, and is listed with this. */
#define NO_PID (-1)

struct locks {
	GHashTable *holders; /* by key_of() a request that waits */
};

static char *key_of(uint64_t device, uint64_t inode, int64_t waiter)
{
	return g_strdup_printf("%u:%u:%" PRIu64 " %" PRId64, major(device),
			       minor(device), inode, waiter);
}

/* Requests that look alike can be behind different locks. Then neither is named. */
static void add(struct locks *locks, char *key, uint32_t holder)
{
	void *other;

	if (g_hash_table_lookup_extended(locks->holders, key, NULL, &other) &&
	    GPOINTER_TO_UINT(other) != holder)
		holder = 0;
	g_hash_table_insert(locks->holders, key, GUINT_TO_POINTER(holder));
}

/* "1: FLOCK ADVISORY WRITE 12 08:01:345 0 EOF", and then its waiters as "1: -> ...". */
static void read_line(struct locks *locks, const char *line, uint32_t *holder)
{
	const char *arrow = strstr(line, "->");
	unsigned int major, minor;
	uint64_t inode;
	int pid;

	// NOLINTNEXTLINE(cert-err34-c): the kernel's numbers are in range
	if (sscanf(arrow ?: line, "%*s %*s %*s %*s %d %x:%x:%" SCNu64, &pid,
		   &major, &minor, &inode) != 4)
		*holder = arrow ? *holder : 0;
	else if (arrow)
		add(locks, key_of(makedev(major, minor), inode, pid), *holder);
	else
		*holder = MAX(pid, 0);
}

struct locks *locks_read(const char *proc)
{
	g_autofree char *path = g_build_filename(proc, "locks", NULL);
	struct locks *locks = g_new(struct locks, 1);
	g_auto(GStrv) lines = NULL;
	uint32_t holder = 0;

	locks->holders =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	if (in_namespace(proc, "pid"))
		return locks;

	lines = read_lines(path);
	for (char **line = lines; *line; line++)
		read_line(locks, *line, &holder);
	return locks;
}

void locks_free(struct locks *locks)
{
	g_hash_table_unref(locks->holders);
	g_free(locks);
}

uint32_t locks_holder(const struct locks *locks, uint64_t device,
		      uint64_t inode, uint32_t waiter)
{
	g_autofree char *own = key_of(device, inode, waiter);
	g_autofree char *any = key_of(device, inode, NO_PID);
	void *holder = NULL;

	if (!g_hash_table_lookup_extended(locks->holders, own, NULL, &holder))
		holder = g_hash_table_lookup(locks->holders, any);
	return GPOINTER_TO_UINT(holder);
}
