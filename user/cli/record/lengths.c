// SPDX-License-Identifier: GPL-2.0-only

#include <sys/stat.h>

#include "base/units.h"
#include "cli/record/lengths.h"

/* Less would be filled by what every file begins with. */
#define FILE_SIZE_MIN (64U << 10)
#define SPLIT_TIME_MIN (NS_PER_SECOND / 10)
#define SPAN_MAX (86400 * NS_PER_SECOND)

static bool check_size(uint64_t size, const char *option, GError **error)
{
	return size >= FILE_SIZE_MIN ||
	       misuse(error, "%s takes at least %s", option,
		      format_size_option(FILE_SIZE_MIN).text);
}

bool take_max_size(struct record_options *options, const char *text,
		   GError **error)
{
	return parse_size(text, &options->files.max_size, error) &&
	       check_size(options->files.max_size, "--max-size", error);
}

bool take_split(struct record_options *options, const char *text,
		GError **error)
{
	uint64_t size = 0, time = 0;

	parse_size(text, &size, NULL);
	if (!size || !strchr(text, 'M'))
		parse_time(text, &time, NULL);
	if (size && time)
		return misuse(
			error,
			"--split %s could be a size or a time; write it like 10M or 10min",
			text);
	if (!size && !time)
		return misuse(
			error,
			"--split takes a size or a time, such as 100M or 30s, and not '%s'",
			text);

	options->files.split_size = size;
	options->files.split_time = time;
	if (size)
		return check_size(size, "--split", error);
	return time >= SPLIT_TIME_MIN ||
	       misuse(error, "--split takes at least 100ms");
}

bool take_keep(struct record_options *options, const char *text, GError **error)
{
	uint64_t count;

	if (!g_ascii_string_to_unsigned(text, 10, 1, INT_MAX, &count, NULL))
		return misuse(
			error,
			"--keep takes a number of files, from 1, and not '%s'",
			text);
	options->files.keep = count;
	return true;
}

bool take_span(uint64_t *ns, const char *text, GError **error)
{
	return parse_time(text, ns, error) &&
	       (*ns <= SPAN_MAX ||
		misuse(error, "the time '%s' is past the limit of 1d", text));
}

/* Of two limits on one kind of wait, the lower would always fire first. */
static bool take_wait(uint64_t *limit, const char *text, GError **error)
{
	uint64_t ns;

	if (!take_span(&ns, text, error))
		return false;
	*limit = MIN(*limit ?: ns, ns);
	return true;
}

static bool take_glob(GPtrArray *marks, char *glob, GError **error)
{
	if (marks->len == RINGSIDE_GLOBS_MAX ||
	    strlen(glob) > RINGSIDE_NAME_MAX)
		return misuse(error,
			      "there may be %d mark triggers, each of %d bytes",
			      RINGSIDE_GLOBS_MAX, RINGSIDE_NAME_MAX);
	g_ptr_array_add(marks, glob);
	return true;
}

bool take_trigger(struct record_options *options, char *text, GError **error)
{
	size_t length = strcspn(text, ":");
	g_autofree char *kind =
		g_strstrip(g_ascii_strdown(text, (gssize)length));
	char *value = text[length] && text[length + 1] ? text + length + 1 :
							 NULL;

	if (value && !strcmp(kind, "event")) {
		g_ptr_array_add(options->trigger_events, value);
		return true;
	}
	if (value && !strcmp(kind, "mark"))
		return take_glob(options->flight.marks, value, error);
	if (value && !strcmp(kind, "runnable"))
		return take_wait(&options->flight.runnable, value, error);
	if (value && !strcmp(kind, "blocked"))
		return take_wait(&options->flight.blocked, value, error);
	return misuse(
		error,
		"the trigger '%s' is none of event:oom/mark_victim, mark:GLOB, runnable:20ms and blocked:100ms",
		text);
}

static bool is_file(const struct destination *output)
{
	struct stat info;

	return output->fd < 0 && !g_str_has_suffix(output->name, "/") &&
	       (stat(output->name, &info) || S_ISREG(info.st_mode));
}

bool check_lengths(const struct record_options *options, GError **error)
{
	const struct capture_flight *flight = &options->flight;
	bool split = options->files.split_size || options->files.split_time;

	if (!flight->length &&
	    (*options->trigger_events->pdata || flight->marks->len ||
	     flight->runnable || flight->blocked || options->after ||
	     options->cooldown))
		return misuse(
			error,
			"--trigger, --after and --cooldown need --flight TIME");
	if (flight->length && (split || options->files.max_size))
		return misuse(
			error,
			"--flight writes snapshots, so it takes no --split or --max-size; see --keep");
	if (options->files.keep && !split && !flight->length)
		return misuse(error, "--keep needs --split or --flight");
	return true;
}

bool check_numbered_output(const struct record_options *options, GError **error)
{
	bool split = options->files.split_size || options->files.split_time;

	if ((split || options->flight.length) &&
	    !is_file(&options->files.output))
		return misuse(
			error,
			"--%s writes numbered files, so -o must name a file",
			split ? "split" : "flight");
	return true;
}
