// SPDX-License-Identifier: GPL-2.0-only
/* The tables of tracks and counters. Where importers have a counter, it gets their name and unit. */

#include "analysis/query/table.h"

#define NOT_IDLE UINT32_MAX

/* clang-format off */
static const char *const spellings[][2] = {
	{ "vm_size_kb", "mem.virt" }, { "vm_rss_kb", "mem.rss" },
	{ "rss_anon_kb", "mem.rss.anon" }, { "rss_file_kb", "mem.rss.file" },
	{ "rss_shmem_kb", "mem.rss.shmem" }, { "vm_swap_kb", "mem.swap" },
	{ "vm_locked_kb", "mem.locked" }, { "vm_hwm_kb", "mem.rss.watermark" },
	{ "active_anon", "Active(anon)" }, { "inactive_anon", "Inactive(anon)" },
	{ "active_file", "Active(file)" }, { "inactive_file", "Inactive(file)" },
	{ "slab_reclaimable", "SReclaimable" }, { "slab_unreclaimable", "SUnreclaim" },
	{ "commited_as", "Committed_AS" },
};
/* clang-format on */

static bool is_counter(const struct track *track)
{
	return track->key.form == FORM_COUNTER || track->key.form == FORM_RATE;
}

static bool is_in_kib(const struct model *model, const struct track *track)
{
	return !strcmp(model_text(model, track->unit), "kB");
}

/* mem_free is MemFree. */
static const char *memory_name(struct source *s, const char *name)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
		if (!strcmp(name, spellings[i][0]))
			return spellings[i][1];
	for (const char *pos = name; *pos; pos++)
		if (*pos != '_')
			g_string_append_c(text, pos == name || pos[-1] == '_' ?
							g_ascii_toupper(*pos) :
							*pos);
	return source_format(s, "%s", text->str);
}

static const char *name_of(struct source *s, const struct track *track)
{
	const char *name = model_text(s->model, track->key.name);
	const char *group = model_text(s->model, track->key.group);

	if (track->key.kind == KIND(cpu_freq_data))
		return "cpufreq";
	if (track->key.kind == KIND(cpu_state_data))
		return "cpuidle";
	if (is_in_kib(s->model, track))
		return memory_name(s, name);
	if (track->key.form == FORM_RATE || track->key.kind == KIND(clock_data))
		return source_format(s, "%s: %s", group, name);
	return !is_counter(track) && !strcmp(name, "slices") ? NULL : name;
}

static uint32_t count_tracks(struct source *s)
{
	return s->model->tracks->len;
}

static const struct track *track_at(const struct cursor *c)
{
	return c->part ? c->model->tracks->pdata[c->part] : NULL;
}

static enum row_search find_track(struct cursor *c)
{
	const struct track *track = track_at(c);

	return only_row(c,
			track && track_has_rows(track) &&
				(is_counter(track) || track_has_slices(track)));
}

static void fill_track(struct cursor *c)
{
	const struct track *track = track_at(c);
	const struct track_key *key = &track->key;

	FILL(c, ID(c, track->id), text_cell(name_of(c->source, track)),
	     NAME(c, key->group), NUMBER(is_counter(track)),
	     is_in_kib(c->model, track) ? text_cell("bytes") :
					  NAME(c, track->unit),
	     NUMBER_IF(key->cpu >= 0, key->cpu),
	     ID_IF(key->thread, c, key->thread->id),
	     ID_IF(key->process, c, key->process->id), MACHINE(c));
}

static const struct strip *values_of(const struct cursor *c)
{
	const struct track *track = track_at(c);

	return track && is_counter(track) ? track->strips : NULL;
}

static enum row_search find_value(struct cursor *c)
{
	return c->walk.span.data ? ROW_FOUND : ROW_SKIPPED;
}

static void fill_value(struct cursor *c)
{
	const struct track *track = track_at(c);
	double value = *model_values(c->model, c->walk.span.data);

	if (track->key.kind == KIND(cpu_state_data))
		value = value ? value - 1 : NOT_IDLE;
	else if (is_in_kib(c->model, track))
		value *= 1024;
	FILL(c, NUMBER(cursor_id(c)), NUMBER(c->walk.span.start),
	     ID(c, track->id), REAL(value));
}

/* clang-format off */
const struct table counter_tables[] = {
	{ "_track", "id, name, parent_name, is_counter, unit, cpu, utid, upid, machine_id",
	  "id", count_tracks, NULL, find_track, .fill = fill_track },
	{ "counter", "id, ts, track_id, value",
	  "track_id", count_tracks, values_of, find_value, .fill = fill_value },
	{}
};
/* clang-format on */
