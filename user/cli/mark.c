// SPDX-License-Identifier: GPL-2.0-only

#include "capture/control.h"
#include "cli/text.h"
#include "cli/verbs.h"

static bool mark(const char *text, GError **error)
{
	struct control *control;
	uint32_t count = 0;
	bool ok;

	if (!*text)
		return misuse(error,
			      "mark needs a text; see 'ringside help mark'");
	if (strlen(text) > RINGSIDE_MARK_MAX)
		return misuse(error, "a mark has at most %d bytes",
			      RINGSIDE_MARK_MAX);

	control = control_open(error);
	if (!control)
		return false;
	ok = control_mark(control, text, &count, error);
	control_close(control);
	return ok &&
	       (count || fail_with(error, ESRCH, "nothing is being recorded"));
}

static int run(const struct verb *verb, int argc, char **argv)
{
	g_autofree char *text = NULL;
	GError *error = NULL;

	if (argc == 2 &&
	    (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) {
		fputs(verb->help, stdout);
		return EXIT_SUCCESS;
	}

	text = g_strjoinv(" ", argv + (g_strcmp0(argv[1], "--") ? 1 : 2));
	return mark(text, &error) ? EXIT_SUCCESS : report(error);
}

const struct verb mark_verb = {
	.name = "mark",
	.summary = "put a marker in the running recordings",
	.help = "usage: ringside mark TEXT...\n\n"
		"The text becomes an instant on the track \"Marks\" of every running recording.\n",
	.run = run,
};
