// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/raw.h"
#include "sources/slices/fsyncs.h"
#include "wire/vocabulary.h"

/* So many threads keep their entries between calls. */
#define KEPT_MAX 64

struct open_fsync {
	uint32_t tid;
	uint64_t track;
	uint64_t start;
	unsigned int depth; /* an overlay's calls the real file's, for one */
};

/* The last file to be synced. A database syncs its log over and over. */
struct subject {
	struct ringside_file *file;
	uint64_t epoch; /* of the inodes */
	char *path;	/* or NULL */
	char *name;
};

struct fsyncs {
	struct tracks *tracks;
	struct tasks *tasks;
	struct inodes *inodes;
	GHashTable *open;	   /* by tid */
	struct open_fsync *latest; /* of those, or NULL */
	struct subject last;
};

struct fsyncs *fsyncs_new(struct tracks *tracks, struct tasks *tasks,
			  struct inodes *inodes)
{
	struct fsyncs *fsyncs = g_new(struct fsyncs, 1);

	*fsyncs = (struct fsyncs){ tracks, tasks, inodes,
				   .open = g_hash_table_new_full(
					   NULL, NULL, NULL, g_free) };
	return fsyncs;
}

static void clear_subject(struct subject *subject)
{
	g_free(subject->file);
	g_free(subject->path);
	g_free(subject->name);
}

void fsyncs_free(struct fsyncs *fsyncs)
{
	clear_subject(&fsyncs->last);
	g_hash_table_unref(fsyncs->open);
	g_free(fsyncs);
}

static bool is_same_file(const struct ringside_file *a,
			 const struct ringside_file *b)
{
	return a && a->sized.size == b->sized.size &&
	       !memcmp(&a->sized + 1, &b->sized + 1,
		       b->sized.size - sizeof(b->sized));
}

static const struct subject *learn(struct fsyncs *fsyncs,
				   const struct merged_record *record)
{
	const struct ringside_file *file = record->data;
	struct subject *last = &fsyncs->last;

	if (last->epoch == inodes_epoch(fsyncs->inodes) &&
	    is_same_file(last->file, file))
		return last;

	clear_subject(last);
	last->file = g_memdup2(file, file->sized.size);
	last->path = inodes_learn(fsyncs->inodes, file, record->time);
	last->name = g_strconcat(
		file->flags & RINGSIDE_FILE_DATASYNC ? "fdatasync" : "fsync",
		last->path ? " " : NULL, last->path, NULL);
	inodes_use(fsyncs->inodes, file->device, file->ino, record->time);
	last->epoch = inodes_epoch(fsyncs->inodes);
	return last;
}

static void begin(struct fsyncs *fsyncs, const struct merged_record *record,
		  struct open_fsync *open)
{
	const struct subject *subject = learn(fsyncs, record);
	const struct ringside_file *file = record->data;
	uint64_t until;

	if (open->depth++)
		return;

	open->track = tracks_under_thread(
		fsyncs->tracks, record->time,
		tasks_find(fsyncs->tasks, record->tid), TASK_TRACK_FSYNC);
	open->start = record->time;
	tracks_begin(fsyncs->tracks, open->track, open->start, CATEGORY_FSYNC,
		     subject->name,
		     NOTES(TEXT_NOTE(ARG_PATH, subject->path ?: ""),
			   NUMBER_NOTE("dev", file->device),
			   NUMBER_NOTE("ino", file->ino),
			   NUMBER_NOTE(ARG_TID, record->tid),
			   TEXT_NOTE("comm",
				     tasks_name_at(fsyncs->tasks, record->tid,
						   record->time, &until))));
}

void fsyncs_follow(struct fsyncs *fsyncs, const struct merged_record *record)
{
	const struct ringside_fsync_end *end = record->data;
	void *tid = GUINT_TO_POINTER(record->tid);
	struct open_fsync *open = fsyncs->latest;

	if (!open || open->tid != record->tid)
		open = g_hash_table_lookup(fsyncs->open, tid);

	if (record->type == RINGSIDE_REC_FSYNC_BEGIN) {
		if (!open) {
			open = g_new0(struct open_fsync, 1);
			open->tid = record->tid;
			g_hash_table_insert(fsyncs->open, tid, open);
		}
		fsyncs->latest = open;
		begin(fsyncs, record, open);
	} else if (open && open->depth && !--open->depth) {
		tracks_end(fsyncs->tracks, open->track, record->time,
			   NOTES(NUMBER_NOTE("result", end->result),
				 NUMBER_NOTE("latency_ns",
					     record->time - open->start)));
		if (g_hash_table_size(fsyncs->open) > KEPT_MAX) {
			fsyncs->latest = NULL;
			g_hash_table_remove(fsyncs->open, tid);
		}
	}
}

void fsyncs_abandon(struct fsyncs *fsyncs, uint64_t time)
{
	GHashTableIter iter;
	void *value;

	fsyncs->latest = NULL;
	g_hash_table_iter_init(&iter, fsyncs->open);
	while (g_hash_table_iter_next(&iter, NULL, &value)) {
		const struct open_fsync *open = value;

		if (open->depth)
			tracks_end(fsyncs->tracks, open->track, time,
				   NOTES(NUMBER_NOTE(ARG_CUT_BY_LOSS, 1)));
		g_hash_table_iter_remove(&iter);
	}
}
