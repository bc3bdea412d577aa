// SPDX-License-Identifier: GPL-2.0-only
/*
 * A slice is begun only when its request is issued, since until then it may be
 * merged into another and never be heard of again. It is dated back to when
 * its first sector was submitted, which a cache of fixed size remembers.
 */

#include "base/spread.h"
#include "sources/events/raw.h"
#include "sources/slices/requests.h"
#include "sources/slices/stacked.h"
#include "wire/vocabulary.h"

#define CACHE_BITS 13
#define FLIGHTS_BITS 10
/* Where a submission that asks for a cache flush is remembered too. */
#define FLUSH_SECTOR UINT64_MAX

struct submission {
	uint64_t sector;
	uint64_t time; /* 0 if unused */
	uint32_t dev;
	struct submitter task;
};

/*
 * Slices on one track cannot overlap, so a device has as many as it needs. The
 * other members are of the request that is in flight there.
 */
struct slot {
	uint64_t track;
	uint64_t free_since;
	uint64_t request;
	uint64_t submitted;
	uint64_t issued;
	int error;
};

enum operation {
	READ,
	WRITE,
	DISCARD,
	FLUSH,
	COMMAND,
	NR_OPERATIONS
};

static const char *const operations[] = { REQUEST_READ, REQUEST_WRITE,
					  REQUEST_DISCARD, REQUEST_FLUSH,
					  REQUEST_COMMAND };

struct device {
	char *name;
	char *slice_names[NR_OPERATIONS];
	GPtrArray *slots;
};

struct requests {
	struct tracks *tracks;
	struct stacked *stacked;
	GHashTable *devices; /* by name */
	struct device *last; /* of those, or NULL */
	/* Slots, by request. One is in @crowded if its bucket was taken. */
	struct slot *flights[1 << FLIGHTS_BITS];
	GHashTable *crowded;
	struct submission cache[1 << CACHE_BITS];
};

static void free_device(void *data)
{
	struct device *device = data;

	g_ptr_array_unref(device->slots);
	for (int i = 0; i < NR_OPERATIONS; i++)
		g_free(device->slice_names[i]);
	g_free(device->name);
	g_free(device);
}

struct requests *requests_new(struct tracks *tracks, struct tasks *tasks)
{
	struct requests *requests = g_new0(struct requests, 1);

	requests->tracks = tracks;
	requests->stacked = stacked_new(tasks);
	requests->devices = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						  free_device);
	requests->crowded = g_hash_table_new(NULL, NULL);
	return requests;
}

void requests_free(struct requests *requests)
{
	g_hash_table_unref(requests->crowded);
	g_hash_table_unref(requests->devices);
	stacked_free(requests->stacked);
	g_free(requests);
}

static struct device *add_device(struct requests *requests, const char *name)
{
	struct device *device = g_new(struct device, 1);

	device->name = g_strdup(name);
	for (int i = 0; i < NR_OPERATIONS; i++)
		device->slice_names[i] =
			g_strjoin(" ", operations[i], device->name, NULL);
	device->slots = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_insert(requests->devices, device->name, device);
	return device;
}

static struct device *find_device(struct requests *requests,
				  const struct ringside_block_issue *issue)
{
	char name[sizeof(issue->disk) + 1] = "";

	memcpy(name, issue->disk, sizeof(issue->disk));
	if (!requests->last || strcmp(requests->last->name, name) != 0)
		requests->last = g_hash_table_lookup(requests->devices, name) ?:
					 add_device(requests, name);
	return requests->last;
}

static struct slot *free_slot(struct device *device, uint64_t time)
{
	struct slot *slot;

	for (unsigned int i = 0; i < device->slots->len; i++) {
		slot = device->slots->pdata[i];
		if (slot->free_since < time)
			return slot;
	}

	slot = g_new0(struct slot, 1);
	g_ptr_array_add(device->slots, slot);
	return slot;
}

static struct slot *take_slot(struct tracks *tracks, struct device *device,
			      uint64_t time)
{
	struct slot *slot = free_slot(device, time);

	*slot = (struct slot){ slot->track, UINT64_MAX, .submitted = time };
	tracks_use(tracks, &slot->track, time,
		   tracks_shared(tracks, TRACK_BLOCK, time), device->name,
		   NULL);
	return slot;
}

static struct slot **bucket_of(struct requests *requests, uint64_t request)
{
	return &requests->flights[spread(request, FLIGHTS_BITS)];
}

static struct slot *find_flight(struct requests *requests, uint64_t request)
{
	struct slot *slot = *bucket_of(requests, request);

	if (slot && slot->request == request)
		return slot;
	return g_hash_table_size(requests->crowded) ?
		       g_hash_table_lookup(requests->crowded,
					   GSIZE_TO_POINTER(request)) :
		       NULL;
}

static void add_flight(struct requests *requests, struct slot *slot,
		       uint64_t request)
{
	slot->request = request;
	if (*bucket_of(requests, request))
		g_hash_table_insert(requests->crowded,
				    GSIZE_TO_POINTER(request), slot);
	else
		*bucket_of(requests, request) = slot;
}

static void remove_flight(struct requests *requests, const struct slot *slot)
{
	if (*bucket_of(requests, slot->request) == slot)
		*bucket_of(requests, slot->request) = NULL;
	else
		g_hash_table_remove(requests->crowded,
				    GSIZE_TO_POINTER(slot->request));
}

static bool is_flush(const struct ringside_block_request *request)
{
	return request->rwbs[0] == 'F' && !request->bytes;
}

/* With @replace, or if nothing is known of @sector, @record submitted it. */
static struct submission *remember(struct requests *requests,
				   const struct merged_record *record,
				   uint64_t sector, bool replace)
{
	const struct ringside_block_request *request = record->data;
	struct submission *known = &requests->cache[spread(
		sector ^ (uint64_t)request->dev << 32, CACHE_BITS)];

	if (replace || !known->time || known->sector != sector ||
	    known->dev != request->dev)
		*known = (struct submission){
			sector, record->time, request->dev,
			stacked_submitter(requests->stacked, record,
					  request->dev, sector)
		};
	return known;
}

static enum operation operation(const struct ringside_block_request *request)
{
	if (is_flush(request))
		return FLUSH;

	switch (request->rwbs[request->rwbs[0] == 'F']) {
	case 'R':
		return READ;
	case 'W':
		return WRITE;
	case 'D':
		return DISCARD;
	default:
		return COMMAND;
	}
}

static struct slot *begin(struct requests *requests,
			  const struct merged_record *record)
{
	const struct ringside_block_request *request = record->data;
	struct submission *from = remember(
		requests, record,
		is_flush(request) ? FLUSH_SECTOR : request->sector, false);
	struct device *device = find_device(requests, record->data);
	struct slot *slot = take_slot(requests->tracks, device, from->time);
	char rwbs[sizeof(request->rwbs) + 1] = "";

	from->time = 0;
	add_flight(requests, slot, request->request);

	memcpy(rwbs, request->rwbs, sizeof(request->rwbs));
	tracks_begin_literal(requests->tracks, slot->track, slot->submitted,
			     CATEGORY_BLOCK,
			     device->slice_names[operation(request)],
			     NOTES(TEXT_NOTE(ARG_DEVICE, device->name),
				   TEXT_NOTE("rwbs", rwbs),
				   NUMBER_NOTE("sector", request->sector),
				   NUMBER_NOTE(ARG_BYTES, request->bytes),
				   NUMBER_NOTE(ARG_TID, from->task.tid),
				   TEXT_NOTE("comm", from->task.comm)));
	return slot;
}

static void end(struct requests *requests, struct slot *slot, uint64_t time,
		const struct note *notes)
{
	tracks_end(requests->tracks, slot->track, time, notes);
	slot->free_since = time;
	remove_flight(requests, slot);
}

static void complete(struct requests *requests, struct slot *slot,
		     const struct merged_record *record)
{
	const struct ringside_block_request *request = record->data;

	slot->error = slot->error ?: request->error;
	if (request->partial)
		return;

	end(requests, slot, record->time,
	    NOTES(NUMBER_NOTE("result", slot->error),
		  NUMBER_NOTE("queue_ns", slot->issued - slot->submitted),
		  NUMBER_NOTE("device_ns", record->time - slot->issued)));
}

void requests_follow(struct requests *requests,
		     const struct merged_record *record)
{
	const struct ringside_block_request *request = record->data;
	struct slot *slot;

	if (record->type < RINGSIDE_REC_BLOCK_SUBMIT) {
		stacked_follow(requests->stacked, record);
		return;
	}
	if (record->type == RINGSIDE_REC_BLOCK_SUBMIT) {
		if (request->rwbs[0] == 'F')
			remember(requests, record, FLUSH_SECTOR, true);
		if (request->bytes)
			remember(requests, record, request->sector, true);
		return;
	}

	/* One that is in flight and comes again has been requeued. */
	slot = find_flight(requests, request->request);
	if (record->type == RINGSIDE_REC_BLOCK_ISSUE)
		(slot ?: begin(requests, record))->issued = record->time;
	else if (record->type == RINGSIDE_REC_BLOCK_COMPLETE && slot)
		complete(requests, slot, record);
	else if (record->type == RINGSIDE_REC_BLOCK_INSERT && !slot &&
		 request->bytes)
		remember(requests, record, request->sector, false);
}

void requests_abandon(struct requests *requests, uint64_t time)
{
	GHashTableIter iter;
	void *value;

	stacked_forget(requests->stacked);
	g_hash_table_iter_init(&iter, requests->devices);
	while (g_hash_table_iter_next(&iter, NULL, &value)) {
		const struct device *device = value;

		for (unsigned int i = 0; i < device->slots->len; i++) {
			struct slot *slot = device->slots->pdata[i];

			if (slot->free_since == UINT64_MAX)
				end(requests, slot, time,
				    NOTES(NUMBER_NOTE(ARG_CUT_BY_LOSS, 1)));
		}
	}
}
