// SPDX-License-Identifier: GPL-2.0-only
/* Makes a report, section by section. Those that are plain sums are here too. */

#include "analysis/model/detours.h"
#include "analysis/report/stacks.h"
#include "analysis/report/survey.h"
#include "base/workload.h"

/* Gives each of the listed processes its threads, in one pass over them all. */
static void add_threads(const struct survey *s, GPtrArray *const *lists)
{
	GHashTable *tallies = tallies_new();
	const struct thread *thread;
	struct tally *tally;
	GPtrArray *ranked;

	for_each_of(thread, s->model->threads, 1) {
		const struct times *times = &s->threads[thread->id].times;

		if (lists[thread->process->id] && times_awake(times))
			tally_add(tallies, thread, times_awake(times))->times =
				*times;
	}

	ranked = survey_keep(s, tallies_rank(tallies, UINT_MAX));
	for_each_of(tally, ranked, 0)
		if (lists[tally->thread->process->id]->len < s->query->top)
			g_ptr_array_add(lists[tally->thread->process->id],
					tally);
}

static void report_processes(struct survey *s)
{
	g_autofree GPtrArray **lists =
		g_new0(GPtrArray *, s->model->processes->len);
	g_autoptr(GPtrArray) ranked = NULL;
	GHashTable *tallies = tallies_new();
	const struct process *process;
	const struct tally *tally;

	for_each_of(process, s->model->processes, 1) {
		const struct times *times = &s->processes[process->id];

		times_sum(&s->report->total, times);
		if (times_awake(times))
			tally_add(tallies, process, times_awake(times));
	}

	s->report->processes = survey_list(s);
	ranked = tallies_rank(tallies, s->query->top);
	for_each_of(tally, ranked, 0) {
		uint32_t id = tally->process->id;

		lists[id] = survey_keep(s, g_ptr_array_new());
		ADD_ROW(s->report->processes, struct process_times,
			tally->process, s->processes[id], lists[id]);
	}
	add_threads(s, lists);
}

static void report_command(struct survey *s)
{
	g_autofree bool *family = g_new0(bool, s->model->processes->len);
	const struct process *process;

	if (s->model->recorded.command)
		model_add_family(s->model, family, s->model->recorded.command);
	for_each_of(process, s->model->processes, 1)
		if (family[process->id])
			times_sum(&s->report->command,
				  &s->processes[process->id]);
}

/* One pointer for each name, which the report keeps. */
struct workload_names {
	GHashTable *by_cgroup;
	GHashTable *all;
	GPtrArray *kept;
};

static const char *workload_name(const struct survey *s,
				 const struct workload_names *names,
				 uint32_t cgroup)
{
	void *key = GUINT_TO_POINTER(cgroup);
	char *name = g_hash_table_lookup(names->by_cgroup, key);

	if (name)
		return name;
	name = cgroup ? workload_of(model_text(s->model, cgroup)) :
			g_strdup("(unknown)");
	g_ptr_array_add(names->kept, name);
	name = g_hash_table_lookup(names->all, name) ?: name;
	g_hash_table_add(names->all, name);
	g_hash_table_insert(names->by_cgroup, key, name);
	return name;
}

/* A thread counts for the cgroup that it was in last, as it does for --cgroup. */
static void report_workloads(struct survey *s)
{
	g_autoptr(GHashTable) by_cgroup = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal);
	struct workload_names names = { by_cgroup, all, survey_list(s) };
	GHashTable *tallies = tallies_new();
	const struct thread *thread;

	for_each_of(thread, s->model->threads, 1) {
		const struct times *times = &s->threads[thread->id].times;

		if (times_awake(times))
			times_sum(&tally_add(tallies,
					     workload_name(s, &names,
							   thread->cgroup),
					     times_awake(times))
					   ->times,
				  times);
	}
	s->report->nr_workloads = g_hash_table_size(tallies);
	s->report->workloads =
		survey_keep(s, tallies_rank(tallies, s->query->top));
}

/* Samples tell neither how many interrupts there were, nor how long one took. */
static void add_interrupt_sample(struct survey *s, GHashTable *tallies,
				 const struct slice *sample)
{
	const char *name = model_text(s->model, sample->name);
	struct tally *tally = g_hash_table_lookup(tallies, name) ?:
				      tally_add(tallies, name, 0);

	accumulate(&tally->total, sample->value);
	tally->count = tally->worst = 0;
}

/* With a filter, only the interrupts that landed on a wanted task count. */
static void report_interrupts(struct survey *s)
{
	GHashTable *tallies = tallies_new();
	const struct slice *slice;

	for_each_of(slice, s->model->slices, 1)
		if (slice->sort == SLICE_IRQ && slice->track &&
		    slice->end >= 0 && slice_is_surveyed(s, slice))
			tally_add(tallies, model_text(s->model, slice->name),
				  surveyed(s, slice->start, slice->end));
	for_each_of(slice, s->model->slices, 1)
		if (slice->sort == SLICE_DETOUR &&
		    slice->code == DETOUR_INTERRUPT && slice->value &&
		    slice_is_surveyed(s, slice))
			add_interrupt_sample(s, tallies, slice);
	s->report->interrupts =
		survey_keep(s, tallies_rank(tallies, s->query->top));
}

static void report_slices(struct survey *s)
{
	GHashTable *tallies = tallies_new();
	const struct slice *slice;

	for_each_of(slice, s->model->slices, 1)
		if ((slice->sort == SLICE_MARKER ||
		     slice->sort == SLICE_ASYNC ||
		     slice->sort == SLICE_FUNCTION) &&
		    slice->end > slice->start && slice_is_surveyed(s, slice))
			tally_add(tallies, model_text(s->model, slice->name),
				  surveyed(s, slice->start, slice->end));
	s->report->slices =
		survey_keep(s, tallies_rank(tallies, s->query->top));
}

/* A loss does not say when its events came, so they are spread evenly over it. */
static int64_t lost_before(const struct slice *loss, int64_t time)
{
	if (time <= loss->start || time >= loss->end)
		return time <= loss->start ? 0 : loss->value;
	return (int64_t)((long double)loss->value * (time - loss->start) /
			 (loss->end - loss->start));
}

/*
 * Perfetto marks where events were lost, but counts them only in statistics that
 * have no time. So that count is used only for the whole trace.
 */
static void report_losses(struct survey *s)
{
	const struct trace_facts *facts = &s->model->facts;
	int64_t from = s->from > facts->start ? s->from : -1;
	int64_t to = s->to < facts->end ? s->to : INT64_MAX;
	struct report *report = s->report;
	const struct slice *slice;
	bool is_split = false;

	report->losses = survey_list(s);
	for_each_of(slice, s->model->slices, 1) {
		int64_t count;

		if (slice->sort != SLICE_LOSS)
			continue;
		count = lost_before(slice, to) - lost_before(slice, from);
		if (!count && !surveyed(s, slice->start, slice->end))
			continue;
		accumulate(&report->lost, count);
		is_split |= count != slice->value;
		if (report->losses->len < s->query->top)
			ADD_ROW(report->losses, struct loss,
				CLAMP(slice->start, s->from, s->to) -
					facts->start,
				surveyed(s, slice->start, slice->end),
				slice->cpu, count);
	}
	if (is_split)
		survey_note(
			s,
			"The window has only a part of some losses, so their counts are shared out by time.");
	if (s->from == facts->start && s->to == facts->end)
		report->lost = MAX(report->lost, (int64_t)facts->lost);
}

static int64_t cpu_time(const struct survey *s)
{
	int64_t sum = 0;

	if (!s->model->facts.has_switches)
		return 0;
	for (unsigned int i = 0; i < s->model->facts.cpus; i++) {
		const struct cpu_coverage *cpu = &s->model->coverage.cpus[i];
		g_autoptr(GArray) absent = g_array_copy(cpu->gaps);

		g_array_append_vals(absent, cpu->offline->data,
				    cpu->offline->len);
		periods_join(absent);
		accumulate(&sum,
			   s->to - s->from -
				   periods_length(absent, s->from, s->to));
	}
	return sum;
}

static GPtrArray *report_profile(const struct survey *s, enum weighing weighing)
{
	struct profile *profile = profile_make(s->model, s->query, weighing);
	GPtrArray *stacks = profile_fold(profile, s->query->top);
	const char *note;

	for_each_of(note, profile->notes, 0)
		if (!g_ptr_array_find_with_equal_func(s->report->notes, note,
						      g_str_equal, NULL))
			survey_note(s, "%s", note);
	profile_free(profile);
	return survey_keep(s, stacks);
}

struct report *report_make(const struct model *model,
			   const struct report_query *query)
{
	struct report *report = g_new0(struct report, 1);
	struct survey s;

	survey_init(&s, model, query);
	survey_threads(&s);
	s.report = report;
	report->model = model;
	report->top = query->top;
	report->start = s.from - model->facts.start;
	report->duration = s.to - s.from;
	report->cpu_time = cpu_time(&s);
	report->lists = g_ptr_array_new_with_free_func(
		(GDestroyNotify)g_ptr_array_unref);

	report->notes = survey_list(&s);
	report_losses(&s);
	report_processes(&s);
	report_command(&s);
	report_workloads(&s);
	report_job(&s);
	report_latencies(&s);
	report_stalls(&s);
	report_storage(&s);
	report_interrupts(&s);
	report_slices(&s);
	report->functions =
		survey_keep(&s, tallies_rank(s.functions, query->top));
	report->stacks = report_profile(&s, WEIGH_SAMPLES);
	report->peaks = report_profile(&s, WEIGH_PEAK);
	report_explanation(&s);
	report_findings(&s);
	list_shorten(report->latencies, query->top);
	list_shorten(report->stalls, query->top);

	survey_clear(&s);
	return report;
}

void report_free(struct report *report)
{
	g_ptr_array_unref(report->lists);
	explanation_free(report->explanation);
	g_free(report);
}
