// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <math.h>

#include "base/units.h"
#include "cli/ask/question.h"
#include "cli/ask/scope.h"
#include "cli/text.h"

#define SEPARATORS ", \t\r\n"

static const struct option long_options[] = {
	{ "json", no_argument, NULL, ASK_JSON },
	{ "pid", required_argument, NULL, ASK_PID },
	{ "comm", required_argument, NULL, ASK_COMM },
	{ "cgroup", required_argument, NULL, ASK_CGROUP },
	{ "start", required_argument, NULL, ASK_START },
	{ "end", required_argument, NULL, ASK_END },
	{ "top", required_argument, NULL, ASK_TOP },
	{ "folded", optional_argument, NULL, ASK_FOLDED },
	{ "functions", optional_argument, NULL, ASK_FUNCTIONS },
	{ "pprof", optional_argument, NULL, ASK_PPROF },
	{ "syscalls", no_argument, NULL, ASK_SYSCALLS },
	{ "slice", required_argument, NULL, ASK_SLICE },
	{ "events", required_argument, NULL, ASK_EVENTS },
	{ "cpu", required_argument, NULL, ASK_CPU },
	{ "tid", required_argument, NULL, ASK_TID },
	{ "track", required_argument, NULL, ASK_TRACK },
	{ "width", required_argument, NULL, ASK_WIDTH },
	{ "as-drawn", no_argument, NULL, ASK_DRAWN },
	{ "output", required_argument, NULL, ASK_OUTPUT },
	{ "redact", no_argument, NULL, ASK_REDACT },
	{ "compress", no_argument, NULL, ASK_COMPRESS },
	{ "port", required_argument, NULL, ASK_PORT },
	{ "strict", no_argument, NULL, ASK_STRICT },
	{ "csv", no_argument, NULL, ASK_CSV },
	{ "fail-above", required_argument, NULL, ASK_FAIL_ABOVE },
	{ "machine", required_argument, NULL, ASK_MACHINE },
	{ "diff", required_argument, NULL, ASK_DIFF },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char *name_of(int code)
{
	const struct option *option = long_options;

	while (option->val != code)
		option++;
	return option->name;
}

static bool take_number(int code, const char *text, int64_t least, int64_t most,
			int64_t *number, GError **error)
{
	g_autofree char *digits = g_strstrip(g_strdup(text));

	return g_ascii_string_to_signed(digits, 10, least, most, number,
					NULL) ||
	       misuse(error,
		      "--%s takes a number from %" PRId64 " to %" PRId64
		      ", and not '%s'",
		      name_of(code), least, most, text);
}

static void add_number(GArray **list, uint32_t number)
{
	*list = g_array_append_val(
		*list ?: g_array_new(FALSE, FALSE, sizeof(number)), number);
}

static bool take_pid(struct question *q, const char *word, GError **error)
{
	int64_t pid;

	if (!take_number(ASK_PID, word, 0, INT32_MAX, &pid, error))
		return false;
	add_number(&q->filter.pids, pid);
	return true;
}

/* Such as "2" or "2-3". */
static bool take_cpus(struct question *q, const char *word, GError **error)
{
	g_auto(GStrv) ends = g_strsplit(word, *word == '-' ? "," : "-", 2);
	int64_t first, last;

	if (!take_number(ASK_CPU, ends[0], 0, CPUS_MAX - 1, &first, error) ||
	    !take_number(ASK_CPU, ends[1] ?: ends[0], first, CPUS_MAX - 1,
			 &last, error))
		return false;
	for (; first <= last; first++)
		add_number(&q->cpus, first);
	return true;
}

static bool take_list(struct question *q, int code, const char *list,
		      GError **error)
{
	g_auto(GStrv) words = g_strsplit_set(list, SEPARATORS, -1);

	if (!list[strspn(list, SEPARATORS)])
		return misuse(error, "--%s names nothing", name_of(code));

	for (char **word = words; *word; word++) {
		if (!**word)
			continue;
		if (code == ASK_EVENTS) {
			if (g_str_has_prefix(*word, "trace="))
				memmove(*word, strchr(*word, '=') + 1,
					strlen(strchr(*word, '=')));
			g_ptr_array_add(q->events, g_strdup(g_strdelimit(
							   *word, ":", '/')));
			continue;
		}
		if (!(code == ASK_CPU ? take_cpus(q, *word, error) :
					take_pid(q, *word, error)))
			return false;
	}
	return true;
}

static bool take_form(struct question *q, int code, GError **error)
{
	if (q->form && q->form != code)
		return misuse(error, "choose either --%s or --%s",
			      name_of(q->form), name_of(code));
	q->form = code;
	return true;
}

/* Without its '=', the value may be the word @next. */
static bool take_weighing(struct question *q, const char *text,
			  const char *next, GError **error)
{
	if (!text && next && weighing_find(next) < NR_WEIGHINGS) {
		text = next;
		optind++;
	}
	q->weighing = weighing_find(text ?: "cpu");
	return q->weighing < NR_WEIGHINGS ||
	       misuse(error, "--%s takes " WEIGHINGS ", and not '%s'",
		      name_of(q->form), text);
}

static bool take_percent(const char *text, double *percent, GError **error)
{
	*percent = g_ascii_strtod(text, NULL);
	return g_regex_match_simple("^ *\\+?\\d{1,9}(\\.\\d*)? *%? *$", text,
				    G_REGEX_RAW, 0) ||
	       misuse(error,
		      "--fail-above takes a percentage, such as 10 or 2.5, and not '%s'",
		      text);
}

static bool take_time(const char *text, const char **typed, int64_t *offset,
		      int64_t otherwise, GError **error)
{
	*typed = text;
	*offset = otherwise;
	return wall_is_typed(text) ?
		       wall_check(text, error) :
		       parse_offset(text, (uint64_t *)offset, error);
}

static bool take_option(struct question *q, int code, char **argv,
			GError **error)
{
	switch (code) {
	case ASK_JSON:
		q->json = true;
		return true;
	case ASK_OUTPUT:
		q->output = optarg;
		return *optarg || misuse(error, "--output names nothing");
	case ASK_DIFF:
		q->old_file = optarg;
		return *optarg || misuse(error, "--diff names nothing");
	case ASK_MACHINE:
		q->machine = g_strstrip(optarg);
		return *optarg || misuse(error, "--machine names nothing");
	case ASK_REDACT:
		q->redacts = true;
		return true;
	case ASK_COMPRESS:
		q->compresses = true;
		return true;
	case ASK_DRAWN:
		q->as_drawn = true;
		return true;
	case ASK_STRICT:
		q->is_strict = true;
		return true;
	case ASK_PID:
	case ASK_CPU:
	case ASK_EVENTS:
		return take_list(q, code, optarg, error);
	case ASK_COMM:
		q->filter.comm = optarg;
		return true;
	case ASK_CGROUP:
		return scope_add_workloads(q, optarg, error);
	case ASK_SLICE:
		q->slices = optarg;
		return *optarg || misuse(error, "--slice names nothing");
	case ASK_START:
		return take_time(optarg, &q->typed_start, &q->start, 0, error);
	case ASK_END:
		return take_time(optarg, &q->typed_end, &q->end, TIME_MAX,
				 error);
	case ASK_FOLDED:
	case ASK_FUNCTIONS:
	case ASK_PPROF:
		return take_form(q, code, error) &&
		       take_weighing(q, optarg, argv[optind], error);
	case ASK_SYSCALLS:
	case ASK_CSV:
		return take_form(q, code, error);
	case ASK_FAIL_ABOVE:
		return take_percent(optarg, &q->fail_above, error);
	case ASK_TOP:
		return take_number(code, optarg, 1, INT32_MAX, &q->top, error);
	case ASK_TID:
		return take_number(code, optarg, 0, INT32_MAX, &q->tid, error);
	case ASK_TRACK:
		return take_number(code, optarg, 1, INT32_MAX, &q->track,
				   error);
	case ASK_WIDTH:
		return take_number(code, optarg, 0, WIDTH_MAX, &q->width,
				   error);
	default:
		return take_number(code, optarg, 0, UINT16_MAX, &q->port,
				   error);
	}
}

static void take_files(struct question *q, const struct verb *verb,
		       char **words, int count)
{
	if (verb->takes_word && count)
		q->word = words[--count];
	q->nr_typed = count;
	q->files = g_new0(const char *, count + 2);
	q->files[0] = DEFAULT_TRACE;
	memcpy(q->files, words, count * sizeof(*words));
	q->title = count > 1 ? g_strdup_printf("%s and %d more", *words,
					       count - 1) :
			       g_strdup(q->files[0]);
}

void question_add_file(struct question *q, const char *path)
{
	q->files[q->nr_typed++] = path;
}

/* Returns false with no error if help is wanted. */
static bool parse(struct question *q, const struct verb *verb, int argc,
		  char **argv, GError **error)
{
	int code;

	while ((code = getopt_long(argc, argv, ":hp:e:C:o:z", long_options,
				   NULL)) != -1) {
		if (code == 'h')
			return false;
		if (code == '?' || code == ':')
			return refuse_option(code, argv, error);
		if (code != ASK_MACHINE && !strchr(verb->options, code))
			return misuse(
				error,
				"%s takes no --%s; see 'ringside help %s'",
				*argv, name_of(code), *argv);
		if (!take_option(q, code, argv, error))
			return false;
	}

	take_files(q, verb, argv + optind, argc - optind);
	q->end = MIN(q->end, TIME_MAX);
	return q->start < q->end ||
	       misuse(error, "--end must come after --start");
}

int question_ask(const struct verb *verb, int argc, char **argv)
{
	g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func(g_free);
	struct question q = { .end = TIME_MAX,
			      .top = -1,
			      .tid = -1,
			      .track = -1,
			      .width = -1,
			      .port = -1,
			      .fail_above = NAN,
			      .events = events };
	GError *error = NULL;
	int status = EXIT_SUCCESS;

	if (parse(&q, verb, argc, argv, &error))
		status = verb->answer(&q);
	else if (error)
		status = report(error);
	else
		fputs(verb->help, stdout);
	g_clear_pointer(&q.filter.pids, g_array_unref);
	g_clear_pointer(&q.cpus, g_array_unref);
	g_strfreev(q.filter.cgroups);
	g_strfreev(q.workloads);
	g_free(q.files);
	g_free(q.title);
	return status;
}

static void warn(const struct question *q, const struct model *model,
		 const char *text)
{
	bool is_one = model->fleet->len == 1;

	say("warning: %s%s%s%s%s", q->names_file ? *q->files : "",
	    q->names_file ? ": " : "", is_one ? "" : machine_name(model),
	    is_one ? "" : ": ", text);
}

void question_warn(const struct question *q, const struct model *model)
{
	const char *warning;

	for_each_of(warning, model->facts.warnings, 0)
		warn(q, model, warning);
}

bool question_has_machine(const struct question *q, const struct model *model,
			  const struct model *other)
{
	return other == model ||
	       (q->reads_fleet && !q->machine && other->facts.events);
}

void question_warn_of_fleet(const struct question *q, const struct model *model)
{
	g_autofree char *all = fleet_list(model->fleet);
	const struct model *other;

	for_each_of(other, model->fleet, 0)
		if (question_has_machine(q, model, other))
			question_warn(q, other);
	if (model->fleet->len > 1 && !q->machine && !q->reads_fleet)
		say("this is %s alone; --machine chooses among %s",
		    machine_name(model), all);
}

static void warn_of_losses(const struct question *q, const struct model *model)
{
	g_autofree char *text = NULL;
	const struct slice *slice;
	uint64_t lost = 0;

	for_each_of(slice, model->slices, 1)
		lost += slice->sort == SLICE_LOSS ? slice->value : 0;
	text = g_strdup_printf(
		"%" PRIu64 " events were lost, so the figures are incomplete",
		MAX(lost, model->facts.lost));
	if (lost || model->facts.lost)
		warn(q, model, text);
}

void question_warn_of_losses(const struct question *q,
			     const struct model *model)
{
	const struct model *other;

	for_each_of(other, model->fleet, 0)
		if (question_has_machine(q, model, other))
			warn_of_losses(q, other);
}

bool question_wants_any(const struct question *q, const struct model *model)
{
	g_autofree bool *wanted = filter_apply(&q->filter, model);

	return memchr(wanted, true, model->threads->len);
}

/* Without --machine, a filter chooses the first that it matches. */
static struct model *choose_machine(const struct question *q,
				    struct model *first)
{
	struct model *model;

	if (!q->machine && filter_is_set(&q->filter))
		for_each_of(model, first->fleet, 0)
			if (question_wants_any(q, model))
				return model;
	return first;
}

struct model *question_load(struct question *q)
{
	GError *error = NULL;
	int permille;
	struct model *model = model_load(
		&(struct load_config){ q->files, &permille, q->machine,
				       q->watch, q->watcher },
		&error);

	if (!model) {
		report(error);
		return NULL;
	}

	model = choose_machine(q, model);
	question_warn_of_fleet(q, model);
	if (!scope_place_window(q, &model->facts, &error)) {
		report(error);
		model_free(model);
		return NULL;
	}
	scope_place_pids(q, model);
	scope_warn(q, model);
	if (q->start > model->facts.end - model->facts.start)
		say("warning: --start is past the trace, which lasts %s",
		    format_duration(model->facts.end - model->facts.start).text);
	return model;
}

bool question_has_cpu(const struct question *q, int32_t cpu)
{
	return !q->cpus || pids_contain(q->cpus, cpu);
}

bool question_selects(const struct question *q, const struct track *track)
{
	const struct track_key *key = &track->key;
	const struct process *process = track_process(track);

	return track_has_rows(track) &&
	       (q->track < 0 || q->track == track->id) &&
	       question_has_cpu(q, key->cpu) &&
	       (q->tid < 0 || (key->thread && q->tid == key->thread->tid)) &&
	       (!q->filter.pids ||
		(process && pids_contain(q->filter.pids, process->pid)));
}
