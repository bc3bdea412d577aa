// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/units.h"
#include "base/contact.h"
#include "recorder/files/proxy.h"
#include "cli/recordings.h"
#include "cli/summary.h"
#include "cli/verbs.h"
#include "cli/watch.h"

struct request {
	const char *name;	   /* or NULL */
	struct destination output; /* with no name, if there is none */
	bool json;
};

/* Takes @file, which may be -1. */
static json_t *ask(struct watch *watch, int file, GError **error)
{
	bool sent = contact_send(watch->contact, ASK_FOR_SNAPSHOT, &file,
				 file >= 0);
	g_autoptr(json_t) summary = NULL;
	const char *failure;

	if (file >= 0)
		close(file);
	if (sent)
		summary = watch_for_summary(watch, error);
	failure = json_string_value(json_object_get(summary, "error"));

	if (!*error && (failure || !json_object_get(summary, "trigger")))
		(void)fail_with(
			error, EIO, "%s",
			failure ?: "the recorder ended without the snapshot");
	return *error ? NULL : g_steal_pointer(&summary);
}

/* The file is opened here, so that it is this user's and by this user's right. */
static json_t *take(struct watch *watch, const struct destination *output,
		    GError **error)
{
	g_autoptr(json_t) summary = NULL;
	struct proxy *proxy;
	int file;

	if (!output->name)
		return ask(watch, -1, error);

	proxy = proxy_new(output, error);
	file = proxy ? proxy_borrow_file(proxy, error) : -1;
	if (file >= 0)
		summary = ask(watch, file, error);
	if (summary) {
		proxy_ask(proxy, PROXY_KEEP);
		if (proxy_answer(proxy, error))
			json_put_text(summary, "file", proxy_name(proxy));
	}
	g_clear_pointer(&proxy, proxy_free);
	return *error ? NULL : g_steal_pointer(&summary);
}

static int snapshot(const struct request *request)
{
	g_autoptr(json_t) summary = NULL;
	g_autofree char *file = NULL;
	GError *error = NULL;
	json_t *warning;
	size_t i;
	struct watch watch;

	if (!reach_flight(request->name, &watch, &error))
		return report(error);
	summary = take(&watch, &request->output, &error);
	close(watch.contact);
	if (!summary)
		return report(error);

	json_array_foreach(json_object_get(summary, "warnings"), i, warning)
		say("warning: %s", json_string_value(warning));
	say("every CPU is covered for %s",
	    format_time(
		    json_integer_value(json_object_get(summary, "duration_ns")))
		    .text);
	file = printable(json_text_at(summary, "file"));
	if (request->json)
		print_json(summary);
	else if (!is_stdout(request->output.name))
		puts(file);
	return summary_received_ok(summary) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool parse(struct request *request, int argc, char **argv, bool *help,
		  GError **error)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int code;

	while ((code = getopt_long(argc, argv, ":o:h", options, NULL)) != -1) {
		if (code == 'o')
			request->output.name = optarg;
		else if (code == 'j')
			request->json = true;
		else if (code == 'h')
			*help = true;
		else
			return refuse_option(code, argv, error);
	}

	request->name = argv[optind];
	if (!check_arguments(argc, argv, 1, error))
		return false;
	if (!request->output.name)
		return true;
	if (!*request->output.name)
		return misuse(error, "-o needs a file name");
	if (!destination_resolve(&request->output, error))
		return false;
	return !request->json || !is_stdout(request->output.name) ||
	       misuse(error,
		      "the trace and the JSON cannot both go to standard output");
}

static int run(const struct verb *verb, int argc, char **argv)
{
	struct request request = {};
	GError *error = NULL;
	bool help = false;

	if (!parse(&request, argc, argv, &help, &error))
		return report(error);
	if (!help)
		return snapshot(&request);
	fputs(verb->help, stdout);
	return EXIT_SUCCESS;
}

const struct verb snapshot_verb = {
	.name = "snapshot",
	.summary = "make a flight recorder write a file",
	.help = "usage: ringside snapshot [NAME] [-o|--output FILE] [--json]\n\n"
		"Prints the file's name once it is whole. Without -o, it is the recorder's next\n"
		"numbered file. NAME may be left out while there is one flight recorder.\n",
	.run = run,
};
