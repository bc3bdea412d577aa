// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib.h>
#include <jansson.h>
#include <signal.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"

/* Version 1 shows no limit as a huge one. */
#define LIMIT_MAX (1ULL << 60)

static const struct hierarchy {
	const char *line; /* what precedes the path in /proc/self/cgroup */
	const char *mount;
	const char *limit;
	const char *usage;
	const char *cache[2]; /* in memory.stat */
} hierarchies[] = {
	{ "0::",
	  "",
	  "memory.max",
	  "memory.current",
	  { "\nactive_file ", "\ninactive_file " } },
	{ ":memory:",
	  "/memory",
	  "memory.limit_in_bytes",
	  "memory.usage_in_bytes",
	  { "\ntotal_active_file ", "\ntotal_inactive_file " } },
};

static void tighten(struct memory_limit *tightest, const struct hierarchy *h,
		    const char *folder)
{
	g_autofree char *stat = NULL;
	uint64_t limit, used;

	if (!read_number(folder, h->limit, &limit) || limit > LIMIT_MAX ||
	    !read_number(folder, h->usage, &used))
		return;

	stat = read_text(folder, "memory.stat");
	for (size_t i = 0; stat && i < G_N_ELEMENTS(h->cache); i++) {
		const char *line = strstr(stat, h->cache[i]);
		uint64_t cache =
			line ? strtoull(line + strlen(h->cache[i]), NULL, 10) :
			       0;

		used -= MIN(cache, used);
	}
	if (limit - MIN(used, limit) < tightest->room)
		*tightest = (struct memory_limit){ limit,
						   limit - MIN(used, limit) };
}

/* A container may have only its own cgroup mounted, which the last step finds. */
static void climb(struct memory_limit *tightest, const struct hierarchy *h,
		  const char *root, const char *cgroup)
{
	g_autofree char *path = g_strdup(cgroup);

	for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
		g_autofree char *folder = NULL;

		*end = '\0';
		folder = g_strconcat(root, "/sys/fs/cgroup", h->mount, path,
				     NULL);
		tighten(tightest, h, folder);
	}
}

struct memory_limit memory_limit_in(const char *root)
{
	g_autofree char *path = g_strconcat(root, "/proc/self/cgroup", NULL);
	struct memory_limit tightest = { UINT64_MAX, UINT64_MAX };
	g_auto(GStrv) lines = read_lines(path);

	for (char **line = lines; *line; line++) {
		for (size_t i = 0; i < G_N_ELEMENTS(hierarchies); i++) {
			const struct hierarchy *h = &hierarchies[i];
			const char *found = strstr(*line, h->line);

			if (found)
				climb(&tightest, h, root,
				      found + strlen(h->line));
		}
	}
	return tightest;
}

struct memory_limit memory_limit(void)
{
	static struct memory_limit first;

	if (!first.limit)
		first = memory_limit_in("");
	return first;
}

uint64_t memory_share(uint64_t wanted, unsigned int parts)
{
	uint64_t share = memory_limit().room / parts;

	return MIN(wanted, share);
}

static volatile sig_atomic_t exit_status;

G_GNUC_NORETURN static void exit_for_memory(void)
{
	static const char text[] =
		"ringside: out of memory; raise the limit (ulimit -v, or the cgroup's), or ask for less\n";

	(void)!write(STDERR_FILENO, text, sizeof(text) - 1);
	_exit(exit_status);
}

/* GLib's errors are fatal, and it would trap once this returns. */
static void on_glib_error(const char *domain, GLogLevelFlags level,
			  const char *message, void *unused)
{
	if (strstr(message, "failed to allocate"))
		exit_for_memory();
	g_log_default_handler(domain, level, message, NULL);
}

/* GLib aborts if there is no memory even for the text of that error. */
static void on_abort(int number)
{
	if (errno == ENOMEM)
		exit_for_memory();
	raise(number);
}

void memory_exit_when_out(int status)
{
	struct sigaction old;

	exit_status = status;
	json_set_alloc_funcs(g_malloc, g_free);
	g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL,
			  on_glib_error, NULL);
	/* A recorded command inherits a signal that is ignored. */
	if (!sigaction(SIGABRT, NULL, &old) && old.sa_handler != SIG_IGN)
		sigaction(SIGABRT,
			  &(struct sigaction){ .sa_handler = on_abort,
					       .sa_flags = SA_RESETHAND },
			  NULL);
}
