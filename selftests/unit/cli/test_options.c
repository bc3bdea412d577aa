// SPDX-License-Identifier: GPL-2.0-only
/* What people type, and what they are shown. */

#include "support.h"

#include "base/units.h"
#include "cli/record/options.h"
#include "cli/summary.h"

typedef bool parser(const char *text, uint64_t *value, GError **error);

static void all_mean(parser *parse, uint64_t expected, const char *spellings)
{
	g_auto(GStrv) texts = g_strsplit(spellings, "|", -1);

	for (char **text = texts; *text; text++) {
		uint64_t value = 0;

		if (!parse(*text, &value, NULL) || value != expected)
			fail_msg("'%s' gave %lu", *text, value);
	}
}

static void all_refused(parser *parse, const char *reason,
			const char *spellings)
{
	g_auto(GStrv) texts = g_strsplit(spellings, "|", -1);

	for (char **text = texts; *text; text++) {
		g_autoptr(GError) error = NULL;
		uint64_t value;

		if (parse(*text, &value, &error) || error->domain != MISUSE ||
		    !strstr(error->message, reason))
			fail_msg("'%s' was not refused as expected", *text);
	}
}

static void sizes(void **state)
{
	all_mean(parse_size, 4 << 20,
		 "4M|4m|4MiB|4mb|4 MB| 4M\r\n|4096k|4.0M|4194304B|04M");
	all_mean(parse_size, 1 << 29, "0.5G|.5GiB");
	all_refused(parse_size, "needs a unit", "4096|4.5|0");
	all_refused(parse_size, "unknown unit", "4X|4Mbit|0x10M|1e3M|4s");
	all_refused(parse_size, "plain number", "|M|-4M|1,5M|1.2.3M|.M|nanM");
	all_refused(parse_size, "more after", "4M 4M");
	all_refused(parse_size, "zero", "0M|0.1B");
	all_refused(parse_size, "too large", "99999999999999999999T");
}

static void times(void **state)
{
	all_mean(
		parse_time, 1500000000,
		"1.5s|1500ms|1500 MS|1.5 sec|1s500ms|1500000us|1500000\u00b5s");
	all_mean(parse_time, 90000000000, "1m30s|1 min 30 s|1.5m|90 seconds");
	all_refused(parse_time, "needs a unit", "10|1m30");
	all_refused(parse_time, "unknown unit", "5x|1:30");
	all_refused(parse_time, "zero", "0s");
	all_refused(parse_time, "too large", "9999999d");
}

/* Returns NULL, or why @line is refused. */
static char *parse_profile(const char *line, struct profile_config *profile)
{
	g_autofree char *whole = g_strconcat("record ", line, NULL);
	g_auto(GStrv) words = g_strsplit(whole, " ", -1);
	g_autoptr(GError) error = NULL;
	struct record_options options;

	record_options_parse(&options, (int)g_strv_length(words), words,
			     &error);
	if (!error && options.has_command)
		assert_string_equal(options.command[0], "make");
	assert_true(!error || error->domain == MISUSE);
	*profile = options.profile;
	record_options_clear(&options);
	return error ? g_strdup(error->message) : NULL;
}

static void profiles(void **state)
{
	static const struct {
		const char *line;
		uint64_t frequency, min_wait;
	} good[] = {
		{ "--profile make", 99, 0 },
		{ "--profile=1500 -- make", 1500, 0 },
		{ "--profile 1.5kHz make", 1500, 0 },
		{ "--off-cpu --profile 1500Hz", 1500, 1000000 },
		{ "--off-cpu 20ms make", 0, 20000000 },
		{ "--off-cpu=0 --heap Kernel,user make", 0, 0 },
	};
	static const char *const bad[][2] = {
		{ "--profile=0", "from 1 to 10000" },
		{ "--profile 11k", "from 1 to 10000" },
		{ "--profile=10ms", "samples a second" },
		{ "--off-cpu 5 make", "needs a unit" },
		{ "--heap slab", "kernel, user or" },
		{ "--heap user", "needs a command" },
		{ "--heap-every 1s", "need --heap" },
		{ "--heap kernel --heap-every 1ms", "at least 10ms" },
		{ "--heap kernel --heap-interval 8G", "at most 16M" },
		{ "--profile --stack-size 1M", "to 256K" },
		{ "--stack-size 8K", "needs --profile" },
	};
	struct profile_config profile;

	for (size_t i = 0; i < G_N_ELEMENTS(good); i++) {
		assert_null(parse_profile(good[i].line, &profile));
		assert_int_equal(profile.timebase.frequency, good[i].frequency);
		assert_int_equal(profile.capture.min_wait, good[i].min_wait);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
		g_autofree char *why = parse_profile(bad[i][0], &profile);

		if (!why || !strstr(why, bad[i][1]))
			fail_msg("'%s' gave '%s'", bad[i][0], why ?: "");
	}
}

static void options_that_do_not_go_together(void **state)
{
	static const char *const bad[][2] = {
		{ "--split 10m", "10M or 10min" },
		{ "--split 10", "size or a time" },
		{ "--split 1K", "at least 64K" },
		{ "--keep 2", "needs --split" },
		{ "--split 1s --keep 0", "from 1" },
		{ "--flight 1s --max-size 1M", "no --split or --max-size" },
		{ "--after 1s", "need --flight" },
		{ "--flight 1s --trigger slow", "is none of" },
		{ "--flight 1s --trigger blocked:100", "needs a unit" },
		{ "--flight 1s --trigger fsync", "is none of" },
		{ "--flight 1s --trigger wait:1s", "like wait:lock:100ms" },
		{ "--flight 1s --trigger wait:luck:1s", "no kind of wait" },
		{ "--flight 1s --trigger user:no-such-user",
		  "no user is called" },
		{ "--flight 1s --keep 10m", "10M or 10min" },
		{ "--flight 1s --keep 1,5G", "one number or two" },
		{ "--flight 1s --keep 3,", "a size or an age" },
		{ "--on-snapshot true", "need --flight" },
	};
	struct profile_config profile;

	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
		g_autofree char *why = parse_profile(bad[i][0], &profile);

		if (!why || !strstr(why, bad[i][1]) || strchr(why, '\n'))
			fail_msg("'%s' gave '%s'", bad[i][0], why ?: "");
	}
}

/* Returns NULL, or why the options of a file with @text are refused. */
static char *parse_file(const char *folder, const char *text,
			struct record_options *options)
{
	static char path[PATH_MAX];
	static char *words[] = {
		"record",	  "--flight=1s", "--trigger=oom",
		"--options-file", path,		 NULL
	};
	g_autoptr(GError) error = NULL;

	g_snprintf(path, sizeof(path), "%s/options", folder);
	if (text)
		put_file(folder, "options", text);
	record_options_parse(options, G_N_ELEMENTS(words) - 1, words, &error);
	return error ? g_strdup(error->message) : NULL;
}

#define ADDED "--flight 2s --keep 10,500M,7d --trigger 'slice:GET a:b:5ms'"

static void an_options_file_as_people_save_it(void **folder)
{
	static const char *const same[] = {
		"OPTIONS=\"" ADDED "\"",
		"\xef\xbb\xbf# it's mine\r\n\r\nOPTIONS=\"" ADDED "\" \r\n",
		"OPTIONS=\"-t 1s\"\n  export OPTIONS = " ADDED " # isn't it\n",
		"OPTIONS=\"--flight=2s \\\n --keep 10 --keep 500MB\n--keep 7d --trigger='SLICE:GET a:b:5 ms'\"\n",
	};
	static const char *const bad[][2] = {
		{ "OPTION=\"-z\"", "neither OPTIONS" },
		{ "--cgroup a", "neither OPTIONS" },
		{ "OPTIONS=\"-z", "not closed" },
		{ "OPTIONS=\"-z\" -t 1s", "follows the quote" },
		{ "OPTIONS=\u201c-z\u201d", "curly" },
		{ "OPTIONS=\"cgroup a\"", "'cgroup' is not an option" },
		{ "OPTIONS=\"--cgrop a\"", "options: unknown option --cgrop" },
	};
	struct record_options options;

	assert_null(parse_file(*folder, NULL, &options));
	record_options_clear(&options);
	for (size_t i = 0; i < G_N_ELEMENTS(same); i++) {
		const struct ringside_rule *rules;

		assert_null(parse_file(*folder, same[i], &options));
		rules = (void *)options.flight.rules->data;
		assert_int_equal(options.flight.length, 2 * NS_PER_SECOND);
		assert_int_equal(options.duration, 0);
		assert_int_equal(options.files.keep.count, 10);
		assert_int_equal(options.files.keep.size, 500 << 20);
		assert_int_equal(options.files.keep.age,
				 7 * 86400 * NS_PER_SECOND);
		assert_int_equal(rules[0].kind, RINGSIDE_TRIGGER_OOM);
		assert_string_equal(rules[1].glob, "GET a:b");
		assert_int_equal(rules[1].limit, 5000000);
		record_options_clear(&options);
	}
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
		g_autofree char *why = parse_file(*folder, bad[i][0], &options);

		if (!why || !strstr(why, bad[i][1]))
			fail_msg("'%s' gave '%s'", bad[i][0], why ?: "");
		record_options_clear(&options);
	}
}

static void assert_json(const struct summary *summary, bool strict,
			const char *part)
{
	g_autoptr(json_t) json = summary_to_json(summary, strict);
	g_autofree char *line = json_dumps(json, JSON_COMPACT);

	if (!strstr(line, part))
		fail_msg("%s lacks %s", line, part);
}

static void summaries(void **state)
{
	struct summary summary = { .file = "t-2", .totals.bytes = 5 };

	summary.full = true;
	summary.tally.lost = 1;
	assert_json(&summary, false,
		    "\"warnings\":[\"stopped at --max-size\"]");
	assert_json(&summary, false, "{\"ok\":true,\"file\":\"t-2\",");
	assert_json(&summary, false, "\"lost\":1,\"bytes\":5,");
	assert_json(&summary, true, "{\"ok\":false,");

	summary.displaced = true;
	assert_json(&summary, false, "another file took the trace's name");
	summary.error = &(GError){ .message = "why" };
	assert_json(&summary, false, "the earlier file stays");
	assert_json(&summary, false, "{\"ok\":false,");
	assert_json(&summary, false, "\"error\":\"why\"");
}

static void amounts(void **state)
{
	assert_string_equal(format_size(1536).text, "1.5 KiB");
	assert_string_equal(format_size_option(16 << 20).text, "16M");
	assert_string_equal(format_count(12345).text, "12.3k");
	assert_string_equal(format_time(3723 * NS_PER_SECOND).text, "1:02:03");
}

static void untrusted_bytes_stay_text(void **state)
{
	const char *bytes = "\033[2J\n\xc2\x9b\xe2\x80\x8f\xff\xc3\xa9";
	g_autofree char *text = printable(bytes);
	g_autoptr(json_t) array = json_pack("[o]", json_text(bytes));
	g_autofree char *line = json_line(array);

	assert_string_equal(text, "\\x1b[2J\\x0a\\u009b\\u200f\ufffd\u00e9");
	assert_string_equal(
		line, "[\"\\u001B[2J\\n\\u009B\\u200F\\uFFFD\\u00E9\"]\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sizes),
		cmocka_unit_test(times),
		cmocka_unit_test(profiles),
		cmocka_unit_test(options_that_do_not_go_together),
		SCRATCH_TEST(an_options_file_as_people_save_it),
		cmocka_unit_test(summaries),
		cmocka_unit_test(amounts),
		cmocka_unit_test(untrusted_bytes_stay_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
