// SPDX-License-Identifier: GPL-2.0-only

#include "sources/profiles/heaps.h"
#include "sources/profiles/late.h"
#include "sources/profiles/profiles.h"
#include "sources/profiles/samples.h"
#include "sources/profiles/waits.h"

struct profiles {
	struct profiles_config c;
	struct samples *samples;
	struct heaps *heaps;

	/* Of this file. */
	uint64_t start;
	struct stack_counts counts;
	GHashTable *unnamed;
};

struct profiles *profiles_new(const struct profiles_config *config)
{
	struct profiles *p = g_new0(struct profiles, 1);

	p->c = *config;
	p->unnamed = late_frames_new();
	p->samples = samples_new(config->samples_writer,
				 &config->profile->timebase, config->cpus);
	p->heaps = heaps_new(&(struct heaps_config){
		.writer = config->heaps_writer,
		.now = config->now,
		.period = config->profile->heap_period,
		.interval = config->profile->capture.heap_interval,
	});
	return p;
}

void profiles_free(struct profiles *p)
{
	samples_free(p->samples);
	heaps_free(p->heaps);
	g_hash_table_unref(p->unnamed);
	g_free(p);
}

void profiles_restate(struct profiles *p, bool new_file, uint64_t time)
{
	if (new_file) {
		p->start = time;
		p->counts = (struct stack_counts){};
		g_hash_table_remove_all(p->unnamed);
	}
	if (timebase_is_on(&p->c.profile->timebase))
		samples_restate(p->samples, new_file);
	if (profiles_heaps(p->c.profile))
		heaps_restate(p->heaps, new_file, time);
}

void profiles_follow(struct profiles *p, const struct merged_record *record)
{
	const struct profile_event *event = record->data;
	uint8_t type = event->sized.header.type;

	if (record->lost)
		samples_write_loss(p->samples, record);
	if (record->lost && record->kind == RINGSIDE_RING_SPACES)
		heaps_doubt(p->heaps);
	if (event->stack && type == RINGSIDE_REC_SPACE_GONE) {
		late_names_write(p->unnamed, p->c.samples_writer, event->stack,
				 record->time);
	} else if (event->stack) {
		if (type <= RINGSIDE_REC_SAMPLE_WAIT)
			late_frames_add(p->unnamed, event->stack);
		p->counts.total++;
		p->counts.cut += event->stack->end == STACK_CUT;
		p->counts.failed += event->stack->end == STACK_FAILED;
	}

	if (type == RINGSIDE_REC_SAMPLE_CPU)
		samples_write(p->samples, record);
	else if (type == RINGSIDE_REC_SAMPLE_WAIT)
		waits_write(p->c.tracks, p->c.tasks, record, p->start);
	else if (type && !heaps_follow(p->heaps, event, record->time))
		p->counts.unkept++;
}

void profiles_advance(struct profiles *p, uint64_t time)
{
	heaps_advance(p->heaps, time);
}

void profiles_end(struct profiles *p, uint64_t time,
		  struct stack_counts *counts)
{
	heaps_advance(p->heaps, time);
	heaps_dump(p->heaps, time);

	counts->total += p->counts.total;
	counts->cut += p->counts.cut;
	counts->failed += p->counts.failed;
	counts->unkept += p->counts.unkept;
}
