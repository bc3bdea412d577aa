// SPDX-License-Identifier: GPL-2.0-only

#include "analysis/live/metrics.h"
#include "base/units.h"
#include "cli/top/options.h"
#include "cli/verbs.h"
#include "web/http.h"

#define INTERVAL_MIN (NS_PER_SECOND / 10)
#define INTERVAL_MAX (NS_PER_SECOND * 86400)
#define SERIES_DEFAULT 10000
#define SERIES_MAX 1000000

enum {
	CGROUP = 256,
	BY,
	SORT,
	ROWS,
	JSON,
	METRICS,
	MAX_SERIES
};

const char *const grouping_names[] = { "process", "cgroup", "thread", NULL };
const char *const ranking_names[] = { "busy", "running", "cpu", "throttled",
				      "held", "worst",	 NULL };

static const struct option long_options[] = {
	{ "interval", required_argument, NULL, 'd' },
	{ "count", required_argument, NULL, 'n' },
	{ "pid", required_argument, NULL, 'p' },
	{ "cgroup", required_argument, NULL, CGROUP },
	{ "cpus", required_argument, NULL, 'C' },
	{ "buffer-size", required_argument, NULL, 'b' },
	{ "by", required_argument, NULL, BY },
	{ "sort", required_argument, NULL, SORT },
	{ "top", required_argument, NULL, ROWS },
	{ "json", no_argument, NULL, JSON },
	{ "metrics", required_argument, NULL, METRICS },
	{ "max-series", required_argument, NULL, MAX_SERIES },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static bool take_number(const char *option, uint64_t least, uint64_t most,
			uint64_t *number, GError **error)
{
	return g_ascii_string_to_unsigned(g_strstrip(optarg), 10, least, most,
					  number, NULL) ||
	       misuse(error,
		      "%s takes a number from %" G_GUINT64_FORMAT
		      " to %" G_GUINT64_FORMAT ", and not '%s'",
		      option, least, most, optarg);
}

static bool take_word(const char *option, const char *const *words,
		      unsigned int *index, GError **error)
{
	g_autofree char *all = g_strjoinv(", ", (char **)words);

	for (*index = 0; words[*index]; ++*index)
		if (!g_ascii_strcasecmp(words[*index], g_strstrip(optarg)))
			return true;
	return misuse(error, "%s takes one of %s, and not '%s'", option, all,
		      optarg);
}

/* To many programs ":9100" is every address, and to others it is loopback. */
static bool take_address(struct top_options *o, GError **error)
{
	const char *colon = strrchr(g_strstrip(optarg), ':');
	bool has_brackets = colon && *optarg == '[' && colon[-1] == ']';
	uint64_t port = 0;

	g_free(o->host);
	o->host = colon ? g_strndup(optarg + has_brackets,
				    colon - optarg - 2L * has_brackets) :
			  g_strdup(LOOPBACK);
	if (!g_ascii_string_to_unsigned(colon ? colon + 1 : optarg, 10, 0,
					UINT16_MAX, &port, NULL) ||
	    !*o->host || strpbrk(o->host, has_brackets ? "/" : "/:"))
		return misuse(
			error,
			"--metrics takes a port such as 9477, which is on loopback, or ADDRESS:PORT such as 0.0.0.0:9477 or [::]:9477; and not '%s'",
			optarg);
	o->port = port;
	return true;
}

static bool pass_on(struct top_options *o, const char *option)
{
	g_ptr_array_add(o->record_words, (char *)option);
	g_ptr_array_add(o->record_words, optarg);
	return true;
}

static bool take_option(struct top_options *o, int code, char **argv,
			GError **error)
{
	switch (code) {
	case 'd':
		return parse_time(optarg, &o->interval, error) &&
		       ((o->interval >= INTERVAL_MIN &&
			 o->interval <= INTERVAL_MAX) ||
			misuse(error, "--interval takes from 100ms to 1d"));
	case 'n':
		return take_number("-n", 1, UINT32_MAX, &o->count, error);
	case 'p':
		return pass_on(o, "-p");
	case CGROUP:
		return pass_on(o, "--cgroup");
	case 'C':
		return pass_on(o, "-C");
	case 'b':
		return pass_on(o, "-b");
	case BY:
		return take_word("--by", grouping_names, &o->query.grouping,
				 error);
	case SORT:
		return take_word("--sort", ranking_names, &o->query.ranking,
				 error);
	case ROWS:
		return take_number("--top", 1, INT32_MAX, &o->rows, error);
	case JSON:
		return o->json = true;
	case METRICS:
		return take_address(o, error);
	case MAX_SERIES:
		return take_number("--max-series", (uint64_t)SERIES_MIN,
				   SERIES_MAX, &o->series_max, error);
	case 'h':
		return o->help = true;
	default:
		return refuse_option(code, argv, error);
	}
}

bool top_options_parse(struct top_options *o, int argc, char **argv,
		       GError **error)
{
	int code;

	*o = (struct top_options){ .record_words = g_ptr_array_new(),
				   .interval = NS_PER_SECOND,
				   .series_max = SERIES_DEFAULT };
	g_ptr_array_add(o->record_words, *argv);
	while ((code = getopt_long(argc, argv, ":d:n:p:C:b:h", long_options,
				   NULL)) != -1)
		if (!take_option(o, code, argv, error))
			return false;
	g_ptr_array_add(o->record_words, NULL);
	return check_arguments(argc, argv, 0, error);
}

void top_options_clear(struct top_options *o)
{
	g_ptr_array_unref(o->record_words);
	g_free(o->host);
}
