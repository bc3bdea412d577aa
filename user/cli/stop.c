// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "cli/recordings.h"
#include "base/contact.h"
#include "cli/summary.h"
#include "cli/verbs.h"
#include "cli/watch.h"
#include "recorder/note.h"

#define POLL_INTERVAL_US 10000

/* A recorder lets go of its recording only once its file is whole. */
static bool wait_until_gone(struct control *control, uint32_t id,
			    struct watch *watch, GError **error)
{
	for (;; g_usleep(POLL_INTERVAL_US)) {
		g_autoptr(GArray) all = control_status(control, error);

		if (!all || !find_recording(all, id))
			return all;
		if (!watch_check(watch, error))
			return false;
	}
}

/* If it has ended badly, that replaces @error, and is told only this once. */
static void explain_absence(struct control *control, const char *name,
			    GError **error)
{
	g_autoptr(GArray) ended = control_ended(control, NULL);
	const struct recording_status *chosen = NULL;
	g_autofree char *fate = NULL;

	if (ended && name)
		choose_recording(ended, name, &chosen, NULL);
	else if (ended && ended->len)
		chosen = &g_array_index(ended, struct recording_status,
					ended->len - 1);
	if (!chosen)
		return;

	fate = note_fate(chosen);
	g_clear_error(error);
	(void)fail_with(error, ESRCH, "%s", fate);
	control_hangup(control, chosen->id, NULL);
}

/* @summary stays NULL for a recorder in another network namespace. */
static bool stop(struct control *control, const char *name, json_t **summary,
		 GError **error)
{
	g_autoptr(GArray) all = control_status(control, error);
	const struct recording_status *chosen;
	struct watch watch;
	bool ok;

	if (!all || !choose_recording(all, name, &chosen, error)) {
		if (g_error_matches(*error, FAILURE, ESRCH))
			explain_absence(control, name, error);
		return false;
	}

	watch = (struct watch){
		.pid = (pid_t)chosen->pid,
		.contact = contact_connect(chosen->contact, chosen->uid),
	};
	ok = control_hangup(control, chosen->id, error);
	if (watch.contact >= 0) {
		*summary = ok ? watch_for_summary(&watch, error) : NULL;
		close(watch.contact);
		if (!*summary && !*error)
			(void)fail_with(
				error, EPIPE,
				"the recorder ended without a word on its file");
		ok = *summary;
	}
	return ok && wait_until_gone(control, chosen->id, &watch, error);
}

static int run(const struct verb *verb, int argc, char **argv)
{
	g_autoptr(json_t) summary = NULL;
	struct control *control;
	const char *name = NULL;
	GError *error = NULL;
	bool json = false;
	int status = parse_plain_options(verb, argc, argv, &json, &name);

	if (status >= 0)
		return status;

	control = control_open(&error);
	if (!control)
		return report(error);
	stop(control, name, &summary, &error);
	control_close(control);
	if (error)
		return report(error);

	if (summary)
		summary_print_received(summary);
	else
		summary = json_object();
	if (json)
		print_json(summary);
	return !json_object_size(summary) || summary_received_ok(summary) ?
		       EXIT_SUCCESS :
		       EXIT_FAILURE;
}

const struct verb stop_verb = {
	.name = "stop",
	.summary = "end a recording, and wait until its file is whole",
	.help = "usage: ringside stop [NAME] [--json]\n\n"
		"NAME is the one given to 'record --name', or an id from 'ringside status'.\n"
		"It may be left out while there is one recording.\n",
	.run = run,
};
