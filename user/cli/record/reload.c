// SPDX-License-Identifier: GPL-2.0-only

#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/contact.h"
#include "cli/record/choice.h"
#include "cli/record/reload.h"
#include "cli/text.h"

/* What can be known while the old recording still runs. */
static bool check(const struct record_options *options, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	struct control *control = control_open(error);
	struct choice choice;
	bool ok;

	if (!control)
		return false;
	ok = choice_init(&choice, control, options, warnings, error);
	choice_clear(&choice);
	control_close(control);
	return ok;
}

static struct recorder_handle *start(const struct record_options *options,
				     struct tellers *tellers, GError **error)
{
	struct control *control = control_open(error);

	return control ? local_start(control, options, tellers, error) : NULL;
}

static void end(struct recorder_handle *recorder,
		const struct record_options *options)
{
	if (!options->snapshot_at_end)
		recorder->snapshot(recorder);
	recorder->end(recorder, END_PATIENTLY);
	while (!recorder->done)
		g_main_context_iteration(NULL, TRUE);
}

static void swap(struct record_options *a, struct record_options *b)
{
	struct record_options first = *a;

	*a = *b;
	*b = first;
}

static void restart(struct recorder_handle **recorder,
		    struct record_options *options,
		    struct record_options *other, struct tellers *tellers,
		    GError **error)
{
	g_autoptr(GError) second = NULL;

	(*recorder)->free(*recorder);
	swap(options, other);
	*recorder = start(options, tellers, error);
	if (*recorder)
		return;

	swap(options, other);
	*recorder = start(options, tellers, &second);
	if (second)
		say("%s", second->message);
}

static void answer(int client, const GError *error)
{
	g_autoptr(json_t) reply = json_pack("{sb}", "ok", !error);
	g_autofree char *line = NULL;

	if (error) {
		say("not reloaded: %s", error->message);
		json_put_text(reply, "error", error->message);
	} else {
		say("reloaded");
	}
	line = json_line(reply);
	contact_reply(client, line);
	close(client);
}

static gboolean on_beat(void *client)
{
	contact_beat(GPOINTER_TO_INT(client));
	return G_SOURCE_CONTINUE;
}

void reload(struct recorder_handle **recorder, struct record_options *options,
	    char **argv, struct tellers *tellers, int client,
	    const bool *is_ending)
{
	unsigned int beat =
		g_timeout_add(1000, on_beat, GINT_TO_POINTER(client));
	g_autoptr(GError) error = NULL;
	struct record_options new;

	sd_notify(0, "RELOADING=1");
	if (record_options_parse(&new, (int)g_strv_length(argv), argv,
				 &error) &&
	    (can_reload(options) ||
	     misuse(&error,
		    "that recorder has no --options-file, or has a command")) &&
	    (can_reload(&new) ||
	     misuse(&error, "the new options have no --flight")) &&
	    record_options_resolve(&new, &error) && check(&new, &error)) {
		new.interrupt_fd = options->interrupt_fd;
		end(*recorder, options);
		if (*is_ending)
			(void)fail_with(&error, EINTR,
					"it was stopped meanwhile");
		else
			restart(recorder, options, &new, tellers, &error);
	}

	g_source_remove(beat);
	record_options_clear(&new);
	if (*recorder && !(*recorder)->done)
		sd_notify(0, "READY=1");
	answer(client, error);
}
