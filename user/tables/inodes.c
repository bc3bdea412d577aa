// SPDX-License-Identifier: GPL-2.0-only
/*
 * File systems reuse inode numbers. A "holder" is one file for as long as it has
 * a number, and each keeps its own names. An event belongs to the first holder that
 * had not gone by the event's time. So the events of a file's creation, which come
 * before any name is known, find the new file.
 */

#include <sys/stat.h>

#include "base/files.h"
#include "capture/format.h"
#include "tables/inodes.h"

#define PATHS_MAX 32
#define PATH_OVERHEAD 32
#define ALIVE UINT64_MAX

struct holder {
	uint64_t device;
	uint64_t number;
	uint64_t since;
	uint64_t gone;
	uint64_t order; /* of going, for those that went at one time */
	GSList *paths;
	uint32_t generation;
	bool has_generation;
	bool used;
	mode_t mode;
	GList link; /* among the alive or the gone */
};

struct inodes {
	inode_reporter *report;
	void *data;
	struct mounts *mounts;
	GHashTable *present; /* the holder of each number that has not gone */
	GTree *past; /* the others, by number and then by when they went */
	GHashTable *devices; /* a set of those whose disk has been looked up */
	GHashTable *disks;   /* for each, a list of those on it */
	GQueue alive;	     /* least recently used first */
	GQueue gone;	     /* in order of going */
	size_t size;
	size_t size_limit;
	uint64_t settled;
	uint64_t unresolved;
	uint64_t epoch;
};

static unsigned int hash_holder(const void *key)
{
	const struct holder *holder = key;

	return holder->number ^ holder->number >> 32 ^
	       (holder->device ^ holder->device >> 32) * 0x9e3779b1;
}

static gboolean same_number(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct holder, since));
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_number_and_end(const void *first, const void *second)
{
	const struct holder *a = first, *b = second;

	return compare(a->device, b->device)	     ?:
		       compare(a->number, b->number) ?:
		       compare(a->gone, b->gone)     ?:
		       compare(a->order, b->order);
}

struct inodes *inodes_new(struct mounts *mounts, size_t size_limit,
			  inode_reporter *report, void *data)
{
	struct inodes *inodes = g_new0(struct inodes, 1);

	inodes->report = report;
	inodes->data = data;
	inodes->mounts = mounts;
	inodes->size_limit = size_limit;
	inodes->present = g_hash_table_new(hash_holder, same_number);
	inodes->past = g_tree_new(by_number_and_end);
	inodes->devices = g_hash_table_new(NULL, NULL);
	inodes->disks = g_hash_table_new_full(NULL, NULL, NULL,
					      (GDestroyNotify)g_slist_free);
	return inodes;
}

void inodes_unlimit(struct inodes *inodes)
{
	inodes->size_limit = SIZE_MAX;
}

static void report_names(struct inodes *inodes, const struct holder *holder)
{
	inodes->report(
		&(struct inode_names){
			holder->device, holder->number, holder->since,
			holder->mode, holder->paths,
			mounts_points(inodes->mounts,
				      plain_device(holder->device)) },
		inodes->data);
}

/* The holder at @node, if it is one of @key's number. */
static struct holder *holder_at(GTreeNode *node, const struct holder *key)
{
	struct holder *holder = node ? g_tree_node_key(node) : NULL;

	return holder && same_number(holder, key) ? holder : NULL;
}

/* The first holder of @key's number that had not gone by @key->gone, or NULL. */
static struct holder *find_first(struct inodes *inodes,
				 const struct holder *key)
{
	struct holder *present = g_hash_table_lookup(inodes->present, key);

	if (present && present->since <= key->gone)
		return present;
	return holder_at(g_tree_lower_bound(inodes->past, key), key) ?: present;
}

/* When @key's number became free. All its holders have gone by @key->gone. */
static uint64_t free_since(struct inodes *inodes, const struct holder *key)
{
	GTreeNode *after = g_tree_lower_bound(inodes->past, key);
	const struct holder *last =
		holder_at(after ? g_tree_node_previous(after) :
				  g_tree_node_last(inodes->past),
			  key);

	return last ? last->gone + 1 : inodes->settled;
}

/* A file that was never named is reported too, or it would get the last holder's names. */
static void give_up(void *data, void *all)
{
	struct holder *holder = data;
	struct inodes *inodes = all;

	if (holder->used && !holder->paths && inodes->report) {
		report_names(inodes, holder);
		inodes->unresolved++;
	}
	holder->used = false;
}

static void forget_first(struct inodes *inodes, GQueue *queue)
{
	struct holder *holder = g_queue_pop_head_link(queue)->data;

	inodes->epoch++;
	give_up(holder, inodes);
	if (holder->gone == ALIVE)
		g_hash_table_remove(inodes->present, holder);
	else
		g_tree_remove(inodes->past, holder);
	for (const GSList *path = holder->paths; path; path = path->next)
		inodes->size -= strlen(path->data) + PATH_OVERHEAD;
	inodes->size -= sizeof(*holder);
	g_slist_free_full(holder->paths, g_free);
	g_free(holder);
}

/* Makes one if all that are known had gone by @time. */
static struct holder *find_holder(struct inodes *inodes, uint64_t device,
				  uint64_t number, uint64_t time)
{
	const struct holder key = { device, number, .gone = time };
	struct holder *holder;

	while (inodes->size > inodes->size_limit && inodes->alive.length)
		forget_first(inodes, &inodes->alive);

	holder = find_first(inodes, &key);
	if (!holder) {
		holder = g_new(struct holder, 1);
		*holder = (struct holder){ .device = device,
					   .number = number,
					   .since = free_since(inodes, &key),
					   .gone = ALIVE,
					   .link.data = holder };
		inodes->size += sizeof(*holder);
		g_hash_table_add(inodes->present, holder);
	} else if (holder->gone == ALIVE) {
		g_queue_unlink(&inodes->alive, &holder->link);
	} else {
		return holder;
	}

	g_queue_push_tail_link(&inodes->alive, &holder->link);
	return holder;
}

static void retire(struct inodes *inodes, struct holder *holder, uint64_t time)
{
	holder->order = ++inodes->epoch;
	holder->gone = MIN(time, ALIVE - 1);
	g_hash_table_remove(inodes->present, holder);
	g_tree_insert(inodes->past, holder, holder);
	g_queue_unlink(&inodes->alive, &holder->link);
	g_queue_push_tail_link(&inodes->gone, &holder->link);
}

static bool has_path(const struct holder *holder, const char *path)
{
	return g_slist_find_custom(holder->paths, path, (GCompareFunc)strcmp);
}

static void add_path(struct inodes *inodes, struct holder *holder,
		     const char *path, mode_t mode)
{
	if (has_path(holder, path))
		return;

	/* A file that is renamed without end keeps its latest names. */
	if (g_slist_length(holder->paths) == PATHS_MAX) {
		inodes->size -= strlen(holder->paths->data) + PATH_OVERHEAD;
		g_free(holder->paths->data);
		holder->paths =
			g_slist_delete_link(holder->paths, holder->paths);
	}
	holder->paths = g_slist_append(holder->paths, g_strdup(path));
	inodes->size += strlen(path) + PATH_OVERHEAD;

	holder->mode = mode;
	if (holder->used)
		report_names(inodes, holder);
}

/*
 * Detects that a number was reused although no record said that its holder went.
 * An overlay has no generation numbers, so there a new name means a new file.
 */
static bool is_another_file(const struct holder *holder,
			    const struct ringside_file *file, const char *path)
{
	if (!holder->has_generation)
		return false;
	if (!file->generation &&
	    file->sized.header.type == RINGSIDE_REC_FSYNC_BEGIN)
		return !has_path(holder, path);
	return holder->generation != file->generation;
}

static char *full_path(struct inodes *inodes, const struct ringside_file *file)
{
	const char *inner = file->path;

	while (inner[0] == '/' && inner[1] == '/')
		inner++;
	return mounts_path(inodes->mounts, user_device(file->path_dev), inner,
			   file->sized.tid, file->flags & RINGSIDE_FILE_NEW_FS);
}

static void note_disk(struct inodes *inodes, uint64_t device)
{
	g_autofree char *folder = NULL;
	g_autofree char *text = NULL;
	GSList *others;
	void *disk;

	if (!major(device) ||
	    !g_hash_table_add(inodes->devices, GSIZE_TO_POINTER(device)))
		return;

	/* A partition's folder is in its disk's. A disk's is in no device's. */
	folder = g_strdup_printf("/sys/dev/block/%u:%u", major(device),
				 minor(device));
	text = read_text(folder, "../dev");
	disk = GSIZE_TO_POINTER(text ? parse_device(text) : device);
	others = g_hash_table_lookup(inodes->disks, disk);
	g_hash_table_steal(inodes->disks, disk);
	g_hash_table_insert(inodes->disks, disk,
			    g_slist_prepend(others, GSIZE_TO_POINTER(device)));
}

/* A file's folder is in the same subvolume, unless it is an overlay's. */
static uint64_t folder_device(const struct ringside_file *file)
{
	uint64_t device = user_device(file->path_dev);

	return device == plain_device(file->device) ? file->device : device;
}

char *inodes_learn(struct inodes *inodes, const struct ringside_file *file,
		   uint64_t time)
{
	uint64_t device = file->device;
	struct holder *holder;
	char *path;

	if (file->flags & RINGSIDE_FILE_NO_PATH)
		return NULL;
	path = full_path(inodes, file);

	holder = find_holder(inodes, device, file->ino, time);
	if (holder->gone == ALIVE && is_another_file(holder, file, path)) {
		retire(inodes, holder, time - 1);
		holder = find_holder(inodes, device, file->ino, ALIVE);
	}
	holder->has_generation = true;
	holder->generation = file->generation;
	add_path(inodes, holder, path, file->mode);

	if (file->parent_ino) {
		g_autofree char *folder = g_path_get_dirname(path);

		add_path(inodes,
			 find_holder(inodes, folder_device(file),
				     file->parent_ino, time),
			 folder, S_IFDIR);
	}
	note_disk(inodes, plain_device(device));
	return path;
}

void inodes_gone(struct inodes *inodes, uint64_t device, uint64_t number,
		 uint64_t time)
{
	retire(inodes, find_holder(inodes, device, number, ALIVE), time);
}

void inodes_doubt_all(struct inodes *inodes, uint64_t time)
{
	while (inodes->alive.length)
		retire(inodes, inodes->alive.head->data, time);
}

void inodes_use(struct inodes *inodes, uint64_t device, uint64_t number,
		uint64_t time)
{
	struct holder *holder = find_holder(inodes, device, number, time);

	if (!holder->used && holder->paths)
		report_names(inodes, holder);
	holder->used = true;
}

uint64_t inodes_partition(struct inodes *inodes, uint64_t disk, uint64_t number)
{
	unsigned int devices = 0, holders = 0;
	uint64_t any = disk, holding = disk;

	for (const GSList *device =
		     g_hash_table_lookup(inodes->disks, GSIZE_TO_POINTER(disk));
	     device; device = device->next) {
		devices++;
		any = GPOINTER_TO_SIZE(device->data);
		if (find_first(inodes, &(struct holder){ .device = any,
							 .number = number })) {
			holders++;
			holding = any;
		}
	}
	return devices == 1 ? any : holders == 1 ? holding : disk;
}

void inodes_settle(struct inodes *inodes, uint64_t time)
{
	/* Mounts are read again in each pass. */
	inodes->epoch++;
	inodes->settled = time;
	while (inodes->gone.length &&
	       ((struct holder *)inodes->gone.head->data)->gone < time)
		forget_first(inodes, &inodes->gone);
}

static void forget_use(void *data, void *unused)
{
	struct holder *holder = data;

	holder->used &= !holder->paths;
}

uint64_t inodes_epoch(const struct inodes *inodes)
{
	return inodes->epoch;
}

void inodes_restate(struct inodes *inodes)
{
	inodes->epoch++;
	g_queue_foreach(&inodes->gone, forget_use, NULL);
	g_queue_foreach(&inodes->alive, forget_use, NULL);
}

uint64_t inodes_end(struct inodes *inodes)
{
	g_queue_foreach(&inodes->gone, give_up, inodes);
	g_queue_foreach(&inodes->alive, give_up, inodes);
	return inodes->unresolved;
}

void inodes_free(struct inodes *inodes)
{
	inodes->report = NULL;
	while (inodes->gone.length)
		forget_first(inodes, &inodes->gone);
	while (inodes->alive.length)
		forget_first(inodes, &inodes->alive);
	g_hash_table_unref(inodes->present);
	g_tree_unref(inodes->past);
	g_hash_table_unref(inodes->devices);
	g_hash_table_unref(inodes->disks);
	g_free(inodes);
}
