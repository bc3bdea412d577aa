// SPDX-License-Identifier: GPL-2.0-only
/* The report's outline, and its sections that are plain sums. */

#include "analysis/report/survey.h"

/* Gives each of the listed processes its threads, in one pass over them all. */
static void add_threads(const struct survey *s, json_t *const *lists)
{
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	const struct thread *thread;
	const struct tally *tally;

	for_each_of(thread, s->model->threads, 1)
		if (lists[thread->process->id] &&
		    times_awake(&s->threads[thread->id].times))
			tally_add(tallies, thread,
				  times_awake(&s->threads[thread->id].times));

	ranked = tallies_rank(tallies, UINT_MAX);
	for_each_of(tally, ranked, 0) {
		thread = tally->key;
		if (json_array_size(lists[thread->process->id]) < s->query->top)
			json_array_append_new(
				lists[thread->process->id],
				describe_times(describe_thread(json_object(),
							       s->model,
							       thread),
					       &s->threads[thread->id].times));
	}
}

void report_processes(struct survey *s)
{
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	g_autofree json_t **lists = g_new0(json_t *, s->model->processes->len);
	json_t *list = survey_list(s, "processes");
	const struct process *process;
	const struct tally *tally;
	struct times all = {};

	for_each_of(process, s->model->processes, 1) {
		times_sum(&all, &s->processes[process->id]);
		if (times_awake(&s->processes[process->id]))
			tally_add(tallies, process,
				  times_awake(&s->processes[process->id]));
	}
	json_put(s->report, "total", describe_times(json_object(), &all));

	ranked = tallies_rank(tallies, s->query->top);
	for_each_of(tally, ranked, 0) {
		json_t *entry = describe_process(json_object(), s->model,
						 process = tally->key);

		json_put_text(entry, "cmdline",
			      model_text(s->model, process->cmdline));
		describe_times(entry, &s->processes[process->id]);
		lists[process->id] = json_put(entry, "threads", json_array());
		json_array_append_new(list, entry);
	}
	add_threads(s, lists);
}

static json_t *describe_tally(const struct survey *s, const char *key,
			      const struct tally *tally)
{
	json_t *entry = json_object();

	json_put_text(entry, key,
		      model_text(s->model, GPOINTER_TO_UINT(tally->key)));
	json_put_number(entry, "count", tally->count);
	json_put_number(entry, "total_ns", tally->weight);
	json_put_number(entry, "worst_ns", tally->worst);
	return entry;
}

void report_functions(struct survey *s)
{
	g_autoptr(GPtrArray) ranked = tallies_rank(s->functions, s->query->top);
	json_t *list = survey_list(s, "blocking_functions");
	const struct tally *tally;

	for_each_of(tally, ranked, 0) {
		json_t *entry = describe_tally(s, "function", tally);

		json_put_number(entry, "io_ns", tally->times.of[USE_IO]);
		json_array_append_new(list, entry);
	}
}

/* Under a filter, those that landed on a wanted task. */
void report_interrupts(struct survey *s)
{
	g_autoptr(GHashTable) tallies = tallies_new();
	g_autoptr(GPtrArray) ranked = NULL;
	json_t *list = survey_list(s, "interrupts");
	const struct tally *tally;
	const struct slice *slice;

	for_each_of(slice, s->model->slices, 1)
		if (slice->sort == SLICE_IRQ && slice->track &&
		    slice->end >= 0 && slice_is_surveyed(s, slice))
			tally_add(tallies, GUINT_TO_POINTER(slice->name),
				  surveyed(s, slice->start, slice->end));

	ranked = tallies_rank(tallies, s->query->top);
	for_each_of(tally, ranked, 0)
		json_array_append_new(list, describe_tally(s, "name", tally));
}

/* Perfetto's marks hold no count, and its statistics no time. */
void report_losses(struct survey *s)
{
	const struct trace_facts *facts = &s->model->facts;
	json_t *gaps = survey_list(s, "losses");
	const struct slice *slice;
	int64_t marked = 0;

	for_each_of(slice, s->model->slices, 1) {
		json_t *gap;

		if (slice->sort != SLICE_LOSS || slice->start > s->to ||
		    slice->end < s->from)
			continue;
		marked = saturated(marked, slice->value);
		if (json_array_size(gaps) >= s->query->top)
			continue;
		gap = describe_time(json_object(), s->model, slice->start,
				    slice->end);
		json_put_number(gap, "cpu", slice->cpu);
		json_put_number(gap, "count", slice->value);
		json_array_append_new(gaps, gap);
	}
	if (s->from == facts->start && s->to == facts->end)
		marked = MAX(marked, (int64_t)facts->lost);
	json_put_number(s->report, "lost", marked);
}

static void shorten(json_t *list, size_t size)
{
	while (json_array_size(list) > size)
		json_array_remove(list, json_array_size(list) - 1);
}

json_t *report_make(const struct model *model, const struct report_query *query)
{
	struct survey s;

	survey_init(&s, model, query);
	survey_threads(&s);

	s.report = describe_time(json_object(), model, s.from, s.to);
	json_put_number(s.report, "trace_start_ns", model->facts.start);
	json_put_number(s.report, "cpus", model->facts.cpus);
	json_put_number(s.report, "events", (json_int_t)model->facts.events);
	json_put_text(s.report, "kernel",
		      model_text(model, model->facts.release));
	json_put(s.report, "warnings", describe_warnings(&model->facts));
	if (model->trigger)
		describe_time(json_put(s.report, "trigger",
				       describe_slice(json_object(), model,
						      model->trigger)),
			      model, model->trigger->start,
			      model->trigger->start);

	report_losses(&s);
	report_processes(&s);
	report_job(&s);
	report_latencies(&s);
	report_stalls(&s);
	report_functions(&s);
	report_storage(&s);
	report_interrupts(&s);
	json_put(s.report, "stacks",
		 report_stacks(model, query, WEIGH_SAMPLES));
	json_put(s.report, "findings", findings_of(s.report));
	shorten(json_object_get(s.report, "latencies"), query->top);
	shorten(json_object_get(s.report, "stalls"), query->top);

	survey_clear(&s);
	return s.report;
}
