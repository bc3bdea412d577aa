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

/* Sets one of the two. In "10m", that is in doubt. */
static bool take_size_or_time(const char *option, const char *text,
			      uint64_t *size, uint64_t *time, GError **error)
{
	parse_size(text, size, NULL);
	if (!*size || !strchr(text, 'M'))
		parse_time(text, time, NULL);
	return !*size || !*time ||
	       misuse(error,
		      "%s %s could be a size or a time; write it like 10M or 10min",
		      option, text);
}

bool take_split(struct record_options *options, const char *text,
		GError **error)
{
	uint64_t size = 0, time = 0;

	if (!take_size_or_time("--split", text, &size, &time, error))
		return false;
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

static bool take_limit(struct keep *keep, const char *text, GError **error)
{
	uint64_t count = 0, size = 0, age = 0;

	if (!text[strspn(text, "0123456789")])
		g_ascii_string_to_unsigned(text, 10, 1, INT_MAX, &count, NULL);
	else if (!take_size_or_time("--keep", text, &size, &age, error))
		return false;

	keep->count = count ?: keep->count;
	keep->size = size ?: keep->size;
	keep->age = age ?: keep->age;
	return count || size || age ||
	       misuse(error,
		      "--keep takes a number of files, from 1, a size or an age, such as 10, 500M or 7d, and not '%s'",
		      text);
}

bool take_keep(struct record_options *options, const char *text, GError **error)
{
	g_auto(GStrv) limits = g_strsplit(*text ? text : ",", ",", -1);

	/* "1,5G" is hardly one file of 5G, nor "1,000" two counts. */
	if (g_regex_match_simple("^[0-9],[0-9] *[KMGT]|^[0-9]+,[0-9]+$", text,
				 G_REGEX_RAW, 0))
		return misuse(
			error,
			"--keep %s could be one number or two; write a point, or a space after the comma",
			text);
	for (char **limit = limits; *limit; limit++)
		if (!take_limit(&options->files.keep, g_strstrip(*limit),
				error))
			return false;
	return true;
}

bool take_span(uint64_t *ns, const char *text, GError **error)
{
	return parse_time(text, ns, error) &&
	       (*ns <= SPAN_MAX ||
		misuse(error, "the time '%s' is past the limit of 1d", text));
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
	const struct keep *keep = &options->files.keep;
	bool split = options->files.split_size || options->files.split_time;

	if (!flight->length &&
	    (*options->trigger_events->pdata || flight->rules->len ||
	     options->trigger_users->len || options->after ||
	     options->cooldown))
		return misuse(
			error,
			"--trigger, --after and --cooldown need --flight TIME");
	if (!flight->length && (options->hook || options->snapshot_at_end))
		return misuse(
			error,
			"--on-snapshot and --snapshot-at-end need --flight TIME");
	if (options->trigger_users->len && options->name &&
	    strchr(options->name, '/'))
		return misuse(
			error,
			"--trigger user names a socket after --name, so that may have no slash");
	if (flight->length && (split || options->files.max_size))
		return misuse(
			error,
			"--flight writes snapshots, so it takes no --split or --max-size; see --keep");
	if ((keep->count || keep->size || keep->age) && !split &&
	    !flight->length)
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
