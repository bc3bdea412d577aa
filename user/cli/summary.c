// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "base/units.h"
#include "cli/summary.h"
#include "recorder/files/destination.h"

bool summary_is_ok(const struct summary *s, bool strict)
{
	return !s->error &&
	       !(strict && (s->tally.lost || omissions_any(&s->omissions)));
}

static char **warnings_of(const struct summary *s)
{
	g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
	g_autofree char *dropped = g_strdup_printf(
		"%" PRIu64
		" triggers got no snapshot, as they came too soon after another or too late",
		s->triggers_dropped);
	g_autofree char *removed = g_strdup_printf(
		"%" PRIu64 " older incidents were removed; see --keep",
		s->removed.incidents);
	const struct {
		bool applies;
		const char *text;
	} all[] = {
		{ s->full, "stopped at --max-size" },
		{ s->displaced && s->error,
		  "the trace is cut, so it has another name, and the earlier file stays" },
		{ s->displaced && !s->error,
		  "another file took the trace's name meanwhile, so it has another" },
		{ s->cut == CUT_PART,
		  "the output has only some of the events that are counted here" },
		{ s->triggers_dropped, dropped },
		{ s->removed.incidents, removed },
	};

	for_each_omission(cause, &s->omissions)
		g_strv_builder_add(lines, s->omissions.messages[cause]);
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
		if (all[i].applies)
			g_strv_builder_add(lines, all[i].text);
	return g_strv_builder_end(lines);
}

static void put_count(json_t *object, const char *key, uint64_t value)
{
	json_put_number(object, key, (json_int_t)value);
}

static void put_tally(json_t *object, struct tally tally)
{
	put_count(object, "events", tally.events);
	put_count(object, "lost", tally.lost);
}

static json_t *cpus_to_json(const struct summary *s)
{
	json_t *cpus = json_array();

	for (unsigned int index = 0; index < s->nr_cpus; index++) {
		json_t *cpu;

		if (!s->cpus[index].events && !s->cpus[index].lost)
			continue;
		cpu = json_object();
		put_count(cpu, "cpu", index);
		put_tally(cpu, s->cpus[index]);
		json_array_append_new(cpus, cpu);
	}
	return cpus;
}

json_t *omissions_to_json(const struct omissions *omissions)
{
	json_t *all = json_array();

	for_each_omission(cause, omissions)
		json_array_append_new(
			all, json_pack("{ss so}", "cause", omission_name(cause),
				       "message",
				       json_text(omissions->messages[cause])));
	return all;
}

json_t *summary_to_json(const struct summary *s, bool strict)
{
	g_auto(GStrv) warnings = warnings_of(s);
	json_t *json = json_object();

	json_put(json, "ok", json_boolean(summary_is_ok(s, strict)));
	json_put_text(json, "file", s->file);
	if (s->files)
		json_put(json, "files", json_texts(s->files));
	put_tally(json, s->tally);
	put_count(json, "bytes", s->totals.bytes);
	put_count(json, "duration_ns", s->duration);
	put_count(json, "ring_size", s->ring_size);
	put_count(json, "chunks", s->totals.chunks);
	put_count(json, "patches", s->totals.patches);
	put_count(json, "unresolved_inodes", s->unresolved_inodes);
	json_put(json, "warnings", json_texts(warnings));
	json_put(json, "omissions", omissions_to_json(&s->omissions));
	if (s->has_stacks) {
		put_count(json, "stacks", s->stacks.total);
		put_count(json, "stacks_cut", s->stacks.cut);
		put_count(json, "stacks_failed", s->stacks.failed);
	}
	json_put(json, "cpus", cpus_to_json(s));
	if (s->error)
		json_put_text(json, "error", s->error->message);
	if (s->flight) {
		put_count(json, "snapshots", s->snapshots);
		put_count(json, "snapshots_failed", s->snapshots_failed);
		put_count(json, "triggers_dropped", s->triggers_dropped);
	}
	return json;
}

static void print_loss(const struct summary *s)
{
	uint64_t lost = s->tally.lost;
	double share = (double)lost / (double)(lost + s->tally.events);
	uint64_t larger = MIN(s->ring_size * (share < 0.5 ? 4 : 16),
			      RINGSIDE_RING_SIZE_MAX);

	if (larger > s->ring_size)
		say("lost %" PRIu64
		    " events (%.1f%%), marked in the trace; try -b %s",
		    lost, share * 100, format_size_option(larger).text);
	else
		say("lost %" PRIu64
		    " events (%.1f%%), marked in the trace; try fewer with -e",
		    lost, share * 100);
}

static void print_files(const struct summary *s)
{
	bool many = s->files && g_strv_length(s->files) > 1;
	struct amount size = format_size(s->totals.bytes);
	struct amount time = format_time(s->duration);

	if (!s->flight && !s->totals.bytes)
		say("in %s, nothing was saved", time.text);
	else if (!s->flight)
		say("recorded %" PRIu64 " events in %s, %" PRIu64
		    " lost; wrote %s to %s%s",
		    s->tally.events, time.text, s->tally.lost, size.text,
		    many ? "pieces up to " : "", output_name(s->file));
	else if (s->snapshots)
		say("in %s, wrote snapshots: %" PRIu64 ", of %s together",
		    time.text, s->snapshots, size.text);
	else if (s->snapshots_failed)
		say("in %s, no snapshot could be written", time.text);
	else
		say("in %s, no snapshot was asked for, so nothing was written",
		    time.text);
}

static void print(const struct summary *s, char **warnings)
{
	if (s->error)
		say("%s", s->error->message);
	for (; *warnings; warnings++)
		say("warning: %s", *warnings);
	print_files(s);
	if (s->has_stacks)
		say("took %" PRIu64 " stacks; %" PRIu64
		    " are cut%s, and %" PRIu64 " failed to unwind",
		    s->stacks.total, s->stacks.cut,
		    s->stacks.cut ? " (see --stack-size)" : "",
		    s->stacks.failed);
	if (s->tally.lost && !s->error)
		print_loss(s);
	if (s->unresolved_inodes)
		say("found no path for %" PRIu64
		    " of the inodes that events name",
		    s->unresolved_inodes);
	if (s->totals.bytes)
		say("to see it, use ringside report or ringside view, or open it at https://ui.perfetto.dev");
}

void summary_print(const struct summary *s)
{
	g_auto(GStrv) warnings = warnings_of(s);

	print(s, warnings);
}

static uint64_t count_at(const json_t *json, const char *key)
{
	return json_integer_value(json_object_get(json, key));
}

static char **texts_at(const json_t *json, const char *key)
{
	g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
	const json_t *text;
	size_t i;

	json_array_foreach(json_object_get(json, key), i, text)
		g_strv_builder_add(texts, json_string_value(text) ?: "");
	return g_strv_builder_end(texts);
}

void summary_print_received(const json_t *json)
{
	g_auto(GStrv) warnings = texts_at(json, "warnings");
	g_auto(GStrv) files = texts_at(json, "files");
	GError error = { .message = (char *)json_text_at(json, "error") };

	print(
		&(struct summary){
			.error = *error.message ? &error : NULL,
			.file = (char *)json_text_at(json, "file"),
			.files = files,
			.totals.bytes = count_at(json, "bytes"),
			.tally.events = count_at(json, "events"),
			.tally.lost = count_at(json, "lost"),
			.duration = count_at(json, "duration_ns"),
			.ring_size = count_at(json, "ring_size"),
			.unresolved_inodes =
				count_at(json, "unresolved_inodes"),
			.has_stacks = json_object_get(json, "stacks"),
			.stacks.total = count_at(json, "stacks"),
			.stacks.cut = count_at(json, "stacks_cut"),
			.stacks.failed = count_at(json, "stacks_failed"),
			.flight = json_object_get(json, "snapshots") != NULL,
			.snapshots = count_at(json, "snapshots"),
			.snapshots_failed = count_at(json, "snapshots_failed"),
		},
		warnings);
}

bool summary_received_ok(const json_t *json)
{
	return json_is_true(json_object_get(json, "ok"));
}
