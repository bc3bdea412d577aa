// SPDX-License-Identifier: GPL-2.0-only
/* Files and block devices. Other recorders' traces have only the raw events. */

#include <inttypes.h>
#include <sys/sysmacros.h>

#include "analysis/load/loader.h"
#include "wire/vocabulary.h"

#define SECTOR 512
/* From this bit up, a device number has the id of a btrfs subvolume. */
#define SUBVOLUME_SHIFT 44

struct file {
	uint64_t dev;
	uint64_t ino;
	uint32_t path;
	bool is_named;
};

static guint hash_file(const void *key)
{
	const struct file *file = key;

	return file->ino * 31 + file->dev;
}

static gboolean same_file(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct file, path));
}

GHashTable *storage_inodes_new(void)
{
	return g_hash_table_new(hash_file, same_file);
}

static uint32_t name_by_numbers(struct names *names, uint64_t dev, uint64_t ino)
{
	uint64_t subvolume = dev >> SUBVOLUME_SHIFT;

	dev -= subvolume << SUBVOLUME_SHIFT;
	if (subvolume)
		return names_format(names,
				    "(%u:%u) subvolume %" PRIu64
				    " inode %" PRIu64,
				    major(dev), minor(dev), subvolume, ino);
	return names_format(names, "(%u:%u) inode %" PRIu64, major(dev),
			    minor(dev), ino);
}

static struct file *add_file(struct loader *l, uint64_t dev, uint64_t ino)
{
	struct file *file = g_new(struct file, 1);

	*file = (struct file){ dev, ino, name_by_numbers(l->names, dev, ino),
			       false };
	g_ptr_array_add(l->model->files, file);
	g_hash_table_add(l->inodes, file);
	return file;
}

static struct file *file_of(struct loader *l, const struct trace_event *event)
{
	struct file key = { .dev = event_number(event, "dev"),
			    .ino = event_number(event, "ino") };

	return g_hash_table_lookup(l->inodes, &key) ?:
		       add_file(l, key.dev, key.ino);
}

/*
 * An inode's first name also applies to earlier events. A different name means
 * that the inode was reused.
 */
void storage_name(struct loader *l, const struct trace_event *event)
{
	uint32_t path = names_id(l->names, event_text(event, "path"));
	struct file *file = file_of(l, event);

	if (file->is_named && file->path != path)
		file = add_file(l, file->dev, file->ino);
	file->path = path ?: file->path;
	file->is_named = path;
}

void storage_write(struct loader *l, const struct trace_event *event)
{
	struct file_write write = {
		event->time, tracker_thread(l->tracker, event->tid),
		&file_of(l, event)->path,
		(uint32_t)(event_number(event, "len") ?:
				   event_number(event, "count"))
	};

	g_array_append_val(l->model->writes, write);
}

static bool is_flush(const struct trace_event *event)
{
	return *event_text(event, "rwbs") == 'F' &&
	       !event_number(event, "nr_sector");
}

static struct open_key request_key(struct loader *l,
				   const struct trace_event *event)
{
	return (struct open_key){ &l->has_requests, event_number(event, "dev"),
				  is_flush(event) ?
					  -1 :
					  event_number(event, "sector") };
}

void storage_issue(struct loader *l, const struct trace_event *event)
{
	const char *rwbs = event_text(event, "rwbs");
	uint64_t dev = event_number(event, "dev");
	g_autofree char *device = NULL, *name = NULL;
	struct slice *slice;

	/* One that is in flight and comes again has been requeued. */
	if (l->has_requests ||
	    (!is_flush(event) && slice_find_open(l, request_key(l, event))))
		return;

	device = g_strdup_printf("%u:%u", major(dev), minor(dev));
	name = g_strconcat(is_flush(event)   ? REQUEST_FLUSH " " :
			   strchr(rwbs, 'W') ? REQUEST_WRITE " " :
			   strchr(rwbs, 'R') ? REQUEST_READ " " :
			   strchr(rwbs, 'D') ? REQUEST_DISCARD " " :
					       REQUEST_COMMAND " ",
			   device, NULL);
	slice = slice_open(l, request_key(l, event),
			   slice_add(l, event, NULL, SLICE_REQUEST, name));
	slice->value =
		(int64_t)(uint32_t)event_number(event, "nr_sector") * SECTOR;
	slice_set_all(l, slice, event);
	slice_set_text(l, slice, ARG_DEVICE, device);
}

void storage_complete(struct loader *l, const struct trace_event *event)
{
	if (is_flush(event) || event_number(event, "nr_sector"))
		slice_close(l, request_key(l, event), event->time);
}

static struct open_key sync_key(struct loader *l,
				const struct trace_event *event)
{
	return (struct open_key){ &l->has_fsyncs, 0, event->tid };
}

void storage_sync(struct loader *l, const struct trace_event *event)
{
	if (!l->has_fsyncs)
		slice_open(l, sync_key(l, event),
			   slice_add(l, event, NULL, SLICE_FSYNC, "fsync"))
			->value = (intptr_t)file_of(l, event);
}

void storage_synced(struct loader *l, const struct trace_event *event)
{
	slice_close(l, sync_key(l, event), event->time);
}

/* Gives a slice from raw events its track, or takes it out of the model. */
static void adopt(struct loader *l, struct slice *slice)
{
	const char *path;

	if (slice->end < 0 ||
	    (slice->sort == SLICE_FSYNC ? l->has_fsyncs : l->has_requests)) {
		slice->sort = SLICE_PLAIN;
	} else if (slice->sort == SLICE_REQUEST) {
		slice->track =
			TRACK(l, process_func_data,
			      slice_text(l->model, slice, ARG_DEVICE),
			      .group = names_id(l->names, TRACK_NAME_BLOCK));
	} else {
		path = names_text(l->names,
				  ((struct file *)slice->value)->path);
		slice->track = TRACK(l, process_func_data, TRACK_NAME_FSYNC,
				     .thread = slice->thread);
		slice->name = names_format(l->names, "fsync %s", path);
		slice_set_text(l, slice, ARG_PATH, path);
	}
}

/* Which track of operations it belongs on, or NULL. */
static const char *operation_of(const struct model *model,
				const struct slice *slice)
{
	static const char *const reads[] = { "read",   "readv",	  "pread64",
					     "preadv", "preadv2", NULL };
	static const char *const writes[] = { "write",	 "writev",   "pwrite64",
					      "pwritev", "pwritev2", NULL };
	const char *name = model_text(model, slice->name);

	switch (slice->sort) {
	case SLICE_SYSCALL:
		return g_strv_contains(reads, name)  ? "file reads" :
		       g_strv_contains(writes, name) ? "file writes" :
						       NULL;
	case SLICE_REQUEST:
		return g_str_has_prefix(name, REQUEST_READ " ") ?
			       "disk reads" :
		       g_str_has_prefix(name, REQUEST_WRITE " ") ?
			       "disk writes" :
			       NULL;
	case SLICE_FSYNC:
		return "file syncs";
	case SLICE_FAULT:
		return "page faults";
	default:
		return NULL;
	}
}

void storage_finish(struct loader *l, struct slice *slice)
{
	bool is_request = slice->sort == SLICE_REQUEST;
	const char *operation;
	struct track *track;

	if (!slice->track && (is_request || slice->sort == SLICE_FSYNC))
		adopt(l, slice);

	operation = slice->end >= 0 ? operation_of(l->model, slice) : NULL;
	if (!operation)
		return;

	track = TRACK(l, ebpf_data, operation,
		      .group = names_id(l->names, "I/O"));
	track->unit = names_id(l->names, is_request ? "ns" : "operations");
	slice_place(l, track, slice);
	slice_bin(l, track, slice,
		  is_request ? (double)(slice->end - slice->start) : 1,
		  is_request);
}
