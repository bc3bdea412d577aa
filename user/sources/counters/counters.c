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

static void forget_memory(struct task *task, void *unused)
{
	task->memory = (struct ringside_memory){};
}

void counters_restate(struct counters *counters)
{
	machine_restate(counters->machine);
	tasks_for_each(counters->tasks, forget_memory, NULL);
}

/* One that was born a moment ago waits for the next poll, and for its name. */
static void write_process(const void *payload, void *data)
{
	const struct ringside_memory *now = payload;
	struct counters *counters = data;
	struct task *task = tasks_find(counters->tasks, now->tgid);
	uint64_t kib = getpagesize() / 1024;

	if (!task || task->gone || !memcmp(&task->memory, now, sizeof(*now)))
		return;

	task->memory = *now;
	smb_write_message(
		counters->process_writer, ProcessStats_processes_tag,
		ProcessStats_Process_fields,
		&(ProcessStats_Process){
			SET(pid, (int32_t)now->tgid),
			SET(vm_size_kb, now->size * kib),
			SET(vm_rss_kb,
			    (now->anon + now->file + now->shmem) * kib),
			SET(rss_anon_kb, now->anon * kib),
			SET(rss_file_kb, now->file * kib),
			SET(rss_shmem_kb, now->shmem * kib),
			SET(vm_swap_kb, now->swap * kib),
			SET(vm_locked_kb, now->locked * kib),
			SET(vm_hwm_kb, now->peak * kib),
			SET(oom_score_adj, now->oom_score_adj) });
}

static bool poll_processes(struct counters *counters, struct control *control,
			   uint64_t time, GError **error)
{
	bool ok;

	smb_packet_begin_at(counters->process_writer, time);
	smb_message_begin(counters->process_writer,
			  TracePacket_process_stats_tag);
	ok = control_memory(control, write_process, counters, error);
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
