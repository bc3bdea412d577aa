// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "base/units.h"
#include "cli/recordings.h"
#include "cli/summary.h"
#include "cli/verbs.h"
#include "cli/watch.h"
#include "recorder/flight.h"
#include "recorder/note.h"

static const char *state_name(enum ringside_recording_state state)
{
	switch (state) {
	case RINGSIDE_RECORDING_STATE_RUNNING:
		return "running";
	case RINGSIDE_RECORDING_STATE_STOPPED:
		return "stopping";
	default:
		return "starting";
	}
}

static json_t *flight_as_json(const struct recording_status *r)
{
	g_autofree char *warning = flight_shortfall(r);

	if (!r->flight)
		return json_null();
	return json_pack("{sI sI ss?}", "asked_ns", (json_int_t)r->flight,
			 "covered_ns", (json_int_t)(r->covered ?: r->elapsed),
			 "warning", warning);
}

/* Null for a recorder that cannot be seen from this pid namespace. */
static json_t *suspended_as_json(const struct recording_status *r)
{
	g_autofree char *suspension = suspension_of((pid_t)r->pid);

	return r->pid ? json_boolean(suspension) : json_null();
}

static json_t *recording_as_json(const struct recording_status *r)
{
	struct omissions omissions = note_omissions(r->note);

	return json_pack("{sI so ss sI sI sI sI sI sI sI so sI so so so so}",
			 "id", (json_int_t)r->id, "name",
			 *r->name ? json_text(r->name) : json_null(), "state",
			 state_name(r->state), "pid", (json_int_t)r->pid, "uid",
			 (json_int_t)r->uid, "ring_size",
			 (json_int_t)r->ring_size, "duration_ns",
			 (json_int_t)r->elapsed, "events",
			 (json_int_t)r->delivered, "events_per_second",
			 (json_int_t)per_second(r->delivered, r->elapsed),
			 "lost", (json_int_t)r->lost, "enabled",
			 json_texts(r->events), "generic_events",
			 (json_int_t)r->generic_events, "busy_modules",
			 json_texts(r->modules), "flight", flight_as_json(r),
			 "suspended", suspended_as_json(r), "omissions",
			 omissions_to_json(&omissions));
}

static json_t *ended_as_json(const struct recording_status *r)
{
	struct omissions omissions = note_omissions(r->note);
	g_autofree char *file = note_find(r->note, NOTE_FILE);
	g_autofree char *error = note_find(r->note, NOTE_ERROR);

	return json_pack("{sI so sI sI sI sI sb so so so}", "id",
			 (json_int_t)r->id, "name",
			 *r->name ? json_text(r->name) : json_null(), "uid",
			 (json_int_t)r->uid, "ended_ns", (json_int_t)r->ended,
			 "duration_ns", (json_int_t)r->elapsed, "lost",
			 (json_int_t)r->lost, "killed", !error, "error",
			 error ? json_text(error) : json_null(), "file",
			 file ? json_text(file) : json_null(), "omissions",
			 omissions_to_json(&omissions));
}

static json_t *
list_as_json(const GArray *all,
	     json_t *(*convert)(const struct recording_status *r))
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < all->len; i++)
		json_array_append_new(
			list, convert(&g_array_index(
				      all, struct recording_status, i)));
	return list;
}

static void show_json(const char *version, const GArray *all,
		      const GArray *ended)
{
	g_autoptr(json_t)
		status = json_pack("{s{so} so so}", "module", "version",
				   json_text(version), "recordings",
				   list_as_json(all, recording_as_json),
				   "ended", list_as_json(ended, ended_as_json));

	print_json(status);
}

static void show_omissions(const struct recording_status *r)
{
	struct omissions omissions = note_omissions(r->note);
	g_autofree char *shortfall = flight_shortfall(r);

	/* The note is up to a second old. */
	if (shortfall)
		omit(&omissions, OMIT_HISTORY, FOR_GOOD, "%s", shortfall);
	for_each_omission(cause, &omissions) {
		g_autofree char *message = printable(omissions.messages[cause]);

		printf("%4s warning: %s\n", "", message);
	}
}

static void show_ended(const GArray *ended)
{
	for (unsigned int i = 0; i < ended->len; i++) {
		const struct recording_status *r =
			&g_array_index(ended, struct recording_status, i);
		g_autofree char *fate = note_fate(r);
		g_autofree char *line = printable(fate);

		printf("\nwarning: %s\n'ringside stop %u' forgets it.\n", line,
		       r->id);
	}
}

static void show_text(const char *version, const GArray *running,
		      const GArray *ended)
{
	const struct recording_status *all = (void *)running->data;
	size_t count = running->len;

	printf("Module %s is loaded%s\n", version,
	       count ? "." : ", with no recording.");
	if (count)
		printf("\n%4s %8s %-9s %9s %5s %9s %9s %9s  %s\n", "ID", "PID",
		       "STATE", "TIME", "RING", "EVENTS", "EVENTS/S", "LOST",
		       "NAME");

	for (const struct recording_status *r = all; count--; r++) {
		g_autofree char *name = printable(r->name);
		g_autofree char *joined = g_strjoinv(" ", r->modules);
		g_autofree char *modules = printable(joined);
		g_autofree char *suspension = suspension_of((pid_t)r->pid);
		g_autofree char *why = printable(suspension ?: "");

		printf("%4u %8u %-9s %9s %5s %9s %9s %9" PRIu64 "  %s\n", r->id,
		       r->pid, state_name(r->state),
		       format_time(r->elapsed).text,
		       format_size_option(r->ring_size).text,
		       format_count(r->delivered).text,
		       format_count(per_second(r->delivered, r->elapsed)).text,
		       r->lost, name);
		if (suspension)
			printf("%4s its recorder is %s\n", "", why);
		show_omissions(r);
		if (r->flight)
			printf("%4s a flight recorder of %s; its events are estimated\n",
			       "", format_time(r->flight).text);
		if (*r->modules)
			printf("%4s keeps these modules busy: %s\n", "",
			       modules);
	}
	show_ended(ended);
}

static int run(const struct verb *verb, int argc, char **argv)
{
	g_autoptr(GArray) all = NULL, ended = NULL;
	struct control *control;
	GError *error = NULL;
	bool json = false;
	int status = parse_plain_options(verb, argc, argv, &json, NULL);

	if (status >= 0)
		return status;

	control = control_open(&error);
	if (!control)
		return report(error);

	all = control_status(control, &error);
	/* A module of another version may not know the request. */
	if (all)
		ended = control_is_compatible(control) ?
				control_ended(control, &error) :
				g_array_new(FALSE, FALSE,
					    sizeof(struct recording_status));
	if (ended)
		(json ? show_json : show_text)(control_version(control), all,
					       ended);
	control_close(control);
	return ended ? EXIT_SUCCESS : report(error);
}

const struct verb status_verb = {
	.name = "status",
	.summary = "show the module and its recordings",
	.help = "usage: ringside status [--json]\n\n"
		"Shows each recording's events so far, average rate, losses and omissions, and\n"
		"the recordings that have failed or were killed.\n",
	.run = run,
};
