// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "base/units.h"
#include "cli/recordings.h"
#include "cli/text.h"
#include "cli/verbs.h"
#include "cli/watch.h"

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
	return json_pack("{sI so ss sI sI sI sI sI sI sI so sI so so so}", "id",
			 (json_int_t)r->id, "name",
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
			 "suspended", suspended_as_json(r));
}

static void show_json(const char *version, const struct recording_status *all,
		      size_t count)
{
	json_t *recordings = json_array();
	g_autoptr(json_t) status = json_pack("{s{so} so}", "module", "version",
					     json_text(version), "recordings",
					     recordings);

	for (size_t i = 0; i < count; i++)
		json_array_append_new(recordings, recording_as_json(&all[i]));
	print_json(status);
}

static void show_text(const char *version, const struct recording_status *all,
		      size_t count)
{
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
		g_autofree char *shortfall = flight_shortfall(r);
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
		if (shortfall)
			printf("%4s warning: %s\n", "", shortfall);
		else if (r->flight)
			printf("%4s a flight recorder of %s\n", "",
			       format_time(r->flight).text);
		if (*r->modules)
			printf("%4s keeps these modules busy: %s\n", "",
			       modules);
	}
}

static int run(const struct verb *verb, int argc, char **argv)
{
	g_autoptr(GArray) all = NULL;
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
	if (all)
		(json ? show_json : show_text)(control_version(control),
					       (void *)all->data, all->len);
	control_close(control);
	return all ? EXIT_SUCCESS : report(error);
}

const struct verb status_verb = {
	.name = "status",
	.summary = "show the module and its recordings",
	.help = "usage: ringside status [--json]\n\n"
		"Shows each recording's events so far, average rate and losses.\n",
	.run = run,
};
