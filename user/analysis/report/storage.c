// SPDX-License-Identifier: GPL-2.0-only
/* Files and devices, by their bytes and by the latency of fsyncs and requests. */

#include "analysis/report/survey.h"
#include "wire/vocabulary.h"

#define BESIDE_MAX 3
#define EXPLAINED_MAX 20

/* A file's, or a device's. */
struct traffic {
	GArray *latencies;
	const struct slice *worst; /* or NULL */
	int64_t read;
	int64_t written;
};

struct ledger {
	GHashTable *traffic; /* by name */
	GHashTable *tallies; /* of the time spent */
};

static void free_traffic(void *data)
{
	g_array_unref(((struct traffic *)data)->latencies);
	g_free(data);
}

static struct traffic *traffic_of(struct ledger *ledger, const char *name,
				  int64_t time)
{
	struct traffic *traffic = g_hash_table_lookup(ledger->traffic, name);

	if (!traffic) {
		traffic = g_new0(struct traffic, 1);
		traffic->latencies = g_array_new(FALSE, FALSE, sizeof(int64_t));
		g_hash_table_insert(ledger->traffic, (void *)name, traffic);
	}
	tally_add(ledger->tallies, name, time);
	return traffic;
}

static bool is_write(const struct survey *s, const struct slice *slice)
{
	return slice->sort == SLICE_REQUEST &&
	       g_str_has_prefix(model_text(s->model, slice->name),
				REQUEST_WRITE);
}

/* One that never ended counts for as long as the trace saw it. */
static void enter(const struct survey *s, struct ledger *ledger,
		  const struct slice *slice, const char *key)
{
	int64_t latency = slice_end(s->model, slice) - slice->start;
	struct traffic *traffic =
		traffic_of(ledger, slice_text(s->model, slice, key), latency);

	g_array_append_val(traffic->latencies, latency);
	if (!traffic->worst || latency > slice_end(s->model, traffic->worst) -
						 traffic->worst->start)
		traffic->worst = slice;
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

static json_t *describe_traffic(const char *key, const struct tally *tally,
				struct traffic *traffic)
{
	json_t *entry = json_object();

	g_array_sort(traffic->latencies, by_size);
	json_put_text(entry, key, tally->key);
	json_put_number(entry, "count", traffic->latencies->len);
	json_put_number(entry, "total_ns", tally->weight);
	json_put_number(entry, "median_ns", percentile(traffic->latencies, 50));
	json_put_number(entry, "p99_ns", percentile(traffic->latencies, 99));
	json_put_number(entry, "worst_ns", percentile(traffic->latencies, 100));
	json_put_number(entry, "written_bytes", traffic->written);
	return entry;
}

/* By the function that it was blocked in, or else by its state. */
static json_t *waits_in(const struct survey *s, const struct thread *thread,
			int64_t from, int64_t to)
{
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	json_t *list = json_array();
	const struct tally *tally;

	if (!thread->states)
		return list;
	layer_for_each(walk, thread->states, from, to) {
		uint32_t data = walk.span.data;

		tally_add(tallies,
			  GUINT_TO_POINTER(state_is_blocked(state_in(data)) ?
						   data :
						   state_in(data)),
			  overlap(walk.span.start, walk.span.end, from, to));
	}

	ranked = tallies_rank(tallies, BESIDE_MAX);
	for_each_of(tally, ranked, 0) {
		json_t *entry = describe_state(json_object(), s->model,
					       GPOINTER_TO_UINT(tally->key));

		json_put_number(entry, "duration_ns", tally->weight);
		json_array_append_new(list, entry);
	}
	return list;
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

/* These show a writer even if others submit its requests. */
static bool waits_to_write(const struct model *model, uint32_t data)
{
	static const char *const signs[] = { "dirty",  "dio",	     "jbd2",
					     "rq_qos", "submit_bio", "sync",
					     "write" };

	for (size_t i = 0;
	     state_is_blocked(state_in(data)) && i < G_N_ELEMENTS(signs); i++)
		if (strstr(model_text(model, state_detail(data)), signs[i]))
			return true;
	return false;
}

static void count_waits(const struct meanwhile *m)
{
	const struct thread *thread;

	for_each_of(thread, m->s->model->threads, 1) {
		if (!thread->states)
			continue;
		layer_for_each(walk, thread->states, m->fsync->start, m->end)
			if (waits_to_write(m->s->model, walk.span.data))
				accumulate(&m->waited[thread->process->id],
					   overlap(walk.span.start,
						   walk.span.end,
						   m->fsync->start, m->end));
	}
}

/* Programs come first: the kernel's threads write only on their behalf. */
static json_t *writers_beside(const struct survey *s, const struct slice *fsync)
{
	const GPtrArray *all = s->model->processes;
	g_autofree int64_t *sums = g_new0(int64_t, 3 * (size_t)all->len);
	struct meanwhile m = {
		s,    fsync,	       slice_end(s->model, fsync),
		sums, sums + all->len, sums + 2 * (size_t)all->len
	};
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	const struct process *process;
	json_t *list = json_array();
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
		json_t *entry = describe_process(json_object(), s->model,
						 process = tally->key);

		json_put_number(entry, "written_bytes",
				MAX(m.requested[process->id],
				    m.written[process->id]));
		json_put_number(entry, "io_ns", m.waited[process->id]);
		json_array_append_new(list, entry);
	}
	return list;
}

static json_t *describe_worst(const struct survey *s, const struct slice *fsync)
{
	json_t *entry = describe_thread(json_object(), s->model, fsync->thread);
	int64_t end = slice_end(s->model, fsync);

	describe_time(entry, s->model, fsync->start, end);
	json_put(entry, "waits", waits_in(s, fsync->thread, fsync->start, end));
	json_put(entry, "writers", writers_beside(s, fsync));
	return entry;
}

static int by_time_then_bytes(const void *a, const void *b, void *traffic)
{
	const struct tally *first = *(void *const *)a,
			   *second = *(void *const *)b;
	const struct traffic *one = g_hash_table_lookup(traffic, first->key);
	const struct traffic *other = g_hash_table_lookup(traffic, second->key);

	return by_size(&second->weight, &first->weight) ?:
		       by_size(&other->written, &one->written);
}

static void lead_with_worst(GPtrArray *ranked)
{
	struct tally **all = (struct tally **)ranked->pdata;
	unsigned int worst = 0;

	for (unsigned int i = 1; i < ranked->len; i++)
		if (all[i]->worst > all[worst]->worst)
			worst = i;
	if (worst)
		g_ptr_array_insert(ranked, 0,
				   g_ptr_array_steal_index(ranked, worst));
}

/* Explaining a worst fsync takes a pass over the trace, so only the first few get it. */
static void add_list(struct survey *s, struct ledger *ledger, bool of_files)
{
	g_autoptr(GPtrArray) ranked = tallies_rank(ledger->tallies, UINT_MAX);
	json_t *list = survey_list(s, of_files ? "files" : "devices");
	const struct tally *tally;

	g_ptr_array_sort_with_data(ranked, by_time_then_bytes, ledger->traffic);
	if (of_files)
		lead_with_worst(ranked);
	g_ptr_array_set_size(ranked, (int)MIN(ranked->len, s->query->top));
	for_each_of(tally, ranked, 0) {
		struct traffic *traffic =
			g_hash_table_lookup(ledger->traffic, tally->key);
		json_t *entry = describe_traffic(of_files ? "path" : "device",
						 tally, traffic);

		if (!of_files)
			json_put_number(entry, "read_bytes", traffic->read);
		else if (traffic->worst &&
			 json_array_size(list) < EXPLAINED_MAX)
			json_put(entry, "worst",
				 describe_worst(s, traffic->worst));
		json_array_append_new(list, entry);
	}
}

static void report_ledger(struct survey *s, bool of_files)
{
	g_autoptr(GHashTable)
		traffic = g_hash_table_new_full(NULL, NULL, NULL, free_traffic);
	g_autoptr(GHashTable) tallies = tallies_new();
	struct ledger ledger = { traffic, tallies };
	const GArray *writes = s->model->writes;
	const struct slice *slice;

	for_each_of(slice, s->model->slices, 1)
		if (slice->sort == (of_files ? SLICE_FSYNC : SLICE_REQUEST) &&
		    slice_is_surveyed(s, slice))
			enter(s, &ledger, slice,
			      of_files ? ARG_PATH : ARG_DEVICE);

	for (unsigned int i = 0; of_files && i < writes->len; i++) {
		const struct file_write *write =
			&g_array_index(writes, struct file_write, i);

		if (write->time >= s->from && write->time <= s->to &&
		    is_wanted(s, write->thread))
			accumulate(
				&traffic_of(&ledger,
					    model_text(s->model, *write->path),
					    0)
					 ->written,
				(int64_t)write->bytes);
	}
	add_list(s, &ledger, of_files);
}

void report_storage(struct survey *s)
{
	report_ledger(s, true);
	report_ledger(s, false);
}
