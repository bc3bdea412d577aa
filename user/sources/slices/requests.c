// SPDX-License-Identifier: GPL-2.0-only
/*
 * A slice is begun only when its request is issued, since until then it may be
 * merged into another and never be heard of again. It is dated back to when
 * its first sector was submitted, which a cache of fixed size remembers.
 */

#include "base/spread.h"
#include "sources/events/raw.h"
#include "sources/slices/requests.h"

#define CACHE_BITS 13
/* Where a submission that asks for a cache flush is remembered too. */
#define FLUSH_SECTOR UINT64_MAX

struct submission {
	uint64_t sector;
	uint64_t time; /* 0 if unused */
	uint32_t dev;
	uint32_t tid;
	char comm[RINGSIDE_COMM_SIZE];
};

/* Slices on one track cannot overlap, so a device has as many as it needs. */
struct lane {
	uint64_t track;
	uint64_t free_since;
};

enum operation {
	READ,
	WRITE,
	DISCARD,
	FLUSH,
	COMMAND,
	NR_OPERATIONS
};

static const char *const operations[] = { "read", "write", "discard", "flush",
					  "command" };

struct device {
	char *name;
	char *slice_names[NR_OPERATIONS];
	GArray *lanes;
};

struct flight {
	uint64_t request;
	struct device *device;
	unsigned int lane;
	uint64_t submitted;
	uint64_t issued;
	int error;
};

struct requests {
	struct tracks *tracks;
	struct tasks *tasks;
	GHashTable *devices; /* by number */
	GHashTable *flights; /* by request */
	struct submission cache[1 << CACHE_BITS];
};

static void free_device(void *data)
{
	struct device *device = data;

	g_array_unref(device->lanes);
	for (int i = 0; i < NR_OPERATIONS; i++)
		g_free(device->slice_names[i]);
	g_free(device->name);
	g_free(device);
}

struct requests *requests_new(struct tracks *tracks, struct tasks *tasks)
{
	struct requests *requests = g_new0(struct requests, 1);

	requests->tracks = tracks;
	requests->tasks = tasks;
	requests->devices =
		g_hash_table_new_full(NULL, NULL, NULL, free_device);
	requests->flights = g_hash_table_new_full(g_int64_hash, g_int64_equal,
						  NULL, g_free);
	return requests;
}

void requests_free(struct requests *requests)
{
	g_hash_table_unref(requests->flights);
	g_hash_table_unref(requests->devices);
	g_free(requests);
}

static struct device *find_device(struct requests *requests, uint32_t number)
{
	struct device *device = g_hash_table_lookup(requests->devices,
						    GUINT_TO_POINTER(number));
	uint64_t dev = user_device(number);
	g_autofree char *target = NULL;
	g_autofree char *link = NULL;

	if (device)
		return device;

	link = g_strdup_printf("/sys/dev/block/%u:%u", major(dev), minor(dev));
	target = g_file_read_link(link, NULL);
	device = g_new(struct device, 1);
	device->name = g_path_get_basename(target ?: link);
	for (int i = 0; i < NR_OPERATIONS; i++)
		device->slice_names[i] =
			g_strjoin(" ", operations[i], device->name, NULL);
	device->lanes = g_array_new(FALSE, TRUE, sizeof(struct lane));
	g_hash_table_insert(requests->devices, GUINT_TO_POINTER(number),
			    device);
	return device;
}

static struct lane *lane_of(const struct flight *flight)
{
	return &g_array_index(flight->device->lanes, struct lane, flight->lane);
}

static void take_lane(struct requests *requests, struct flight *flight)
{
	struct tracks *tracks = requests->tracks;
	GArray *lanes = flight->device->lanes;
	uint64_t time = flight->submitted;

	while (flight->lane < lanes->len && lane_of(flight)->free_since >= time)
		flight->lane++;

	if (flight->lane == lanes->len)
		g_array_set_size(lanes, lanes->len + 1);
	tracks_use(tracks, &lane_of(flight)->track, time,
		   tracks_shared(tracks, TRACK_BLOCK, time),
		   flight->device->name, NULL);
	lane_of(flight)->free_since = UINT64_MAX;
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
	uint64_t until;

	if (replace || !known->time || known->sector != sector ||
	    known->dev != request->dev) {
		*known = (struct submission){ sector, record->time,
					      request->dev, record->tid, "" };
		copy_comm(known->comm,
			  record->tid ?
				  tasks_name_at(requests->tasks, record->tid,
						record->time, &until) :
				  "swapper");
	}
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

static struct flight *begin(struct requests *requests,
			    const struct merged_record *record)
{
	const struct ringside_block_request *request = record->data;
	struct submission *from = remember(
		requests, record,
		is_flush(request) ? FLUSH_SECTOR : request->sector, false);
	struct flight *flight = g_new0(struct flight, 1);
	char rwbs[sizeof(request->rwbs) + 1] = "";

	flight->request = request->request;
	flight->device = find_device(requests, request->dev);
	flight->submitted = from->time;
	from->time = 0;
	take_lane(requests, flight);
	g_hash_table_add(requests->flights, flight);

	memcpy(rwbs, request->rwbs, sizeof(request->rwbs));
	tracks_begin(requests->tracks, lane_of(flight)->track,
		     flight->submitted, "block",
		     flight->device->slice_names[operation(request)],
		     NOTES(TEXT_NOTE("device", flight->device->name),
			   TEXT_NOTE("rwbs", rwbs),
			   NUMBER_NOTE("sector", request->sector),
			   NUMBER_NOTE("bytes", request->bytes),
			   NUMBER_NOTE("tid", from->tid),
			   TEXT_NOTE("comm", from->comm)));
	return flight;
}

static void end(struct requests *requests, const struct flight *flight,
		uint64_t time, const struct note *notes)
{
	tracks_end(requests->tracks, lane_of(flight)->track, time, notes);
	lane_of(flight)->free_since = time;
}

static void complete(struct requests *requests, struct flight *flight,
		     const struct merged_record *record)
{
	const struct ringside_block_request *request = record->data;

	flight->error = flight->error ?: request->error;
	if (request->partial)
		return;

	end(requests, flight, record->time,
	    NOTES(NUMBER_NOTE("result", flight->error),
		  NUMBER_NOTE("queue_ns", flight->issued - flight->submitted),
		  NUMBER_NOTE("device_ns", record->time - flight->issued)));
	g_hash_table_remove(requests->flights, flight);
}

void requests_follow(struct requests *requests,
		     const struct merged_record *record)
{
	const struct ringside_block_request *request = record->data;
	uint64_t key = request->request;
	struct flight *flight;

	if (record->type == RINGSIDE_REC_BLOCK_SUBMIT) {
		if (request->rwbs[0] == 'F')
			remember(requests, record, FLUSH_SECTOR, true);
		if (request->bytes)
			remember(requests, record, request->sector, true);
		return;
	}

	/* One that is in flight and comes again has been requeued. */
	flight = g_hash_table_lookup(requests->flights, &key);
	if (record->type == RINGSIDE_REC_BLOCK_ISSUE)
		(flight ?: begin(requests, record))->issued = record->time;
	else if (record->type == RINGSIDE_REC_BLOCK_COMPLETE && flight)
		complete(requests, flight, record);
	else if (record->type == RINGSIDE_REC_BLOCK_INSERT && !flight &&
		 request->bytes)
		remember(requests, record, request->sector, false);
}

void requests_abandon(struct requests *requests, uint64_t time)
{
	GHashTableIter iter;
	void *flight;

	g_hash_table_iter_init(&iter, requests->flights);
	while (g_hash_table_iter_next(&iter, &flight, NULL)) {
		end(requests, flight, time,
		    NOTES(NUMBER_NOTE("cut_by_loss", 1)));
		g_hash_table_iter_remove(&iter);
	}
}
