// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "base/units.h"
#include "cli/ask/remark.h"
#include "cli/ask/screen.h"
#include "cli/text.h"

#define LINES_MAX 50
#define LINE_WIDTH 120
#define NAME_WIDTH 26
#define FIGURE_WIDTH 10
#define ROWS_MAX 6

struct screen {
	const struct model *model;
	GString *text;
	unsigned int lines;
	size_t rows;   /* of each list */
	bool is_tight; /* the minor tables are left out */
};

enum unit {
	UNIT_COUNT,
	UNIT_BYTES,
	UNIT_DURATION,
	UNIT_START
};

/* A column of numbers. Each is an int64_t at @offset in its row. */
struct column {
	const char *title;
	enum unit unit;
	size_t offset;
	bool is_rare; /* it is left out if all its numbers are 0 */
};

/* What the pointer that begins each row is. */
enum subject {
	BY_NAME,
	BY_THREAD,
	BY_PROCESS
};

struct table {
	const char *title;
	enum subject subject;
	struct column columns[7];
	const char *note_title;
	void (*note)(const struct model *model, struct remark *note,
		     const void *row);
	void (*explain_first)(struct screen *s, const void *row);
	bool is_main; /* it gets twice the rows */
	bool is_minor;
};

static void add_line(struct screen *s, const char *bytes)
{
	g_autofree char *line = g_strchomp(printable(bytes));

	g_string_append_printf(s->text, "%s\n", line);
	s->lines++;
}

G_GNUC_PRINTF(2, 3)
static void add_format(struct screen *s, const char *format, ...)
{
	g_autofree char *bytes = NULL;
	va_list args;

	va_start(args, format);
	bytes = g_strdup_vprintf(format, args);
	va_end(args);
	add_line(s, bytes);
}

static char *name_of(const struct model *model, enum subject subject,
		     const void *row)
{
	const struct thread *thread = *(void *const *)row;
	const struct process *process = *(void *const *)row;

	if (subject == BY_NAME)
		return g_strdup(*(void *const *)row);
	if (subject == BY_THREAD)
		return g_strdup_printf("%s[%u]", THREAD_ARGS(model, thread));
	return g_strdup_printf("%s[%u]", PROCESS_ARGS(model, process));
}

/* A name that is too long keeps its end, which is what tells paths apart. */
static void append_name(GString *line, const char *bytes)
{
	g_autofree char *name = printable(bytes);
	long excess = g_utf8_strlen(name, -1) - NAME_WIDTH;

	if (excess > 0)
		g_string_append_printf(line, "  ...%s",
				       g_utf8_offset_to_pointer(name,
								excess + 3));
	else
		g_string_append_printf(line, "  %s%*s", name, (int)-excess, "");
}

static struct amount figure_of(int64_t number, enum unit unit)
{
	if (!number && unit != UNIT_START)
		return (struct amount){ "-" };
	return unit == UNIT_COUNT ? format_count(number) :
	       unit == UNIT_BYTES ? format_size(number) :
				    format_duration(number);
}

static bool is_shown(const struct column *c, const GPtrArray *list)
{
	const void *row;

	for_each_of(row, list, 0)
		if (!c->is_rare || G_STRUCT_MEMBER(int64_t, row, c->offset))
			return true;
	return false;
}

/* Adds @line, with as much of @note as fits after it. */
static void add_noted(struct screen *s, GString *line, struct remark *note)
{
	g_autofree char *start = printable(line->str);
	g_autofree char *text =
		remark_end(note, LINE_WIDTH - g_utf8_strlen(start, -1));

	add_line(s, g_string_append(line, text)->str);
}

static void add_row(struct screen *s, const struct table *table,
		    unsigned int shown, const void *row)
{
	g_autofree char *name = name_of(s->model, table->subject, row);
	g_autoptr(GString) line = g_string_new(NULL);
	struct remark note = remark_begin(", ");

	append_name(line, name);
	for (const struct column *c = table->columns; c->title; c++)
		if (shown & 1U << (c - table->columns))
			g_string_append_printf(
				line, "%*s", FIGURE_WIDTH,
				figure_of(G_STRUCT_MEMBER(int64_t, row,
							  c->offset),
					  c->unit)
					.text);
	if (table->note)
		table->note(s->model, &note, row);
	add_noted(s, g_string_append(line, "  "), &note);
}

static void add_table(struct screen *s, const GPtrArray *list,
		      const struct table *table)
{
	g_autoptr(GString) line = g_string_new(NULL);
	unsigned int shown = 0; /* a bit for each column */

	if (!list->len || (s->is_tight && table->is_minor))
		return;

	g_string_printf(line, "%-*s", NAME_WIDTH + 2, table->title);
	for (const struct column *c = table->columns; c->title; c++) {
		if (!is_shown(c, list))
			continue;
		shown |= 1U << (c - table->columns);
		g_string_append_printf(line, "%*s", FIGURE_WIDTH, c->title);
	}
	add_line(s, "");
	add_format(s, "%s  %s", line->str, table->note_title ?: "");

	for (size_t i = 0; i < list->len && i / (table->is_main + 1) < s->rows;
	     i++) {
		add_row(s, table, shown, list->pdata[i]);
		if (!i && table->explain_first)
			table->explain_first(s, list->pdata[0]);
	}
}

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
	add_noted(s, line, &note);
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
	add_noted(s, line, &note);
	if (file->writers->len)
		add_writers(s, file);
}

/* clang-format off */
#define COLUMN(title, unit, row, member) \
	{ title, UNIT_##unit, offsetof(struct row, member), false }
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
stacks = { "Hottest stacks", BY_NAME,
	{ COLUMN("samples", COUNT, stack_weight, weight) }, "innermost first",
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
	add_format(s, "  CPUs in use |%s| %.1f on average, %.1f at most",
		   chart->str, sum / JOB_PERIODS, most);
}

static void add_job(struct screen *s, const struct job *job)
{
	add_line(s, "");
	add_format(s, "Job %s[%u]: %" PRId64 " processes in %s",
		   PROCESS_ARGS(s->model, job->root), job->processes,
		   format_duration(job->duration).text);
	add_parallelism(s, job->parallelism);
	add_table(s, job->executables, &executables);
	add_table(s, job->longest, &longest);
	add_table(s, job->critical_path, &critical_path);
}

static void add_requests(struct screen *s, const struct requests *requests)
{
	add_line(s, "");
	add_format(s,
		   "%u requests: least %s, median %s, p90 %s, p99 %s, worst %s",
		   requests->count, format_duration(requests->least).text,
		   format_duration(requests->median).text,
		   format_duration(requests->p90).text,
		   format_duration(requests->p99).text,
		   format_duration(requests->worst).text);
	if (requests->nr_slow)
		add_format(s, "  The slowest %u took %s each on average.",
			   requests->nr_slow,
			   format_duration(requests->slow).text);
	else
		add_line(
			s,
			"  None took half as long again as the median, so the findings are of them all.");
}

static void add_findings(struct screen *s, const struct report *report)
{
	const struct finding *finding;
	const char *note;

	for_each_of(finding, report->findings, 0)
		add_format(s, "* %s", finding->text);
	for_each_of(note, report->notes, 0)
		add_format(s, "  %s", note);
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
	if (facts->subject.host)
		g_string_append_printf(line, " on %s",
				       model_text(s->model,
						  facts->subject.host));
	if (facts->subject.boot_id)
		g_string_append_printf(line, ", boot %s",
				       model_text(s->model,
						  facts->subject.boot_id));
	if (line->len)
		add_format(s, "Recorded%s", line->str);
	if (facts->is_redacted)
		add_line(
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

	add_format(s, "%s: %s%s; %s events, %" PRId64 " lost", file,
		   format_duration(report->duration).text,
		   report->cpu_time ? load : "",
		   format_count(facts->events).text, report->lost);
	add_origin(s);
	if (trigger)
		add_format(s, "A snapshot, for its %s at %s",
			   model_text(s->model, trigger->name),
			   format_duration(trigger->start - facts->start).text);
	add_findings(s, report);

	add_table(s, report->processes, &processes);
	if (report->nr_workloads > 1)
		add_table(s, report->workloads, &workloads);
	if (report->job.root)
		add_job(s, &report->job);
	add_table(s, report->latencies, &latencies);
	add_table(s, report->stalls, &stalls);
	add_table(s, report->functions, &functions);
	add_table(s, report->files, &files);
	add_table(s, report->devices, &devices);
	add_table(s, report->interrupts, &interrupts);
	add_table(s, report->stacks, &stacks);
	if (s->is_tight)
		add_line(s, "Some tables do not fit; --top shows them all.");
}

void screen_print(const struct report *report, const char *file, bool must_fit)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct screen s = { report->model, text,
			    .rows = must_fit ? ROWS_MAX : SIZE_MAX };

	add_report(&s, report, file);
	while (must_fit && s.lines > LINES_MAX && !s.is_tight) {
		s = (struct screen){ report->model, g_string_truncate(text, 0),
				     0, MAX(s.rows - 1, 1), s.rows == 1 };
		add_report(&s, report, file);
	}
	fputs(text->str, stdout);
}
