// SPDX-License-Identifier: GPL-2.0-only
/* Recordings that are killed at random moments. */

#include "trials.h"

#define KILLERS 2

enum stage {
	BORN,
	CONFIGURING,
	ADDING,
	STARTING,
	DUMPING,
	READING,
	STOPPING,
	CLOSING,
	NR_STAGES
};

static const char *const stage_names[] = {
	"born",	   "configuring", "adding",   "starting",
	"dumping", "reading",	  "stopping", "closing",
};

struct victim {
	enum stage fatal;
	volatile enum stage stage;
	int told[2]; /* a pipe, which it closes at that stage */
};

struct toll {
	int wanted;
	int started;
	unsigned int at[NR_STAGES];
};

static void reach(struct victim *victim, enum stage stage)
{
	victim->stage = stage;
	if (stage == victim->fatal)
		close(victim->told[1]);
}

static void live(void *victim)
{
	struct recording r = {};

	reach(victim, CONFIGURING);
	recording_open(&r);
	recording_want_anything(&r);
	recording_configure(&r);

	reach(victim, ADDING);
	if (g_strv_contains((void *)r.config.events, "ringside/mappings"))
		recording_add_extras(&r);

	reach(victim, STARTING);
	recording_start(&r);

	reach(victim, DUMPING);
	if (one_in(4))
		insist(recording_dump(&r, &error));

	reach(victim, READING);
	recording_follow(&r);

	reach(victim, STOPPING);
	recording_stop(&r);

	reach(victim, CLOSING);
	recording_close(&r);
	pause();
}

static void kill_many(void *data)
{
	struct victim *victim = shared_memory(sizeof(*victim));
	struct toll *toll = data;

	while (g_atomic_int_get(&toll->started) < toll->wanted) {
		pid_t child;

		victim->stage = BORN;
		victim->fatal = CONFIGURING + below(NR_STAGES - CONFIGURING);
		must(pipe(victim->told));
		child = spawn(live, victim);
		close(victim->told[1]);
		must(read(victim->told[0], &(char){ 0 }, 1));
		close(victim->told[0]);

		g_usleep(below(1 << below(16)));
		slay(child);
		g_atomic_int_inc(&toll->at[victim->stage]);
		if (victim->stage >= STARTING)
			g_atomic_int_inc(&toll->started);
	}
}

/* With nothing beside it, a recording is each probe's first user and its last. */
void try_lone_kills(unsigned int count)
{
	struct toll *toll = shared_memory(sizeof(*toll));
	pid_t killers[KILLERS];

	need_load();
	toll->wanted = count;
	for (int i = 0; i < KILLERS; i++)
		killers[i] = spawn(kill_many, toll);
	for (int i = 0; i < KILLERS; i++)
		join(killers[i]);

	for (int stage = CONFIGURING; stage < NR_STAGES; stage++)
		note("%u killed while %s", toll->at[stage], stage_names[stage]);
}

void try_kills(unsigned int count)
{
	pid_t witness = start_witness();

	try_lone_kills(count);
	finish(witness);
}

/* The real program: half while it sets up, and half once it runs. */
void try_recorders(unsigned int count)
{
	need_load();
	while (count--) {
		pid_t recorder = start_recorder("killed.pftrace");

		await(count_recordings(
			count % 2 ? RINGSIDE_RECORDING_STATE_RUNNING :
				    RINGSIDE_RECORDING_STATE_CONFIGURED));
		g_usleep(below(2 * G_USEC_PER_SEC));
		slay(recorder);
		await(!count_recordings(0));
	}
}
