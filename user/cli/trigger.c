// SPDX-License-Identifier: GPL-2.0-only

#include <glob.h>

#include "cli/doorbell.h"
#include "cli/text.h"
#include "cli/verbs.h"

static bool explain(int code, GError **error)
{
	if (code == EACCES)
		return fail_with(
			error, code,
			"%s may not fire this trigger; root allows it with 'record --trigger user:%s'",
			g_get_user_name(), g_get_user_name());
	if (code == EAGAIN)
		return fail_with(
			error, code,
			"the flight recorder is busy with other triggers, or suspended");
	return fail_with(
		error, code,
		"no such flight recorder is listening; root starts one with 'record --flight TIME --trigger user:%s'",
		g_get_user_name());
}

/* Without a name, every recorder that this user may reach. */
static bool fire(const char *name, const char *text, GError **error)
{
	g_autofree char *path = doorbell_path(name ?: "*");
	bool fired = false;
	int code = ENOENT;
	glob_t found;

	if (!*text || strlen(text) > DOORBELL_TEXT_MAX)
		return misuse(
			error,
			"trigger needs a text of 1 to %d bytes; see 'ringside help trigger'",
			DOORBELL_TEXT_MAX);
	if (name)
		return doorbell_ring(path, text) || explain(errno, error);

	if (!glob(path, 0, NULL, &found)) {
		for (char **each = found.gl_pathv; *each; each++) {
			if (doorbell_ring(*each, text))
				fired = true;
			else if (errno != ECONNREFUSED)
				code = errno;
		}
		globfree(&found);
	}
	return fired || explain(code, error);
}

static int run(const struct verb *verb, int argc, char **argv)
{
	static const struct option options[] = {
		{ "name", required_argument, NULL, 'n' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	g_autofree char *text = NULL;
	const char *name = NULL;
	GError *error = NULL;
	int code;

	while ((code = getopt_long(argc, argv, "+:h", options, NULL)) != -1) {
		if (code == 'h') {
			fputs(verb->help, stdout);
			return EXIT_SUCCESS;
		}
		if (code != 'n' && !refuse_option(code, argv, &error))
			return report(error);
		name = optarg;
	}

	text = g_strjoinv(" ", argv + optind);
	return fire(name, text, &error) ? EXIT_SUCCESS : report(error);
}

const struct verb trigger_verb = {
	.name = "trigger",
	.summary = "tell a flight recorder of an incident",
	.help = "usage: ringside trigger [--name NAME] TEXT...\n\n"
		"Fires the trigger \"user:TEXT\" in each flight recorder that was started with\n"
		"--trigger user:USER for this user. It needs no other right, and shows nothing.\n",
	.run = run,
};
