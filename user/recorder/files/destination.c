// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "recorder/files/destination.h"

#define LINKS_MAX 40

static bool is_in_proc(const char *folder)
{
	struct statfs info;

	return !statfs(folder, &info) && info.f_type == PROC_SUPER_MAGIC;
}

bool is_planted(const char *path, const struct stat *link)
{
	g_autofree char *name = g_path_get_dirname(path);
	struct stat folder;

	return stat(name, &folder) ||
	       (folder.st_mode & S_ISVTX && folder.st_mode & S_IWOTH &&
		link->st_uid != geteuid() && link->st_uid != folder.st_uid);
}

char *follow_links(const char *name)
{
	char *path = g_strdup(name);

	for (int i = 0; i < LINKS_MAX; i++) {
		g_autofree char *folder = g_path_get_dirname(path);
		g_autofree char *target = NULL;
		struct stat link;

		/* In this order, as a stranger cannot replace our own link. */
		if (lstat(path, &link) || !S_ISLNK(link.st_mode) ||
		    is_in_proc(folder) || is_planted(path, &link))
			break;
		target = g_file_read_link(path, NULL);
		if (!target)
			break;
		g_free(path);
		path = g_path_is_absolute(target) ?
			       g_strdup(target) :
			       g_build_filename(folder, target, NULL);
	}
	return path;
}

static bool same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool same_path(const char *a, const char *b)
{
	g_autofree char *real_a = realpath(a, NULL);
	g_autofree char *real_b = realpath(b, NULL);

	return !strcmp(real_a ?: a, real_b ?: b);
}

/* N, for a name that leads to /proc/self/fd/N; else -1. */
static int descriptor_in(const char *name)
{
	g_autofree char *path = follow_links(name);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *base = g_path_get_basename(path);
	guint64 fd;

	if (g_ascii_string_to_unsigned(base, 10, 0, INT_MAX, &fd, NULL) &&
	    (same_path(folder, "/proc/self/fd") ||
	     same_path(folder, "/proc/thread-self/fd")))
		return (int)fd;
	return -1;
}

/* Devices are left out: two opens of /dev/null have nothing in common. */
static bool is_open_as(const char *name, int fd)
{
	struct stat named, opened;

	return !stat(name, &named) && !S_ISCHR(named.st_mode) &&
	       !fstat(fd, &opened) && same_inode(&named, &opened);
}

/* All that this program opens for itself is closed on exec. */
static bool was_given_for_writing(int fd)
{
	return !fcntl(fd, F_GETFD) &&
	       (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

bool destination_resolve(struct destination *to, GError **error)
{
	if (is_stdout(to->name) || is_open_as(to->name, STDOUT_FILENO))
		to->fd = STDOUT_FILENO;
	else if (is_open_as(to->name, STDERR_FILENO))
		to->fd = STDERR_FILENO;
	else
		to->fd = descriptor_in(to->name);

	if (to->fd == STDOUT_FILENO)
		to->name = "-";
	return to->fd < 0 || was_given_for_writing(to->fd) ||
	       fail_with(error, EBADF,
			 "cannot write %s: it is not open for writing",
			 output_name(to->name));
}

static bool same_entry(const char *a, const char *b)
{
	g_autofree char *path_a = follow_links(a);
	g_autofree char *path_b = follow_links(b);
	g_autofree char *folder_a = g_path_get_dirname(path_a);
	g_autofree char *folder_b = g_path_get_dirname(path_b);
	g_autofree char *base_a = g_path_get_basename(path_a);
	g_autofree char *base_b = g_path_get_basename(path_b);

	return !strcmp(base_a, base_b) && same_path(folder_a, folder_b);
}

bool destinations_collide(const struct destination *a,
			  const struct destination *b)
{
	if (a->fd < 0 && b->fd < 0)
		return same_entry(a->name, b->name);
	return a->fd == b->fd ||
	       (!is_stdout(a->name) && is_open_as(a->name, b->fd)) ||
	       (!is_stdout(b->name) && is_open_as(b->name, a->fd));
}
