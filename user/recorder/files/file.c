// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "recorder/files/file.h"
#include "base/invoker.h"
#include "base/memory.h"
#include "recorder/files/series.h"

#define SYNC_STEP (4 << 20)
/* Of a cgroup's memory, what a file on tmpfs leaves free. */
#define MEMORY_RESERVE (4U << 20)

static int open_partial(struct new_file *file)
{
	g_autofree char *folder = g_path_get_dirname(file->path);
	g_autofree char *base = g_path_get_basename(file->path);
	g_autofree char *partial =
		g_strdup_printf("%s/%.*s" PARTIAL_SUFFIX, folder,
				(int)(NAME_MAX - strlen(PARTIAL_SUFFIX)), base);
	int fd = g_mkstemp_full(partial, O_WRONLY | O_CLOEXEC, 0600);
	struct invoker invoker;

	if (fd < 0)
		return -1;
	file->partial = g_steal_pointer(&partial);

	/* Some file systems have no owners, and the trace is good anyway. */
	if (find_invoker(&invoker))
		(void)!fchown(fd, invoker.uid, invoker.gid);
	return fd;
}

static int open_named(struct new_file *file)
{
	file->path = follow_links(file->to.name);
	if (lstat(file->path, &file->earlier))
		return errno == ENOENT ? open_partial(file) : -1;

	if (S_ISLNK(file->earlier.st_mode) &&
	    is_planted(file->path, &file->earlier)) {
		errno = EACCES;
		return -1;
	}
	/* Any other link that is left is another process's descriptor, in /proc. */
	if (!S_ISREG(file->earlier.st_mode))
		return open(file->path,
			    O_WRONLY | O_CLOEXEC | O_NOCTTY |
				    (S_ISLNK(file->earlier.st_mode) ? O_APPEND :
								      0));

	/* A rename would get past the old file's protection. */
	return eaccess(file->path, W_OK) ? -1 : open_partial(file);
}

static bool open_any(struct new_file *file)
{
	const struct destination *to = &file->to;

	if (!to->series) {
		file->fd = to->fd < 0 ? open_named(file) :
					fcntl(to->fd, F_DUPFD_CLOEXEC, 0);
		return file->fd >= 0;
	}

	/* A placeholder: the real stamp is written once the number is known. */
	file->path = g_strdup(to->name);
	file->fd = open_partial(file);
	return file->fd >= 0 &&
	       series_stamp(to->series, file->fd, to->name, to->kind) &&
	       lseek(file->fd, 0, SEEK_END) >= 0;
}

/* A file on tmpfs is charged to our cgroup, which would kill before a write failed. */
static bool fits_memory(const struct new_file *file, size_t size)
{
	struct statfs fs;

	return memory_limit().limit == UINT64_MAX || !file->partial ||
	       fstatfs(file->fd, &fs) || fs.f_type != TMPFS_MAGIC ||
	       memory_limit_in("").room >= size + MEMORY_RESERVE;
}

static ssize_t write_file(struct output_file *output, const void *data,
			  size_t size)
{
	const struct new_file *file = (struct new_file *)output;

	if (fits_memory(file, size))
		return write_waiting(file->fd, data, size);
	errno = ENOMEM;
	return -1;
}

static bool take_back_from_file(struct output_file *output, size_t size)
{
	return take_back(((struct new_file *)output)->fd, size);
}

struct new_file *new_file_open(const struct destination *to, GError **error)
{
	struct new_file *file = g_new0(struct new_file, 1);

	file->output = (struct output_file){ .write = write_file,
					     .take_back = take_back_from_file };
	file->to = *to;
	if (!open_any(file))
		set_errno_error(error, "cannot write %s",
				output_name(to->name));
	else if (!to->is_summary && isatty(file->fd))
		(void)misuse(
			error,
			"a trace is binary, so it cannot go to a terminal; redirect it, or use -o FILE");
	else
		return file;

	new_file_close(file);
	return NULL;
}

/* A file system that lacks a call altogether has not failed to write. */
static bool is_unsupported(void)
{
	return errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP;
}

/* In steps, so that a slow disk can be told from one that has stalled. */
static bool sync_file(struct new_file *file)
{
	off_t size = lseek(file->fd, 0, SEEK_END);

	for (off_t done = 0; done + SYNC_STEP < size; done += SYNC_STEP) {
		if (sync_file_range(file->fd, done, SYNC_STEP,
				    SYNC_FILE_RANGE_WAIT_BEFORE |
					    SYNC_FILE_RANGE_WRITE |
					    SYNC_FILE_RANGE_WAIT_AFTER) &&
		    !is_unsupported())
			return false;
		if (file->progress)
			++*file->progress;
	}
	return !fsync(file->fd) || is_unsupported();
}

static bool sync_folder(const struct new_file *file)
{
	g_autofree char *name = g_path_get_dirname(file->path);
	int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool ok;

	/* A folder may be writable and yet not readable. */
	if (folder < 0)
		return !syncfs(file->fd);
	ok = !fsync(folder) || is_unsupported();
	close(folder);
	return ok;
}

/* A rename that fails with EEXIST rather than replace. */
static bool claim(const char *from, const char *to)
{
	int fd;

	if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
		return true;
	if (!is_unsupported())
		return false;

	/* NFS has links instead, and some FUSE servers have neither. */
	if (!link(from, to)) {
		unlink(from);
		return true;
	}
	fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return false;
	close(fd);
	return !rename(from, to);
}

static char *take_number(struct new_file *file)
{
	do {
		g_autofree char *name = series_next(file->to.series);

		/* If this fails, it only means that --keep spares the file. */
		series_stamp(file->to.series, file->fd, name, file->to.kind);
		if (!sync_file(file))
			return NULL;
		if (claim(file->partial, name))
			return g_steal_pointer(&name);
	} while (errno == EEXIST);
	return NULL;
}

static char *take_other_name(struct new_file *file)
{
	const char *base = strrchr(file->path, '/') ?: file->path;
	const char *dot = strrchr(base + 1 + (*base == '/'), '.') ?:
				  strchr(base, '\0');
	unsigned int number = 2;

	do {
		g_autofree char *name =
			g_strdup_printf("%.*s-%u%s", (int)(dot - file->path),
					file->path, number++, dot);

		if (claim(file->partial, name))
			return g_steal_pointer(&name);
	} while (errno == EEXIST);
	return NULL;
}

/* Inode numbers are not compared, as some file systems make them up anew. */
static bool may_replace(const struct new_file *file, const char *path,
			bool whole)
{
	const struct stat *earlier = &file->earlier;
	struct stat now;

	if (lstat(path, &now) || !S_ISREG(now.st_mode))
		return false;
	return !now.st_size ||
	       (whole && now.st_size == earlier->st_size &&
		now.st_mtim.tv_sec == earlier->st_mtim.tv_sec &&
		now.st_mtim.tv_nsec == earlier->st_mtim.tv_nsec);
}

static bool exchange(const char *a, const char *b)
{
	return !renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE);
}

/* Fails with EEXIST if the file that has the name must stay. */
static bool replace(struct new_file *file, bool whole)
{
	g_autofree char *old = file->to.keep_old && file->earlier.st_size ?
				       g_strconcat(file->path, ".old", NULL) :
				       NULL;

	if (!may_replace(file, file->path, whole)) {
		errno = EEXIST;
		return false;
	}

	if (!exchange(file->partial, file->path)) {
		if (!is_unsupported())
			return false;
		if (!old)
			return !rename(file->partial, file->path);
		return !rename(file->path, old) &&
		       claim(file->partial, file->path);
	}

	/* Another recorder may have got there between the look and the swap. */
	if (!may_replace(file, file->partial, whole)) {
		if (!exchange(file->partial, file->path))
			return true;
		errno = EEXIST;
		return false;
	}

	/* On a failure here the earlier file stays, under the partial name. */
	if (sync_folder(file))
		(void)(old ? rename(file->partial, old) :
			     unlink(file->partial));
	return true;
}

static char *take_name(struct new_file *file, bool whole)
{
	if (!sync_file(file))
		return NULL;
	if (file->to.is_summary ?
		    !rename(file->partial, file->path) :
		    claim(file->partial, file->path) ||
			    (errno == EEXIST && replace(file, whole)))
		return g_strdup(file->to.name);
	return errno == EEXIST ? take_other_name(file) : NULL;
}

static void explain_loss(const struct new_file *file, GError **error)
{
	if (errno == ENOENT && access(file->partial, F_OK))
		(void)fail_with(
			error, ENOENT,
			"cannot save %s, as the file or its folder was removed while it was written",
			file->path);
	else
		set_errno_error(error, "left %s, as it cannot be saved as %s",
				file->partial, file->path);
}

bool new_file_keep(struct new_file *file, bool whole, GError **error)
{
	if (!file->partial) {
		file->name = g_strdup(file->to.name);
		return true;
	}

	file->name = file->to.series ? take_number(file) :
				       take_name(file, whole);
	if (!file->name)
		explain_loss(file, error);
	g_clear_pointer(&file->partial, g_free);
	if (!file->name)
		return false;

	if (!sync_folder(file))
		return fail_errno(error, "cannot get %s onto the disk",
				  file->name);
	if (file->to.series && whole)
		series_prune(file->to.series, file->name);
	return true;
}

void new_file_close(struct new_file *file)
{
	if (file->partial)
		unlink(file->partial);
	if (file->fd >= 0)
		close(file->fd);
	g_free(file->name);
	g_free(file->partial);
	g_free(file->path);
	g_free(file);
}
