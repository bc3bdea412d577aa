// SPDX-License-Identifier: GPL-2.0-only
/* Files and devices, by their bytes and by the latency of fsyncs and requests. */

#include "analysis/report/survey.h"
#include "wire/vocabulary.h"

#define BESIDE_MAX 3
#define EXPLAINED_MAX 20

/* A row of the report, with what is needed to fill it in. */
struct account {
	struct traffic traffic;
	GArray *latencies;
	const struct slice *worst; /* or NULL */
};

struct ledger {
	GPtrArray *accounts;
	GHashTable *by_name;
};

static void free_account(void *data)
{
	g_array_unref(((struct account *)data)->latencies);
	g_free(data);
}

static struct account *account_of(struct ledger *ledger, const char *name)
{
	struct account *account = g_hash_table_lookup(ledger->by_name, name);

	if (!account) {
		account = ADD_ROW(ledger->accounts, struct account,
				  .traffic.name = name,
				  .latencies = g_array_new(FALSE, FALSE,
							   sizeof(int64_t)));
		g_hash_table_insert(ledger->by_name, (void *)name, account);
	}
	return account;
}

static bool is_write(const struct survey *s, const struct slice *slice)
{
	return slice->sort == SLICE_REQUEST &&
	       g_str_has_prefix(model_text(s->model, slice->name),
				REQUEST_WRITE);
}

/* It counts for as long as the window saw it, and its bytes where it began. */
static void enter(const struct survey *s, struct ledger *ledger,
		  const struct slice *slice, const char *key)
{
	int64_t latency = surveyed(s, slice->start, slice_end(s->model, slice));
	struct account *account =
		account_of(ledger, slice_text(s->model, slice, key));
	struct traffic *traffic = &account->traffic;

	g_array_append_val(account->latencies, latency);
	traffic->count++;
	accumulate(&traffic->total, latency);
	if (!account->worst || latency > traffic->worst) {
		account->worst = slice;
		traffic->worst = latency;
	}
	if (slice_began_before(s->model, slice, s->from))
		return;
	if (is_write(s, slice))
		accumulate(&traffic->written, slice->value);
	else if (slice->sort == SLICE_REQUEST &&
		 g_str_has_prefix(model_text(s->model, slice->name),
				  REQUEST_READ))
		accumulate(&traffic->read, slice->value);
}

static int by_size(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

/* By nearest rank. */
static int64_t percentile(const GArray *sorted, uint64_t percent)
{
	return sorted->len ?
		       g_array_index(sorted, int64_t,
				     (sorted->len * percent + 99) / 100 - 1) :
		       0;
}

/* Being preempted and being woken are one wait for a CPU. */
static uint32_t place_of(const struct model *model, uint32_t data)
{
	enum thread_state state = state_in(data);

	if (state_is_blocked(state))
		return state_data(state, state_function(model, data));
	return state_wants_cpu(state) ? STATE_RUNNABLE : state;
}

/*
 * Sums a thread's time by the function that it was blocked in, or else by its state.
 * The longest wait in a function describes them all.
 */
static GPtrArray *states_in(const struct model *model,
			    const struct thread *thread, int64_t from,
			    int64_t to)
{
	g_autoptr(GHashTable) longest = g_hash_table_new(NULL, NULL);
	GHashTable *tallies = tallies_new();
	struct tally *tally;
	GPtrArray *ranked;

	if (thread->states) {
		strip_for_each(walk, thread->states, from, to) {
			int64_t time = overlap(walk.span.start, walk.span.end,
					       from, to);
			void *key = GUINT_TO_POINTER(
				place_of(model, walk.span.data));

			if (time &&
			    tally_add(tallies, key, time)->worst == time)
				g_hash_table_insert(
					longest, key,
					GUINT_TO_POINTER(walk.span.data));
		}
	}

	ranked = tallies_rank(tallies, BESIDE_MAX);
	for_each_of(tally, ranked, 0)
		if (state_is_blocked(state_in(tally->state)))
			tally->key = g_hash_table_lookup(longest, tally->key);
	return ranked;
}

/* What others did to the disks during one fsync. */
struct meanwhile {
	const struct survey *s;
	const struct slice *fsync;
	int64_t end;
	int64_t *requested; /* these three by process id */
	int64_t *written;
	int64_t *waited;
};

static void count_writes(const struct meanwhile *m)
{
	const struct model *model = m->s->model;
	const struct slice *slice;

	for_each_of(slice, model->slices, 1)
		if (is_write(m->s, slice) && slice->start < m->end &&
		    slice_end(model, slice) > m->fsync->start)
			accumulate(&m->requested[slice->thread->process->id],
				   slice->value);

	for (unsigned int i = 0; i < model->writes->len; i++) {
		const struct file_write *write =
			&g_array_index(model->writes, struct file_write, i);

		if (write->time >= m->fsync->start && write->time < m->end)
			accumulate(&m->written[write->thread->process->id],
				   (int64_t)write->bytes);
	}
}

/* Blocking in such a function shows a writer, even if others submit its requests. */
static bool waits_to_write(const struct model *model, uint32_t data)
{
	static const char *const signs[] = { "dirty",  "dio",	     "jbd2",
					     "rq_qos", "submit_bio", "sync",
					     "write" };

	for (size_t i = 0;
	     state_is_blocked(state_in(data)) && i < G_N_ELEMENTS(signs); i++)
		if (strstr(model_text(model, state_function(model, data)),
			   signs[i]))
			return true;
	return false;
}

static void count_waits(const struct meanwhile *m)
{
	const struct thread *thread;

	for_each_of(thread, m->s->model->threads, 1) {
		if (!thread->states)
			continue;
		strip_for_each(walk, thread->states, m->fsync->start, m->end)
			if (waits_to_write(m->s->model, walk.span.data))
				accumulate(&m->waited[thread->process->id],
					   overlap(walk.span.start,
						   walk.span.end,
						   m->fsync->start, m->end));
	}
}

/* Programs come first: the kernel's threads write only on their behalf. */
static GPtrArray *writers_beside(const struct survey *s,
				 const struct slice *fsync)
{
	const GPtrArray *all = s->model->processes;
	g_autofree int64_t *sums = g_new0(int64_t, 3 * (size_t)all->len);
	struct meanwhile m = {
		s,    fsync,	       slice_end(s->model, fsync),
		sums, sums + all->len, sums + 2 * (size_t)all->len
	};
	g_autoptr(GPtrArray) ranked = NULL;
	GHashTable *tallies = tallies_new();
	GPtrArray *list = survey_list(s);
	const struct process *process;
	const struct tally *tally;

	count_writes(&m);
	count_waits(&m);
	for_each_of(process, all, 1) {
		uint32_t id = process->id;
		int64_t bytes = MAX(m.requested[id], m.written[id]);

		/* A byte counts for ten nanoseconds, which is a slow disk's pace. */
		if (process != fsync->thread->process &&
		    (bytes || m.waited[id]))
			tally_add(tallies, process,
				  saturated(MAX(MIN(bytes, INT64_MAX / 10) * 10,
						m.waited[id]),
					    process->is_kthread ?
						    0 :
						    INT64_MAX / 2));
	}

	ranked = tallies_rank(tallies, BESIDE_MAX);
	for_each_of(tally, ranked, 0) {
		uint32_t id = tally->process->id;

		ADD_ROW(list, struct writer, tally->process,
			MAX(m.requested[id], m.written[id]), m.waited[id]);
	}
	return list;
}

static void explain(const struct survey *s, struct traffic *file,
		    const struct slice *fsync)
{
	int64_t start = MAX(fsync->start, s->from);

	file->fsync = (struct thread_wait){
		fsync->thread, start - s->model->facts.start, file->worst,
		.is_partial = fsync->end - fsync->start != file->worst ||
			      slice_began_before(s->model, fsync, s->from)
	};
	file->states = survey_keep(s, states_in(s->model, fsync->thread, start,
						start + file->worst));
	file->writers = writers_beside(s, fsync);
}

static int by_time_then_bytes(const void *a, const void *b)
{
	const struct traffic *first = *(void *const *)a,
			     *second = *(void *const *)b;

	return by_size(&second->total, &first->total) ?:
		       by_size(&second->written, &first->written);
}

static void lead_with_worst(GPtrArray *list)
{
	struct traffic **all = (struct traffic **)list->pdata;
	unsigned int worst = 0;

	for (unsigned int i = 1; i < list->len; i++)
		if (all[i]->worst > all[worst]->worst)
			worst = i;
	if (worst)
		g_ptr_array_insert(list, 0,
				   g_ptr_array_steal_index(list, worst));
}

/* Explaining an fsync takes a pass over the trace, so only the first files get it. */
static void rank_accounts(const struct survey *s, GPtrArray *list,
			  bool of_files)
{
	g_ptr_array_sort(list, by_time_then_bytes);
	if (of_files)
		lead_with_worst(list);
	list_shorten(list, s->query->top);

	for (unsigned int i = 0; i < list->len; i++) {
		struct account *account = list->pdata[i];

		g_array_sort(account->latencies, by_size);
		account->traffic.median = percentile(account->latencies, 50);
		account->traffic.p99 = percentile(account->latencies, 99);
		if (of_files && account->worst && i < EXPLAINED_MAX)
			explain(s, &account->traffic, account->worst);
	}
}

static GPtrArray *list_traffic(const struct survey *s, bool of_files)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
	struct ledger ledger = { g_ptr_array_new_with_free_func(free_account),
				 by_name };
	const GArray *writes = s->model->writes;
	const struct slice *slice;

	for_each_of(slice, s->model->slices, 1)
		if (slice->sort == (of_files ? SLICE_FSYNC : SLICE_REQUEST) &&
		    slice_is_surveyed(s, slice) &&
		    (slice->end >= 0 ||
		     slice_end(s->model, slice) > slice->start))
			enter(s, &ledger, slice,
			      of_files ? ARG_PATH : ARG_DEVICE);

	for (unsigned int i = 0; of_files && i < writes->len; i++) {
		const struct file_write *write =
			&g_array_index(writes, struct file_write, i);
		const char *path = model_text(s->model, *write->path);

		if (write->time >= s->from && write->time <= s->to &&
		    is_wanted(s, write->thread))
			accumulate(&account_of(&ledger, path)->traffic.written,
				   (int64_t)write->bytes);
	}
	rank_accounts(s, ledger.accounts, of_files);
	return survey_keep(s, ledger.accounts);
}

void report_storage(struct survey *s)
{
	s->report->files = list_traffic(s, true);
	s->report->devices = list_traffic(s, false);
}
