// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "base/contact.h"
#include "cli/recordings.h"
#include "cli/summary.h"
#include "cli/verbs.h"

static json_t *reload(const char *name, GError **error)
{
	json_t *answer = NULL;
	struct watch watch;

	if (!reach_flight(name, &watch, error))
		return NULL;
	if (contact_send(watch.contact, ASK_FOR_RELOAD, NULL, 0))
		answer = watch_for_summary(&watch, error);
	close(watch.contact);

	if (!*error && !summary_received_ok(answer))
		(void)fail_with(error, EIO, "%s",
				answer ? json_text_at(answer, "error") :
					 "the recorder ended instead");
	return answer;
}

static int run(const struct verb *verb, int argc, char **argv)
{
	g_autoptr(json_t) answer = NULL;
	const char *name = NULL;
	GError *error = NULL;
	bool json = false;
	int status = parse_plain_options(verb, argc, argv, &json, &name);

	if (status >= 0)
		return status;

	answer = reload(name, &error);
	if (answer && json)
		print_json(answer);
	return error ? report(error) : EXIT_SUCCESS;
}

const struct verb reload_verb = {
	.name = "reload",
	.summary = "make a flight recorder read its --options-file again",
	.help = "usage: ringside reload [NAME] [--json]\n\n"
		"The recorder writes a snapshot, and starts again with the new options. If they\n"
		"are wrong, this says why and exits with 1, and the old ones stay.\n",
	.run = run,
};
