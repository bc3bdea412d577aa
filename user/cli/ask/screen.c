// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <stdio.h>

#include "analysis/report/stacks.h"
#include "base/units.h"
#include "cli/ask/screen.h"
#include "cli/ask/table.h"

#define LINES_MAX 50
#define ROWS_MAX 6

/* Its last words often name the file that it works on. */
static void note_command(const struct model *model, struct remark *note,
			 const void *row)
{
	const struct job_step *step = row;
	g_auto(GStrv) words =
		g_strsplit(model_text(model, step->process->cmdline), " ", -1);

	note->joint = " ";
	note->keeps_end = true;
	for (char **word = words; *word; word++)
		remark_add(note, "%s", *word);
}

static void note_latency(const struct model *model, struct remark *note,
			 const void *row)
{
	const struct latency *latency = row;
	const struct tally *holder;

	if (latency->cause == CAUSE_THROTTLED) {
		remark_add(note, "throttled by the quota of %s",
			   latency->cgroup);
	} else if (latency->cause == CAUSE_CONTENTION) {
		g_autofree char *first =
			g_strdup_printf("CPU %d ran ", latency->cpu);

		for_each_of(holder, latency->holders, 0)
			remark_add(note, "%s%s[%u] %s", holder_at ? "" : first,
				   THREAD_ARGS(model, holder->thread),
				   format_duration(holder->total).text);
	} else if (latency->cpu >= 0) {
		remark_add(note, "CPU %d was mostly idle", latency->cpu);
	}
}

static void note_chain(const struct model *model, struct remark *note,
		       const void *row)
{
	const struct stall *stall = row;
	const struct wait *own = state_wait(model, stall->wait.state);
	const struct wait_object *object =
		own->nr_objects == 1 ? own->objects[0] : NULL;
	const struct waker *waker;

	note->joint = " <- ";
	note->keeps_end = true;
	if (own->call && !own->function)
		remark_add(note, "%s%s%s", model_text(model, own->call),
			   object ? " " : "",
			   object ? object_text(model->names, object) : "");
	else
		remark_add(note, "%s", report_place(model, stall->wait.state));
	for_each_of(waker, stall->chain, 0) {
		const struct thread_wait *wait = &waker->wait;
		uint32_t function = state_function(model, wait->state);

		if (stall->skipped && waker_at == stall->chain->len / 2)
			remark_skip(note);
		if (wait->thread)
			remark_add(note, "%s[%u]%s%s",
				   THREAD_ARGS(model, wait->thread),
				   function ? " in " : "",
				   model_text(model, function));
		else
			remark_extend(note, waker->ending ?
						    ending_code(waker->ending) :
						    "interrupt");
	}
	if (stall->goes_on)
		remark_extend(note, "(not followed further)");
}

static void note_stack(const struct model *model, struct remark *note,
		       const void *row)
{
	const struct stack_weight *hot = row;
	g_autoptr(GPtrArray) stack = names_stack(model->names, hot->stack);

	note->joint = " < ";
	for (size_t i = stack->len; i--;)
		remark_add(note, "%s", (char *)stack->pdata[i]);
}

static void add_writers(struct screen *s, const struct traffic *file)
{
	g_autoptr(GString) line = g_string_new("    also writing then: ");
	struct remark note = remark_begin(", ");
	const struct writer *writer;

	for_each_of(writer, file->writers, 0)
		remark_add(&note,
			   writer->written ? "%s[%u] %s" : "%s[%u] %s in I/O",
			   PROCESS_ARGS(s->model, writer->process),
			   writer->written ?
				   format_size(writer->written).text :
				   format_duration(writer->waited).text);
	screen_noted(s, line, &note);
}

static void add_worst_fsync(struct screen *s, const void *row)
{
	g_autoptr(GString) line = g_string_new(NULL);
	const struct traffic *file = row;
	const struct tally *tally;
	struct remark note;

	if (!file->fsync.thread)
		return;

	g_string_printf(line, "    the worst, by %s[%u] at %s: ",
			THREAD_ARGS(s->model, file->fsync.thread),
			format_duration(file->fsync.start).text);
	note = remark_begin(", ");
	for_each_of(tally, file->states, 0)
		remark_add(&note, "%s %s", report_place(s->model, tally->state),
			   format_duration(tally->total).text);
	screen_noted(s, line, &note);
	if (file->writers->len)
		add_writers(s, file);
}

/* clang-format off */
#define UNKNOWN(row) \
	{ "unknown", UNIT_DURATION, offsetof(struct row, times.of[USE_UNKNOWN]), true }
#define TIMES(row) \
	COLUMN("running", DURATION, row, times.of[USE_RUNNING]), \
	COLUMN("CPU wait", DURATION, row, times.of[USE_RUNNABLE]), \
	COLUMN("I/O", DURATION, row, times.of[USE_IO])
#define TALLY \
	COLUMN("count", COUNT, tally, count), \
	COLUMN("total", DURATION, tally, total), \
	COLUMN("worst", DURATION, tally, worst)
#define WAIT(row) \
	COLUMN("waited", DURATION, row, wait.duration), \
	COLUMN("at", START, row, wait.start)
#define TRAFFIC(counted) \
	COLUMN(counted, COUNT, traffic, count), \
	COLUMN("median", DURATION, traffic, median), \
	COLUMN("p99", DURATION, traffic, p99), \
	COLUMN("worst", DURATION, traffic, worst), \
	COLUMN("written", BYTES, traffic, written)

static const struct table
processes = { "Processes", BY_PROCESS, .is_main = true, .columns = {
	TIMES(process_times),
	COLUMN("blocked", DURATION, process_times, times.of[USE_BLOCKED]),
	COLUMN("throttled", DURATION, process_times, times.of[USE_THROTTLED]),
	UNKNOWN(process_times) } },
workloads = { "Units and containers", BY_NAME, .is_main = true, .columns = {
	TIMES(tally),
	COLUMN("blocked", DURATION, tally, times.of[USE_BLOCKED]),
	COLUMN("throttled", DURATION, tally, times.of[USE_THROTTLED]),
	UNKNOWN(tally) } },
executables = { "Executables", BY_NAME, .is_minor = true, .columns = {
	COLUMN("runs", COUNT, tally, count), TIMES(tally), UNKNOWN(tally) } },
longest = { "Longest processes", BY_PROCESS, .note = note_command,
	.is_minor = true, .columns = {
	COLUMN("lasted", DURATION, job_step, duration), TIMES(job_step),
	UNKNOWN(job_step) } },
critical_path = { "Critical path", BY_PROCESS, .note = note_command, .columns = {
	COLUMN("on it", DURATION, job_step, duration), TIMES(job_step),
	UNKNOWN(job_step) } },
latencies = { "Worst waits for a CPU", BY_THREAD, { WAIT(latency) }, "why",
	.note = note_latency },
stalls = { "Longest stalls", BY_THREAD, { WAIT(stall) }, "where <- woken by",
	.note = note_chain },
functions = { "Blocking functions", BY_NAME, .is_minor = true,
	.columns = { TALLY } },
files = { "Files", BY_NAME, { TRAFFIC("fsyncs") },
	.explain_first = add_worst_fsync },
devices = { "Devices", BY_NAME, .columns = {
	TRAFFIC("requests"), COLUMN("read", BYTES, traffic, read) } },
interrupts = { "Interrupts", BY_NAME, .is_minor = true, .columns = { TALLY } },
slices = { "Slices", BY_NAME, .is_minor = true, .columns = { TALLY } },
stacks = { "Hottest stacks", BY_NAME,
	{ COLUMN("samples", COUNT, stack_weight, count) }, "innermost first",
	.note = note_stack },
peaks = { "Heaps at their peak", BY_NAME,
	{ COLUMN("held", BYTES, stack_weight, weight) }, "innermost first",
	.note = note_stack };
/* clang-format on */

static void add_parallelism(struct screen *s, const double *busy)
{
	static const char *const bars[] = { " ",      "\u2581", "\u2582",
					    "\u2583", "\u2584", "\u2585",
					    "\u2586", "\u2587", "\u2588" };
	g_autoptr(GString) chart = g_string_new(NULL);
	double most = 1, sum = 0;

	for (int i = 0; i < JOB_PERIODS; i++) {
		most = MAX(most, busy[i]);
		sum += busy[i];
	}
	for (int i = 0; i < JOB_PERIODS; i++)
		g_string_append(chart, bars[(int)(busy[i] / most * 8 + 0.5)]);
	screen_format(s, "  CPUs in use |%s| %.1f on average, %.1f at most",
		      chart->str, sum / JOB_PERIODS, most);
}

static void add_job(struct screen *s, const struct job *job)
{
	screen_line(s, "");
	screen_format(s, "Job %s[%u]: %" PRId64 " processes in %s",
		      PROCESS_ARGS(s->model, job->root), job->processes,
		      format_duration(job->duration).text);
	add_parallelism(s, job->parallelism);
	screen_table(s, job->executables, &executables);
	screen_table(s, job->longest, &longest);
	screen_table(s, job->critical_path, &critical_path);
}

static void add_requests(struct screen *s, const struct requests *requests)
{
	screen_line(s, "");
	screen_format(
		s, "%u requests: least %s, median %s, p90 %s, p99 %s, worst %s",
		requests->count, format_duration(requests->least).text,
		format_duration(requests->median).text,
		format_duration(requests->p90).text,
		format_duration(requests->p99).text,
		format_duration(requests->worst).text);
	if (requests->nr_slow)
		screen_format(s, "  The slowest %u took %s each on average.",
			      requests->nr_slow,
			      format_duration(requests->slow).text);
	else
		screen_line(
			s,
			"  None took half as long again as the median, so the findings are of them all.");
}

static void add_findings(struct screen *s, const struct report *report)
{
	const struct finding *finding;
	const char *note;

	for_each_of(finding, report->findings, 0)
		screen_format(s, "* %s", finding->text);
	for_each_of(note, report->notes, 0)
		screen_format(s, "  %s", note);
	if (report->explanation->requests.count)
		add_requests(s, &report->explanation->requests);
}

/* "Recorded from 2026-12-31 14:03:07.512+01:00 on db1, in boot 5f0c...". */
static void add_origin(struct screen *s)
{
	const struct trace_facts *facts = &s->model->facts;
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *start = NULL;

	if (wall_is_known(&facts->wall)) {
		start = wall_format(&facts->wall, facts->start, ' ');
		g_string_append_printf(line, " from %s", start);
	}
	if (facts->subject.host || s->model->fleet->len > 1)
		g_string_append_printf(line, " on %s", machine_name(s->model));
	if (facts->subject.boot_id)
		g_string_append_printf(line, ", boot %s",
				       model_text(s->model,
						  facts->subject.boot_id));
	if (line->len)
		screen_format(s, "Recorded%s", line->str);
	if (facts->is_redacted)
		screen_line(
			s,
			"Redacted: paths, addresses, markers and the host's name are stand-ins");
}

static void add_report(struct screen *s, const struct report *report,
		       const char *file)
{
	const struct trace_facts *facts = &s->model->facts;
	const struct slice *trigger = s->model->trigger;
	g_autofree char *load = g_strdup_printf(
		" on %u CPU%s, %.0f%% busy", s->model->coverage.online,
		s->model->coverage.online == 1 ? "" : "s",
		100 * (double)report->total.of[USE_RUNNING] /
			(double)MAX(report->cpu_time, 1));

	screen_format(s, "%s: %s%s; %s events, %" PRId64 " lost", file,
		      format_duration(report->duration).text,
		      report->cpu_time ? load : "",
		      format_count(facts->events).text, report->lost);
	add_origin(s);
	if (trigger)
		screen_format(
			s, "A snapshot, for its %s at %s",
			model_text(s->model, trigger->name),
			format_duration(trigger->start - facts->start).text);
	add_findings(s, report);

	screen_table(s, report->processes, &processes);
	if (report->nr_workloads > 1)
		screen_table(s, report->workloads, &workloads);
	if (report->job.root)
		add_job(s, &report->job);
	screen_table(s, report->latencies, &latencies);
	screen_table(s, report->stalls, &stalls);
	screen_table(s, report->functions, &functions);
	screen_table(s, report->files, &files);
	screen_table(s, report->devices, &devices);
	screen_table(s, report->interrupts, &interrupts);
	screen_table(s, report->slices, &slices);
	screen_table(s, report->stacks, &stacks);
	screen_table(s, report->peaks, &peaks);
	if (s->is_tight)
		screen_line(s, "Some tables do not fit; --top shows them all.");
}

void screen_print(const struct report *report, const char *file, bool must_fit)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct screen s = { report->model, text,
			    .rows = must_fit ? ROWS_MAX : SIZE_MAX };

	add_report(&s, report, file);
	while (must_fit && s.lines > LINES_MAX && !s.is_tight) {
		s = (struct screen){ report->model, g_string_truncate(text, 0),
				     .rows = MAX(s.rows - 1, 1),
				     .is_tight = s.rows == 1 };
		add_report(&s, report, file);
	}
	fputs(text->str, stdout);
}

void screen_print_findings(const struct report *report)
{
	g_autoptr(GString) text = g_string_new("\n");
	struct screen s = { report->model, .text = text };

	screen_format(&s, "On %s; --machine shows the rest:",
		      machine_name(report->model));
	add_findings(&s, report);
	fputs(text->str, stdout);
}
