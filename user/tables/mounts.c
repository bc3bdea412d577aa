// SPDX-License-Identifier: GPL-2.0-only
/*
 * To read a namespace's mounts takes as long as it has mounts. So each is read at
 * most once for all the records of a pass, and ours only if it has changed.
 */

#include <fcntl.h>
#include <poll.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "tables/mountinfo.h"
#include "tables/mounts.h"

/* The bytes of our mountinfo that each pass may spend on looking for changes. */
#define ALLOWANCE 2048

/* A device's mounts, as our own namespace and the last other one had them. */
enum view {
	OURS,
	THEIRS,
	NR_VIEWS
};

struct points {
	GPtrArray *all;	      /* these two are NULL if there are none */
	GHashTable *by_root;  /* the first that shows each part of the device */
	unsigned int version; /* of the mountinfo that last had them */
};

struct device {
	struct points views[NR_VIEWS];
	uint64_t missed; /* the last pass in which it was looked for in vain */
};

struct mounts {
	char *proc;
	GHashTable *devices;
	struct mountinfo infos[NR_VIEWS];
	uint64_t pass;

	/* Of our own mountinfo. */
	int watch; /* which poll() says has changed */
	pid_t opener;
	bool reads_on;	  /* the kernel gives new mounts at its end */
	bool stale;	  /* it has changed since it was last read whole */
	size_t credit;	  /* the allowance since then */
	uint64_t checked; /* the last pass that caught up with it for a record */

	/* The version of each other mountinfo that this pass has read, by its start. */
	GHashTable *visited;
};

static void clear_points(struct points *points)
{
	g_clear_pointer(&points->by_root, g_hash_table_unref);
	g_clear_pointer(&points->all, g_ptr_array_unref);
}

static void free_device(void *data)
{
	struct device *device = data;

	for (int view = 0; view < NR_VIEWS; view++)
		clear_points(&device->views[view]);
	g_free(device);
}

static struct device *find_device(struct mounts *mounts, uint64_t number)
{
	struct device *device =
		g_hash_table_lookup(mounts->devices, GSIZE_TO_POINTER(number));

	if (!device) {
		device = g_new0(struct device, 1);
		g_hash_table_insert(mounts->devices, GSIZE_TO_POINTER(number),
				    device);
	}
	return device;
}

static void add_point(struct points *points, struct libmnt_fs *fs)
{
	const char *root = mnt_fs_get_root(fs) ?: "/";
	char *point = g_strdup(mnt_fs_get_target(fs) ?: "/");

	if (!points->all) {
		points->all = g_ptr_array_new_with_free_func(g_free);
		points->by_root = g_hash_table_new_full(g_str_hash, g_str_equal,
							g_free, NULL);
	}
	g_ptr_array_add(points->all, point);
	if (!g_hash_table_contains(points->by_root, root))
		g_hash_table_insert(points->by_root, g_strdup(root), point);
}

/* Takes @table. Returns whether any of its devices was in that version already. */
static bool add_table(struct mounts *mounts, enum view view,
		      struct libmnt_table *table)
{
	struct libmnt_iter *iter = mnt_new_iter(MNT_ITER_FORWARD);
	unsigned int version = mounts->infos[view].version;
	bool repeats = false;
	struct libmnt_fs *fs;

	while (table && !mnt_table_next_fs(table, iter, &fs)) {
		struct points *points =
			&find_device(mounts, mnt_fs_get_devno(fs))->views[view];

		if (points->version == version)
			repeats = true;
		else
			clear_points(points);
		points->version = version;
		add_point(points, fs);
	}
	mnt_free_iter(iter);
	mnt_unref_table(table);
	return repeats;
}

static int open_mountinfo(const struct mounts *mounts, const char *task)
{
	g_autofree char *path =
		g_build_filename(mounts->proc, task, "mountinfo", NULL);

	return open(path, O_RDONLY | O_CLOEXEC);
}

static void read_ours(struct mounts *mounts)
{
	add_table(mounts, OURS,
		  mountinfo_read(&mounts->infos[OURS], mounts->watch));
	mounts->stale = false;
	mounts->credit = 0;
}

static void start_watching(struct mounts *mounts)
{
	mounts->watch = open_mountinfo(mounts, "self");
	mounts->opener = getpid();
	read_ours(mounts);
}

/* Learns of new mounts, if the kernel can tell just those. */
static void follow_ours(struct mounts *mounts)
{
	struct libmnt_table *added;

	/* A snapshot's writer must not take the recorder's news. */
	if (mounts->opener != getpid()) {
		close(mounts->watch);
		start_watching(mounts);
	}
	if (poll(&(struct pollfd){ .fd = mounts->watch, .events = POLLPRI }, 1,
		 0) <= 0)
		return;

	mounts->stale = true;
	added = mountinfo_read_on(&mounts->infos[OURS], mounts->watch);
	mounts->reads_on |= !!added;
	/* A device's second mount may have replaced its first. */
	if (add_table(mounts, OURS, added))
		read_ours(mounts);
}

struct mounts *mounts_new(const char *proc)
{
	struct mounts *mounts = g_new0(struct mounts, 1);

	mounts->proc = g_strdup(proc);
	mounts->devices = g_hash_table_new_full(NULL, NULL, NULL, free_device);
	mounts->pass = 1;
	mounts->visited =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	start_watching(mounts);
	return mounts;
}

void mounts_free(struct mounts *mounts)
{
	for (int view = 0; view < NR_VIEWS; view++)
		mountinfo_clear(&mounts->infos[view]);
	g_hash_table_unref(mounts->visited);
	g_hash_table_unref(mounts->devices);
	if (mounts->watch >= 0)
		close(mounts->watch);
	g_free(mounts->proc);
	g_free(mounts);
}

void mounts_refresh(struct mounts *mounts)
{
	mounts->pass++;
	mounts->credit += ALLOWANCE;
	g_hash_table_remove_all(mounts->visited);

	follow_ours(mounts);
	if (mounts->stale && mounts->credit >= mounts->infos[OURS].text->len)
		read_ours(mounts);
}

/* A pass has only records that are older than this, so once is enough. */
static void catch_up(struct mounts *mounts)
{
	if (mounts->checked == mounts->pass && mounts->opener == getpid())
		return;
	mounts->checked = mounts->pass;

	follow_ours(mounts);
	if (mounts->stale && !mounts->reads_on)
		read_ours(mounts);
}

/*
 * The first line has a mount's id and its path from the task's root, so it tells
 * one mountinfo from another. The links in /proc would take privilege.
 */
static unsigned int read_theirs(struct mounts *mounts, int fd)
{
	struct mountinfo *info = &mounts->infos[THEIRS];
	char start[256] = "";
	void *version;

	if (read(fd, start, sizeof(start) - 1) <= 0)
		return 0;
	*strchrnul(start, '\n') = '\0';
	if (!strncmp(mounts->infos[OURS].text->str, start, strlen(start)))
		return 0;

	version = g_hash_table_lookup(mounts->visited, start);
	if (version)
		return GPOINTER_TO_UINT(version);

	add_table(mounts, THEIRS, mountinfo_read(info, fd));
	g_hash_table_insert(mounts->visited, g_strdup(start),
			    GUINT_TO_POINTER(info->version));
	return info->version;
}

/* Returns the version that has the mounts of @tid; 0 if it is gone, or has ours. */
static unsigned int visit(struct mounts *mounts, uint32_t tid)
{
	g_autofree char *task = g_strdup_printf("%u", tid);
	int fd = open_mountinfo(mounts, task);
	unsigned int version;

	if (fd < 0)
		return 0;
	version = read_theirs(mounts, fd);
	close(fd);
	return version;
}

static bool is_ours(const struct mounts *mounts, const struct device *device)
{
	return device->views[OURS].version == mounts->infos[OURS].version;
}

/* Finds out who has a number that may have changed hands. */
static void renew(struct mounts *mounts, struct device *device, uint32_t tid)
{
	unsigned int version;
	bool is_theirs;

	catch_up(mounts);
	if (!mounts->stale && is_ours(mounts, device))
		return;

	version = visit(mounts, tid);
	is_theirs = version && device->views[THEIRS].version >= version;

	/* If both have it, we may have unmounted it. If neither, it may have been moved here. */
	if (mounts->stale && is_ours(mounts, device) == is_theirs)
		read_ours(mounts);
	if (is_theirs && !is_ours(mounts, device))
		clear_points(&device->views[OURS]);
}

/* Through the mount that shows the most, whose root is the shortest. */
static char *compose_in(const struct points *points, const char *inner)
{
	const char *point, *rest = inner;

	if (!points->all)
		return NULL;

	point = g_hash_table_lookup(points->by_root, "/");
	while (!point && *rest) {
		g_autofree char *root = NULL;

		rest = strchrnul(rest + 1, '/');
		root = g_strndup(inner, rest - inner);
		point = g_hash_table_lookup(points->by_root, root);
	}
	return point ? g_build_filename(point, strcmp(rest, "/") ? rest : "",
					NULL) :
		       NULL;
}

static char *compose(const struct device *device, const char *inner)
{
	return compose_in(&device->views[OURS], inner) ?:
		       compose_in(&device->views[THEIRS], inner);
}

char *mounts_path(struct mounts *mounts, uint64_t number, const char *inner,
		  uint32_t tid, bool is_new)
{
	struct device *device = find_device(mounts, number);
	char *path;

	if (is_new)
		renew(mounts, device, tid);

	path = compose(device, inner);
	if (!path && device->missed != mounts->pass) {
		catch_up(mounts);
		visit(mounts, tid);
		path = compose(device, inner);
		if (!path)
			device->missed = mounts->pass;
	}
	return path  ?:
		       g_strdup_printf("(%u:%u)%s", major(number),
				       minor(number), inner);
}

const GPtrArray *mounts_points(struct mounts *mounts, uint64_t number)
{
	const struct device *device = find_device(mounts, number);

	return device->views[OURS].all ?: device->views[THEIRS].all;
}
