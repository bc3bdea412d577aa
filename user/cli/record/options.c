// SPDX-License-Identifier: GPL-2.0-only

#include "base/units.h"
#include "base/workload.h"
#include "cli/record/filters.h"
#include "cli/record/functions.h"
#include "cli/record/lengths.h"
#include "cli/record/options_file.h"
#include "cli/record/profiles.h"
#include "cli/record/triggers.h"
#include "cli/verbs.h"
#include "uapi/netlink.h"
#include "uapi/ring.h"

#define POLL_PERIOD_MIN (NS_PER_SECOND / 100)
#define POLL_PERIOD_MAX (NS_PER_SECOND * 86400)

enum {
	STRICT = 256,
	MAX_SIZE,
	SPLIT,
	KEEP,
	FLIGHT,
	TRIGGER,
	AFTER,
	COOLDOWN,
	ON_SNAPSHOT,
	SNAPSHOT_AT_END,
	OPTIONS_FILE,
	REDACT,
	PROFILE,
	OFF_CPU,
	HEAP,
	HEAP_EVERY,
	HEAP_INTERVAL,
	STACK_SIZE,
	EXCLUDE,
	GENERIC_LANE,
	POLL_EVERY,
	CGROUP,
	ONLY_COMMAND,
	SYSCALLS,
	FUNCTION,
	JSON,
	BACKGROUND,
	NAME,
	FRONT
};

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "time", required_argument, NULL, 't' },
	{ "events", required_argument, NULL, 'e' },
	{ "buffer-size", required_argument, NULL, 'b' },
	{ "exclude", required_argument, NULL, EXCLUDE },
	{ "generic-lane", no_argument, NULL, GENERIC_LANE },
	{ "poll-every", required_argument, NULL, POLL_EVERY },
	{ "pid", required_argument, NULL, 'p' },
	{ "cgroup", required_argument, NULL, CGROUP },
	{ "only-command", no_argument, NULL, ONLY_COMMAND },
	{ "cpus", required_argument, NULL, 'C' },
	{ "syscalls", required_argument, NULL, SYSCALLS },
	{ "function", required_argument, NULL, FUNCTION },
	{ "compress", no_argument, NULL, 'z' },
	{ "max-size", required_argument, NULL, MAX_SIZE },
	{ "split", required_argument, NULL, SPLIT },
	{ "keep", required_argument, NULL, KEEP },
	{ "flight", required_argument, NULL, FLIGHT },
	{ "trigger", required_argument, NULL, TRIGGER },
	{ "after", required_argument, NULL, AFTER },
	{ "cooldown", required_argument, NULL, COOLDOWN },
	{ "on-snapshot", required_argument, NULL, ON_SNAPSHOT },
	{ "snapshot-at-end", no_argument, NULL, SNAPSHOT_AT_END },
	{ "options-file", required_argument, NULL, OPTIONS_FILE },
	{ "redact", no_argument, NULL, REDACT },
	{ "profile", optional_argument, NULL, PROFILE },
	{ "off-cpu", optional_argument, NULL, OFF_CPU },
	{ "heap", required_argument, NULL, HEAP },
	{ "heap-every", required_argument, NULL, HEAP_EVERY },
	{ "heap-interval", required_argument, NULL, HEAP_INTERVAL },
	{ "stack-size", required_argument, NULL, STACK_SIZE },
	{ "strict", no_argument, NULL, STRICT },
	{ "json", optional_argument, NULL, JSON },
	{ "background", no_argument, NULL, BACKGROUND },
	{ "name", required_argument, NULL, NAME },
	{ "help", no_argument, NULL, 'h' },
	{ "internal-front", required_argument, NULL, FRONT },
	{}
};

static bool take_ring_size(struct record_options *options, GError **error)
{
	if (!parse_size(optarg, &options->ring_size, error))
		return false;
	return options->ring_size <= RINGSIDE_RING_SIZE_MAX ||
	       misuse(error,
		      "the size '%s' is past the limit of %s for each CPU",
		      optarg, format_size_option(RINGSIDE_RING_SIZE_MAX).text);
}

static bool take_poll_period(struct record_options *options, GError **error)
{
	if (!parse_time(optarg, &options->poll_period, error))
		return false;
	return (options->poll_period >= POLL_PERIOD_MIN &&
		options->poll_period <= POLL_PERIOD_MAX) ||
	       misuse(error, "--poll-every takes from 10ms to 1d");
}

static bool take_workloads(GPtrArray *workloads, GError **error)
{
	g_auto(GStrv) names = workload_split(optarg);
	bool ok = *names;

	for (char **name = names; *name; name++) {
		ok &= strlen(*name) < RINGSIDE_CGROUP_PATH_MAX;
		g_ptr_array_add(workloads, g_strdup(*name));
	}
	return ok || misuse(error, "a cgroup's name has from 1 to %d bytes",
			    RINGSIDE_CGROUP_PATH_MAX - 1);
}

static bool take_option(struct record_options *options, int code, char **argv,
			GError **error)
{
	switch (code) {
	case 'o':
		options->files.output.name = optarg;
		options->files.output.keep_old = false;
		return *optarg || misuse(error, "-o needs a file name");
	case 't':
		if (!optarg[strspn(optarg, "t")] && *optarg)
			return misuse(
				error,
				"-t takes a time; 'ringside dump' prints each event's");
		return parse_time(optarg, &options->duration, error);
	case 'e':
		if (g_str_has_prefix(optarg, "trace=") || *optarg == '%')
			return filter_add_syscalls(&options->filter, optarg,
						   error);
		g_ptr_array_add(options->events, optarg);
		return true;
	case 'b':
		return take_ring_size(options, error);
	case EXCLUDE:
		g_ptr_array_add(options->excluded, optarg);
		return true;
	case GENERIC_LANE:
		options->generic_lane = true;
		return true;
	case POLL_EVERY:
		return take_poll_period(options, error);
	case 'p':
		return filter_add_pids(&options->filter, optarg, error);
	case CGROUP:
		return take_workloads(options->workloads, error);
	case ONLY_COMMAND:
		options->only_command = true;
		return true;
	case 'C':
		return filter_add_cpus(&options->filter, optarg, error);
	case SYSCALLS:
		return filter_add_syscalls(&options->filter, optarg, error);
	case FUNCTION:
		g_ptr_array_add(options->functions, optarg);
		return function_check(optarg, error);
	/* perf's "all CPUs" and strace's "follow forks" are how it always is. */
	case 'a':
	case 'f':
		return true;
	case 'g':
		return timebase_is_on(&options->profile.timebase) ||
		       take_profile(&options->profile, NULL, NULL, error);
	case 'F':
		return take_profile(&options->profile, optarg, NULL, NULL) ||
		       misuse(error,
			      "-F takes samples a second, from 1 to %d, and not '%s'; trace-cmd's -F is --only-command",
			      RINGSIDE_FREQUENCY_MAX, optarg);
	case 'z':
		options->files.compress = true;
		return true;
	case MAX_SIZE:
		return take_max_size(options, optarg, error);
	case SPLIT:
		return take_split(options, optarg, error);
	case KEEP:
		return take_keep(options, optarg, error);
	case FLIGHT:
		return take_span(&options->flight.length, optarg, error);
	case TRIGGER:
		return take_trigger(options, optarg, error);
	case AFTER:
		return take_span(&options->after, optarg, error);
	case COOLDOWN:
		return parse_time(optarg, &options->cooldown, error);
	case ON_SNAPSHOT:
		options->hook = optarg;
		return *optarg ||
		       misuse(error, "--on-snapshot needs a command");
	case SNAPSHOT_AT_END:
		options->snapshot_at_end = true;
		return true;
	case OPTIONS_FILE:
		options->options_file = optarg;
		return *optarg ||
		       misuse(error, "--options-file needs a file name");
	case REDACT:
		options->redact = true;
		return true;
	case PROFILE:
		return take_profile(&options->profile, optarg, argv[optind],
				    error);
	case OFF_CPU:
		return take_off_cpu(&options->profile, optarg, argv[optind],
				    error);
	case HEAP:
		return take_heap(options, optarg, error);
	case HEAP_EVERY:
		return take_heap_period(&options->profile, optarg, error);
	case HEAP_INTERVAL:
		return take_heap_interval(&options->profile, optarg, error);
	case STACK_SIZE:
		return take_stack_size(&options->profile, optarg, error);
	case STRICT:
		options->strict = true;
		return true;
	case JSON:
		options->json.name = optarg ?: "-";
		return *options->json.name ||
		       misuse(error, "--json= needs a file name");
	case BACKGROUND:
		options->background = true;
		return true;
	case NAME:
		options->name = optarg;
		return (*optarg && strlen(optarg) <= RINGSIDE_NAME_MAX) ||
		       misuse(error, "a name has from 1 to %d bytes",
			      RINGSIDE_NAME_MAX);
	case FRONT:
		options->front = optarg;
		return true;
	case 'h':
		options->help = true;
		return true;
	default:
		return refuse_option(code, argv, error);
	}
}

/* Then --syscalls only chooses which of the kernel's raw events are kept. */
static bool wants_raw_calls(const struct record_options *options)
{
	for (unsigned int i = 0; i < options->events->len; i++)
		if (g_regex_match_simple(
			    "(@|raw_)syscalls|sys_(enter|exit|\\*)($|[\\s,])",
			    options->events->pdata[i],
			    G_REGEX_CASELESS | G_REGEX_RAW, 0))
			return true;
	return options->generic_lane;
}

/* To name system calls or a trigger's event is to ask for them as well. */
static void add_implied_events(struct record_options *options)
{
	bool syscalls = options->filter.syscalls || options->filter.syscalls_32;
	g_autoptr(GPtrArray) for_triggers = events_of_triggers(options);

	options->decodes_calls = syscalls && !wants_raw_calls(options);
	syscalls &= !options->decodes_calls;
	if (!options->events->len && (syscalls || for_triggers->len))
		g_ptr_array_add(options->events, "@default");
	if (syscalls)
		g_ptr_array_add(options->events, "@syscalls");
	g_ptr_array_extend(options->events, for_triggers, NULL, NULL);
}

/* Without the checks of how they go together. */
static bool take_all(struct record_options *options, int argc, char **argv,
		     GError **error)
{
	bool ok = true;
	int code;

	*options = (struct record_options){
		.files.output = { .name = DEFAULT_TRACE,
				  .fd = -1,
				  .keep_old = true },
		.json = { .fd = -1, .is_summary = true },
		.interrupt_fd = -1,
		.front_fd = -1,
		.events = g_ptr_array_new(),
		.excluded = g_ptr_array_new(),
		.functions = g_ptr_array_new(),
		.workloads = g_ptr_array_new_with_free_func(g_free),
		.flight.rules =
			g_array_new(FALSE, FALSE, sizeof(struct ringside_rule)),
		.trigger_users = g_array_new(FALSE, FALSE, sizeof(uid_t)),
		.trigger_events = g_ptr_array_new(),
		.poll_period = NS_PER_SECOND,
		.typed = argv + 1,
	};

	optind = 0;
	while ((code = getopt_long(argc, argv, "+:o:t:e:b:p:C:F:afgzh",
				   long_options, NULL)) != -1) {
		ok = ok && take_option(options, code, argv, error);
		options->nr_typed = optind - 1;
	}
	add_implied_events(options);
	g_ptr_array_add(options->trigger_events, NULL);
	g_ptr_array_add(options->events, NULL);
	g_ptr_array_add(options->excluded, NULL);
	g_ptr_array_add(options->workloads, NULL);
	options->has_command = optind < argc;
	if (options->has_command)
		options->command = argv + optind;
	return ok;
}

static bool complete(struct record_options *options, GError **error)
{
	if (options->only_command && !options->has_command && !options->front)
		return misuse(error,
			      "--only-command needs a command, after --");
	options->files.keep.has_default = options->flight.length;
	return check_lengths(options, error) &&
	       complete_profiles(options, error);
}

/* The file's options come after those that were typed, and so override them. */
static bool take_with_file(struct record_options *options, char **argv,
			   GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	const char *path = options->options_file;
	g_auto(GStrv) added = options_file_read(path, error);
	int end = options->nr_typed + 1;
	char **words;
	bool ok;

	if (!added)
		return false;
	for (int i = 0; i < end; i++)
		g_strv_builder_add(builder, argv[i]);
	g_strv_builder_addv(builder, (const char **)added);
	g_strv_builder_addv(builder, (const char **)argv + end);
	words = g_strv_builder_end(builder);

	record_options_clear(options);
	ok = take_all(options, (int)g_strv_length(words), words, error);
	options->words = words;
	end += (int)g_strv_length(added);
	if (ok && options->nr_typed + 1 < end)
		ok = misuse(error, "'%s' is not an option",
			    words[options->nr_typed + 1]);
	if (ok && complete(options, error))
		return true;

	g_prefix_error(error, "%s: ", path);
	options->command = NULL;
	return false;
}

bool record_options_parse(struct record_options *options, int argc, char **argv,
			  GError **error)
{
	if (!take_all(options, argc, argv, error))
		return false;
	/* Under sudo, the front has read the file, by its own user's right. */
	if (options->options_file && !options->front && !options->help)
		return take_with_file(options, argv, error);
	return complete(options, error);
}

bool record_options_resolve(struct record_options *options, GError **error)
{
	struct destination *json = &options->json;

	if (!destination_resolve(&options->files.output, error) ||
	    !check_numbered_output(options, error))
		return false;
	if (!json->name)
		return true;
	return destination_resolve(json, error) &&
	       (!destinations_collide(&options->files.output, json) ||
		misuse(error,
		       "the trace and the JSON cannot both go to %s; name another with --json=FILE",
		       output_name(json->name)));
}

void record_options_clear(struct record_options *options)
{
	g_ptr_array_unref(options->events);
	g_ptr_array_unref(options->excluded);
	g_ptr_array_unref(options->functions);
	g_ptr_array_unref(options->workloads);
	g_array_unref(options->flight.rules);
	g_array_unref(options->trigger_users);
	g_strfreev(options->words);
	g_ptr_array_unref(options->trigger_events);
	g_clear_pointer(&options->filter.pids, g_array_unref);
	g_clear_pointer(&options->filter.cpus, g_array_unref);
	g_clear_pointer(&options->filter.syscalls, g_array_unref);
	g_clear_pointer(&options->filter.syscalls_32, g_array_unref);
}
