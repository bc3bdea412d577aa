// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tables/fetch/stalls.h"
#include "tables/fetch/walk.h"

/* As in the kernel. */
#define LINKS_MAX 40
#define THREADS_TRIED 3

struct walk {
	GArray *trail; /* of handles, from the root down */
	GString *rest; /* of the path */
	unsigned int links;
};

void handle_close(struct handle *handle)
{
	if (handle->fd >= 0)
		close(handle->fd);
	*handle = NO_HANDLE;
}

int handle_open(const struct handle *handle)
{
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", handle->fd);

	if (!S_ISREG(handle->mode) ||
	    !stalls_enter(STALL_DEVICE, handle->device))
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* Takes @fd. Most file systems answer from their cache, but 9p asks its server. */
static struct handle identify(int fd, enum stall_kind kind, uint64_t id)
{
	struct statx info;

	if (fd < 0)
		return NO_HANDLE;
	if (stalls_enter(kind, id) &&
	    !statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE,
		   &info))
		return (struct handle){ fd, info.stx_mode,
					makedev(info.stx_dev_major,
						info.stx_dev_minor) };
	close(fd);
	return NO_HANDLE;
}

/* Once a process's first thread has left, only the others have its files. */
static int open_in_proc(uint32_t tgid, const char *name)
{
	g_autofree char *list = g_strdup_printf("/proc/%u/task", tgid);
	g_autoptr(GDir) threads = g_dir_open(list, 0, NULL);
	const char *tid;
	int fd = -1;

	for (int i = 0; fd < 0 && threads && i < THREADS_TRIED &&
			(tid = g_dir_read_name(threads));
	     i++) {
		g_autofree char *path =
			g_build_filename("/proc", tid, name, NULL);

		fd = open(path, O_PATH | O_CLOEXEC);
	}
	return fd;
}

struct handle walk_mapping(uint32_t tgid, uint64_t start, uint64_t end,
			   uint64_t device)
{
	g_autofree char *name =
		g_strdup_printf("map_files/%" PRIx64 "-%" PRIx64, start, end);

	if (!stalls_enter(STALL_DEVICE, device) ||
	    !stalls_enter(STALL_MAPPINGS, tgid))
		return NO_HANDLE;
	return identify(open_in_proc(tgid, name), STALL_DEVICE, device);
}

static struct handle open_root(uint32_t tgid)
{
	if (!stalls_enter(STALL_ROOT, tgid))
		return NO_HANDLE;
	return identify(tgid ? open_in_proc(tgid, "root") :
			       open("/", O_PATH | O_CLOEXEC),
			STALL_ROOT, tgid);
}

static struct handle open_entry(const struct handle *folder, const char *name)
{
	if (!stalls_enter(STALL_DEVICE, folder->device))
		return NO_HANDLE;
	return identify(openat(folder->fd, name,
			       O_PATH | O_NOFOLLOW | O_CLOEXEC),
			STALL_ENTRY, folder->device << 32 | g_str_hash(name));
}

static struct handle *last(const struct walk *walk)
{
	return &g_array_index(walk->trail, struct handle, walk->trail->len - 1);
}

/* Puts the target of the link at the end of the trail in its place. */
static bool follow_link(struct walk *walk)
{
	char target[PATH_MAX];
	ssize_t size;

	if (++walk->links > LINKS_MAX ||
	    !stalls_enter(STALL_DEVICE, last(walk)->device))
		return false;
	size = readlinkat(last(walk)->fd, "", target, sizeof(target));
	if (size <= 0)
		return false;

	g_array_set_size(walk->trail,
			 *target == '/' ? 1 : walk->trail->len - 1);
	g_string_prepend_c(walk->rest, '/');
	g_string_prepend_len(walk->rest, target, size);
	return true;
}

static bool step(struct walk *walk)
{
	size_t length = strcspn(walk->rest->str, "/");
	g_autofree char *name = g_strndup(walk->rest->str, length);
	struct handle next;

	g_string_erase(walk->rest, 0, (gssize)MIN(length + 1, walk->rest->len));
	if (!length || !strcmp(name, "."))
		return true;
	if (!strcmp(name, "..")) {
		g_array_set_size(walk->trail, MAX(walk->trail->len - 1, 1));
		return true;
	}

	next = open_entry(last(walk), name);
	g_array_append_val(walk->trail, next);
	return next.fd >= 0 && (!S_ISLNK(next.mode) || follow_link(walk));
}

struct handle walk_path(uint32_t tgid, const char *path)
{
	g_autoptr(GArray)
		trail = g_array_new(FALSE, FALSE, sizeof(struct handle));
	g_autoptr(GString) rest = g_string_new(path);
	struct walk walk = { trail, rest, 0 };
	struct handle found = open_root(tgid);

	if (found.fd < 0)
		return found;
	g_array_set_clear_func(trail, (GDestroyNotify)handle_close);
	g_array_append_val(trail, found);

	while (rest->len)
		if (!step(&walk))
			return NO_HANDLE;

	found = *last(&walk);
	*last(&walk) = NO_HANDLE;
	return found;
}
