// SPDX-License-Identifier: GPL-2.0-only

#include <trace.pb.h>
#include <unistd.h>

#include "sources/counters/counters.h"
#include "sources/counters/machine.h"
#include "sources/counters/meters.h"

struct counters {
	const GArray *selection;
	struct smb_writer *machine_writer;
	struct smb_writer *process_writer;
	struct tasks *tasks;
	struct machine *machine;
	struct meters *network;
	struct meters *energy;
	bool restating; /* the next poll also writes processes that did not change */
};

struct counters *counters_new(const GArray *selection,
			      struct smb_writer *machine_writer,
			      struct smb_writer *process_writer,
			      struct tracks *tracks, struct tasks *tasks)
{
	struct counters *counters = g_new(struct counters, 1);

	*counters = (struct counters){
		.selection = selection,
		.machine_writer = machine_writer,
		.process_writer = process_writer,
		.tasks = tasks,
		.machine = machine_new("/proc", selection),
		.network = meters_new(tracks),
		.energy = meters_new(tracks),
	};
	return counters;
}

void counters_free(struct counters *counters)
{
	machine_free(counters->machine);
	meters_free(counters->network);
	meters_free(counters->energy);
	g_free(counters);
}

void counters_restate(struct counters *counters)
{
	machine_restate(counters->machine);
	counters->restating = true;
}

#define FIELD(name, value) \
	smb_write_varint(writer, ProcessStats_Process_##name##_tag, value)

/* Directly, since there can be thousands in each poll. */
static void write_memory(struct smb_writer *writer,
			 const struct ringside_memory *pages)
{
	uint64_t kib = getpagesize() / 1024;

	smb_message_begin(writer, ProcessStats_processes_tag);
	FIELD(pid, pages->tgid);
	FIELD(vm_size_kb, pages->size * kib);
	FIELD(vm_rss_kb, (pages->anon + pages->file + pages->shmem) * kib);
	FIELD(rss_anon_kb, pages->anon * kib);
	FIELD(rss_file_kb, pages->file * kib);
	FIELD(rss_shmem_kb, pages->shmem * kib);
	FIELD(vm_swap_kb, pages->swap * kib);
	FIELD(vm_locked_kb, pages->locked * kib);
	FIELD(vm_hwm_kb, pages->peak * kib);
	FIELD(oom_score_adj, pages->oom_score_adj);
	smb_message_end(writer);
}

/* One that was born a moment ago waits for the next poll, and for its name. */
static void write_process(const void *payload, uint64_t unused, void *data)
{
	const struct ringside_memory *now = payload;
	struct counters *counters = data;
	struct task *task = tasks_find(counters->tasks, now->tgid);

	if (!task || task->gone ||
	    (!counters->restating && !memcmp(&task->memory, now, sizeof(*now))))
		return;

	task->memory = *now;
	write_memory(counters->process_writer, now);
}

static bool poll_processes(struct counters *counters, struct control *control,
			   uint64_t time, GError **error)
{
	bool ok;

	smb_packet_begin_at(counters->process_writer, time);
	smb_message_begin(counters->process_writer,
			  TracePacket_process_stats_tag);
	ok = control_dump(control, DUMP_MEMORY, write_process, counters, error);
	counters->restating &= !ok;
	smb_message_end(counters->process_writer);
	smb_packet_end(counters->process_writer);
	return ok;
}

bool counters_poll(struct counters *counters, struct control *control,
		   uint64_t time, GError **error)
{
	machine_poll(counters->machine, counters->machine_writer, time);
	if (selection_lane(counters->selection, "counters/network"))
		meters_poll_network(counters->network, "/proc/net/dev", time);
	if (selection_lane(counters->selection, "counters/energy"))
		meters_poll_energy(counters->energy, ENERGY_METERS, time);

	return !selection_lane(counters->selection,
			       "counters/process_memory") ||
	       poll_processes(counters, control, time, error);
}
