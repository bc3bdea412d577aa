// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "base/units.h"
#include "cli/summary.h"

void summary_set(json_t *object, const char *key, uint64_t value)
{
	json_object_set_new(object, key, json_integer((json_int_t)value));
}

uint64_t summary_get(json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static void set_tally(json_t *object, struct tally tally)
{
	summary_set(object, "events", tally.events);
	summary_set(object, "lost", tally.lost);
}

void summary_warn(json_t *summary, const char *text)
{
	json_array_append_new(json_object_get(summary, "warnings"),
			      json_string(text));
}

static void set_warnings(json_t *summary, uint32_t unmatched)
{
	json_object_set_new(summary, "warnings", json_array());
	if (unmatched & RINGSIDE_FILTER_TASKS)
		summary_warn(
			summary,
			"the filter matched nothing: no task that it selects ran");
	else if (unmatched & RINGSIDE_FILTER_SYSCALLS)
		summary_warn(
			summary,
			"the filter matched nothing: none of those system calls was made");
}

void summary_set_stacks(json_t *summary, const struct stack_counts *counts)
{
	summary_set(summary, "stacks", counts->total);
	summary_set(summary, "stacks_cut", counts->cut);
	summary_set(summary, "stacks_failed", counts->failed);
}

static void set_profiles(json_t *summary, const struct sources_outcome *end)
{
	summary_set_stacks(summary, &end->stacks);
	if (end->unread_files) {
		g_autofree char *text = g_strdup_printf(
			"%" PRIu64
			" of the programs' files could not be read in time, so their frames have no names; is a file system stalled?",
			end->unread_files);

		summary_warn(summary, text);
	}
	if (end->silent_heaps)
		summary_warn(
			summary,
			"no program reported on its heap: static, 32-bit and set-user-ID ones cannot, nor those with their own malloc");
	if (end->stacks.unkept)
		summary_warn(
			summary,
			"the heaps have too many samples to follow, so some are left out; try a larger --heap-interval");
}

json_t *summary_new(const struct outcome *outcome)
{
	const struct rings *rings = sources_rings(outcome->sources);
	const struct sources_outcome *end = sources_outcome(outcome->sources);
	json_t *summary = json_object(), *cpus = json_array();
	struct tally total = rings_tally(rings);
	bool ok = !outcome->error && !(outcome->strict && total.lost);

	json_object_set_new(summary, "ok", json_boolean(ok));
	json_object_set_new(summary, "file", json_text(outcome->file));
	if (outcome->files)
		json_object_set_new(summary, "files",
				    json_texts(outcome->files));
	set_tally(summary, total);
	summary_set(summary, "bytes", outcome->totals.bytes);
	summary_set(summary, "duration_ns", outcome->duration);
	summary_set(summary, "ring_size", rings->layout.ring_size);
	summary_set(summary, "chunks", outcome->totals.chunks);
	summary_set(summary, "patches", outcome->totals.patches);
	summary_set(summary, "unresolved_inodes", end->unresolved_inodes);
	set_warnings(summary, end->capture.unmatched);
	if (end->has_stacks)
		set_profiles(summary, end);

	for (unsigned int index = 0; index < rings->cpus; index++) {
		struct tally tally = rings_tally_cpu(rings, index, ALL_KINDS);
		json_t *cpu;

		if (!tally.events && !tally.lost)
			continue;
		cpu = json_object();
		summary_set(cpu, "cpu", index);
		set_tally(cpu, tally);
		json_array_append_new(cpus, cpu);
	}
	json_object_set_new(summary, "cpus", cpus);

	if (outcome->error)
		json_object_set_new(summary, "error",
				    json_text(outcome->error->message));
	return summary;
}

static void print_loss(json_t *summary)
{
	uint64_t lost = summary_get(summary, "lost");
	uint64_t ring_size = summary_get(summary, "ring_size");
	double share =
		(double)lost / (double)(lost + summary_get(summary, "events"));
	uint64_t larger =
		MIN(ring_size * (share < 0.5 ? 4 : 16), RINGSIDE_RING_SIZE_MAX);

	if (larger > ring_size)
		say("lost %" PRIu64
		    " events (%.1f%%), marked in the trace; try -b %s",
		    lost, share * 100, format_size_option(larger).text);
	else
		say("lost %" PRIu64
		    " events (%.1f%%), marked in the trace; try fewer with -e",
		    lost, share * 100);
}

static void print_files(json_t *summary)
{
	const char *file = json_string_value(json_object_get(summary, "file"));
	size_t count = json_array_size(json_object_get(summary, "files"));
	struct amount size = format_size(summary_get(summary, "bytes"));
	struct amount time = format_time(summary_get(summary, "duration_ns"));

	if (!json_object_get(summary, "snapshots"))
		say("recorded %" PRIu64 " events in %s, %" PRIu64
		    " lost; wrote %s to %s%s",
		    summary_get(summary, "events"), time.text,
		    summary_get(summary, "lost"), size.text,
		    count > 1 ? "pieces up to " : "", output_name(file));
	else if (summary_get(summary, "snapshots"))
		say("in %s, wrote snapshots: %" PRIu64 ", of %s together",
		    time.text, summary_get(summary, "snapshots"), size.text);
	else
		say("in %s, no snapshot was asked for, so nothing was written",
		    time.text);
}

static void print_stacks(json_t *summary)
{
	uint64_t cut = summary_get(summary, "stacks_cut");

	say("took %" PRIu64 " stacks; %" PRIu64 " are cut%s, and %" PRIu64
	    " failed to unwind",
	    summary_get(summary, "stacks"), cut,
	    cut ? " (see --stack-size)" : "",
	    summary_get(summary, "stacks_failed"));
}

void summary_print(json_t *summary)
{
	json_t *error = json_object_get(summary, "error"), *warning;
	size_t i;

	if (error)
		say("%s", json_string_value(error));
	json_array_foreach(json_object_get(summary, "warnings"), i, warning)
		say("warning: %s", json_string_value(warning));
	print_files(summary);
	if (json_object_get(summary, "stacks"))
		print_stacks(summary);
	if (summary_get(summary, "lost"))
		print_loss(summary);
	if (summary_get(summary, "unresolved_inodes"))
		say("found no path for %" PRIu64
		    " of the inodes that events name",
		    summary_get(summary, "unresolved_inodes"));
	if (summary_get(summary, "bytes"))
		say("to see it, use ringside report or ringside view, or open it at https://ui.perfetto.dev");
}

bool summary_ok(json_t *summary)
{
	return json_is_true(json_object_get(summary, "ok"));
}
