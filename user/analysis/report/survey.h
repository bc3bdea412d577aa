/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the report's sections share: each thread's times in the window, and helpers
 * to sum and rank.
 */
#ifndef ANALYSIS_REPORT_SURVEY_H
#define ANALYSIS_REPORT_SURVEY_H

#include "analysis/model/quota.h"
#include "analysis/report/report.h"

/* A cause with less of the whole is in no finding of its own. */
#define CAUSE_SHARE_MIN 0.1

struct thread_survey {
	bool is_wanted;
	struct times times;
	/* Its longest wait of each kind. The data is 0 if it had none. */
	struct span latency;
	struct span throttled; /* a wait for a CPU, mostly throttled */
	struct span stall;
	int64_t waits_for_cpu;
};

struct survey {
	const struct model *model;
	const struct report_query *query;
	int64_t from;
	int64_t to;
	struct report *report;
	struct thread_survey *threads; /* by id */
	struct times *processes;       /* by id, of their wanted threads */
	int64_t *last_seen; /* by process id, the end of its last known state */
	GHashTable *functions; /* tallies, by name */
};

/* Adds without overflowing, since a damaged trace can hold any times. */
static inline int64_t saturated(int64_t a, int64_t b)
{
	int64_t sum;

	return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static inline void accumulate(int64_t *sum, int64_t more)
{
	*sum = saturated(*sum, more);
}

static inline void list_shorten(GPtrArray *list, unsigned int most)
{
	g_ptr_array_set_size(list, (int)MIN(list->len, most));
}

GHashTable *tallies_new(void);
struct tally *tally_add(GHashTable *tallies, const void *key, int64_t weight);
/* Turns the table into a list of at most @top, largest first. */
GPtrArray *tallies_rank(GHashTable *tallies, unsigned int top);

/* Applies the window and the filter. survey_threads() then sums the times. */
void survey_init(struct survey *s, const struct model *model,
		 const struct report_query *query);
void survey_clear(struct survey *s);
void survey_threads(struct survey *s);

static inline int64_t surveyed(const struct survey *s, int64_t start,
			       int64_t end)
{
	return overlap(start, end, s->from, s->to);
}

static inline bool is_wanted(const struct survey *s,
			     const struct thread *thread)
{
	return s->threads[thread->id].is_wanted;
}

/* Whether it touches the window and belongs to a wanted task. */
bool slice_is_surveyed(const struct survey *s, const struct slice *slice);

/* Gives @list to the report, which frees it, and returns it. */
GPtrArray *survey_keep(const struct survey *s, GPtrArray *list);
/* An empty list of the report's, for ADD_ROW(). */
GPtrArray *survey_list(const struct survey *s);
void *list_add(GPtrArray *list, const void *row, size_t size);
#define ADD_ROW(list, type, ...) \
	((type *)list_add(list, &(type){ __VA_ARGS__ }, sizeof(type)))

/* Says what the report could not take in, or only estimates. */
void survey_note(const struct survey *s, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
/* Takes @text. */
void finding_add(struct report *report, struct finding finding, GString *text);

/* Adds the part of a thread's state that lies in [@from, @to]. */
void times_add(const struct survey *s, struct times *times,
	       const struct thread *thread, const struct span *state,
	       int64_t from, int64_t to);
void times_sum(struct times *sum, const struct times *more);
int64_t times_awake(const struct times *times);

void report_job(struct survey *s);
void report_latencies(struct survey *s);
void report_stalls(struct survey *s);
void report_storage(struct survey *s);

/* What the trace does not say is NULL or 0. */
struct disk_use {
	const char *device;
	bool was_idle; /* it had no request for most of the waiting */
	const struct process *rival; /* it used the disk during the worst wait */
	int64_t bytes;		     /* that it asked for then */
};

/* Of a cause that ends at a disk, or in an fsync. It needs report_storage(). */
struct disk_use disk_use_of(const struct report *report,
			    const struct cause *cause);

/* These two come last, since they read the other sections. */
void report_explanation(struct survey *s);
void report_findings(struct survey *s);

#endif
