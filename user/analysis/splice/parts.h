/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes a packet apart, and puts it together again once its parts have been changed. */
#ifndef ANALYSIS_SPLICE_PARTS_H
#define ANALYSIS_SPLICE_PARTS_H

#include <trace.pb.h>

#include "analysis/read/input.h"
#include "analysis/read/timelines.h"
#include "analysis/splice/draft.h"

#define array_for_each(type, each, array)                                  \
	for (type *each = (type *)(void *)(array)->data;                   \
	     each && each != (type *)(void *)(array)->data + (array)->len; \
	     each++)

static inline bool period_has(struct period period, int64_t time)
{
	return time >= period.start && time <= period.end;
}

/* The sequences of a trace that has been rewritten. */
enum {
	SEQUENCE_BOOKENDS = 1,
	SEQUENCE_MADE_UP,
	SEQUENCE_FIRST_COPIED,
};

struct parts {
	struct proto whole; /* its other fields are copied as they are */
	uint32_t sequence;
	bool has_time;
	int64_t time;
	uint32_t tag;
	struct proto payload; /* absent, to leave it out */
	struct proto interned;

	/* These are only read. */
	bool clears;	 /* its sequence's interned data */
	bool sets_state; /* which later packets need, even without its payload */
	uint32_t stranger; /* a field that is none of the above, or 0 */
};

struct parts parts_of(struct proto packet);

/* When one was taken, which its packet need not say. */
static inline int64_t clocks_time(const struct parts *snapshot)
{
	return clock_in(snapshot->payload,
			ClockSnapshot_Clock_BuiltinClocks_BOOTTIME);
}

/* Where packets go. After a failure it takes no more. */
struct outlet {
	take_packet_fn *take;
	void *data;
	GByteArray *draft;
	GError *error;
};

struct outlet outlet_begin(take_packet_fn *take, void *data);
/* Whether all went well so far. If not, it sets @error. */
bool outlet_check(const struct outlet *outlet, GError **error);
void outlet_end(struct outlet *outlet);

/* A packet that is left with nothing to say is dropped. */
void outlet_put(struct outlet *outlet, const struct parts *parts);
/* A packet of our own. It has no time if @time is negative. */
void outlet_make(struct outlet *outlet, uint32_t sequence, int64_t time,
		 uint32_t tag, const GByteArray *payload);
void outlet_omission(struct outlet *outlet, int64_t time, const char *cause,
		     const char *message);

#endif
