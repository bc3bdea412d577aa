// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/units.h"
#include "cli/contact.h"
#include "cli/record/options.h"
#include "cli/recordings.h"
#include "cli/summary.h"
#include "cli/verbs.h"

struct request {
	const char *name;   /* or NULL */
	const char *output; /* or NULL */
	bool json;
};

static bool choose(GArray *all, const char *name,
		   const struct recording_status **chosen, GError **error)
{
	for (unsigned int i = all->len; !name && i--;)
		if (!g_array_index(all, struct recording_status, i).flight)
			g_array_remove_index(all, i);
	if (!name && !all->len)
		return fail_with(
			error, ESRCH,
			"no flight recorder is running; start one with 'ringside record --flight 10s'");

	return choose_recording(all, name, chosen, error) &&
	       ((*chosen)->flight ||
		fail_with(error, EINVAL, "'%s' is not a flight recorder",
			  name));
}

static int reach(const char *name, GError **error)
{
	struct control *control = control_open(error);
	g_autoptr(GArray) all = control ? control_status(control, error) : NULL;
	const struct recording_status *chosen;
	int contact;

	g_clear_pointer(&control, control_close);
	if (!all || !choose(all, name, &chosen, error))
		return -1;

	contact = contact_connect(chosen->contact, chosen->uid);
	if (contact < 0)
		(void)fail_with(
			error, ECONNREFUSED,
			"cannot reach the recorder from this network namespace; send it SIGUSR1");
	return contact;
}

/* The file is opened here, so that it is this user's and by this user's right. */
static json_t *take(int contact, const char *output, GError **error)
{
	struct new_file *file = output ? new_file_open(output, error) : NULL;
	g_autoptr(json_t) summary = NULL;
	const char *failure;

	if (output && !file)
		return NULL;

	if (contact_send(contact, 0, file ? &file->fd : NULL, file ? 1 : 0))
		summary = json_loadfd(contact, JSON_DISABLE_EOF_CHECK, NULL);
	failure = json_string_value(json_object_get(summary, "error"));

	if (failure || !json_object_get(summary, "trigger"))
		(void)fail_with(
			error, EIO, "%s",
			failure ?: "the recorder ended without the snapshot");
	else if (file && new_file_keep(file, error))
		json_object_set_new(summary, "file", json_text(output));
	g_clear_pointer(&file, new_file_close);
	return *error ? NULL : g_steal_pointer(&summary);
}

static int snapshot(const struct request *request)
{
	g_autoptr(json_t) summary = NULL;
	g_autofree char *file = NULL;
	GError *error = NULL;
	json_t *warning;
	size_t i;
	int contact = reach(request->name, &error);

	if (contact < 0)
		return report(error);
	summary = take(contact, request->output, &error);
	close(contact);
	if (!summary)
		return report(error);

	json_array_foreach(json_object_get(summary, "warnings"), i, warning)
		say("warning: %s", json_string_value(warning));
	say("every CPU is covered for %s",
	    format_time(summary_get(summary, "duration_ns")).text);
	file = printable(json_string_value(json_object_get(summary, "file")));
	if (request->json)
		print_json(summary);
	else if (!is_stdout(request->output))
		puts(file);
	return summary_ok(summary) ? EXIT_SUCCESS : EXIT_FAILURE;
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
			request->output = optarg;
		else if (code == 'j')
			request->json = true;
		else if (code == 'h')
			*help = true;
		else
			return refuse_option(code, argv, error);
	}

	request->name = argv[optind];
	if (argc > optind + 1)
		return misuse(
			error,
			"unexpected argument '%s'; see 'ringside help snapshot'",
			argv[optind + 1]);
	if (request->output && !*request->output)
		return misuse(error, "-o needs a file name");
	return !request->json || !is_stdout(request->output) ||
	       misuse(error,
		      "the trace and the JSON cannot both go to standard output");
}

static int run(int argc, char **argv)
{
	struct request request = {};
	GError *error = NULL;
	bool help = false;

	if (!parse(&request, argc, argv, &help, &error))
		return report(error);
	if (!help)
		return snapshot(&request);
	fputs(snapshot_verb.help, stdout);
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
