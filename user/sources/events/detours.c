// SPDX-License-Identifier: GPL-2.0-only

#include "capture/syscalls.h"
#include "sources/events/bundle.h"
#include "sources/events/detours.h"
#include "uapi/netlink.h"
#include "wire/softirqs.h"
#include "wire/vocabulary.h"

/* libseccomp searches its whole table each time. */
static const char *call_name(unsigned int number, bool is_32_bit)
{
	static const char *known[2][RINGSIDE_SYSCALL_MAX + 1];
	const char **name =
		&known[is_32_bit][MIN(number, RINGSIDE_SYSCALL_MAX)];

	if (!*name)
		*name = syscall_name((int)number, is_32_bit) ?:
				"unknown system call";
	return *name;
}

static void write_name(struct smb_writer *writer,
		       const struct ringside_detour *record)
{
	const struct ringside_detour_irq *irq = (const void *)record;
	char name[sizeof(irq->name) + 1] = "";

	if (record->event.header.type == RINGSIDE_REC_DETOUR_IRQ)
		generic_text(writer, ARG_NAME,
			     memcpy(name, irq->name, sizeof(irq->name)));
	else if (record->kind == RINGSIDE_DETOUR_SOFTIRQ)
		generic_text(writer, ARG_NAME, softirq_name(record->number));
	else if (record->kind <= RINGSIDE_DETOUR_CALL_32)
		generic_text(writer, ARG_NAME,
			     call_name(record->number,
				       record->kind ==
					       RINGSIDE_DETOUR_CALL_32));
}

void detour_write(struct smb_writer *writer, uint64_t time,
		  const struct ringside_detour *record)
{
	static const char *const events[RINGSIDE_NR_DETOURS] = {
		[RINGSIDE_DETOUR_CALL] = GENERIC_IN_CALL,
		[RINGSIDE_DETOUR_CALL_32] = GENERIC_IN_CALL,
		[RINGSIDE_DETOUR_FAULT] = GENERIC_IN_FAULT,
		[RINGSIDE_DETOUR_RECLAIM] = GENERIC_IN_RECLAIM,
		[RINGSIDE_DETOUR_SWAP] = GENERIC_IN_SWAP,
		[RINGSIDE_DETOUR_SOFTIRQ] = GENERIC_IN_SOFTIRQ,
		[RINGSIDE_DETOUR_IRQ] = GENERIC_IN_IRQ,
		[RINGSIDE_DETOUR_STEAL] = GENERIC_IN_HYPERVISOR,
	};

	if (record->kind >= G_N_ELEMENTS(events))
		return;

	generic_open(writer, time, record->event.tid, events[record->kind]);
	write_name(writer, record);
	generic_number(writer, ARG_US, record->us);
	event_close(writer);
}

static void write_path(struct smb_writer *writer, const char *key,
		       struct cgroups *cgroups, uint64_t id)
{
	if (id)
		generic_text(writer, key, cgroups_path(cgroups, id));
}

void restraint_write(struct smb_writer *writer, struct cgroups *cgroups,
		     const struct merged_record *record)
{
	const struct ringside_memory_limit *limit = record->data;
	const struct ringside_freeze *freeze = record->data;
	const struct ringside_oom_kill *kill = record->data;

	switch (record->type) {
	case RINGSIDE_REC_MEMORY_LIMIT:
		generic_open(writer, record->time, record->tid,
			     GENERIC_MEMORY_LIMIT);
		write_path(writer, ARG_CGROUP, cgroups, limit->cgroup);
		break;
	case RINGSIDE_REC_OOM_KILL:
		generic_open(writer, record->time, record->tid,
			     GENERIC_OOM_KILL);
		generic_number(writer, "pid", kill->victim);
		write_path(writer, ARG_CGROUP, cgroups, kill->cgroup);
		generic_number(writer, ARG_LIMIT, (int64_t)kill->limit);
		generic_number(writer, ARG_RESIDENT, (int64_t)kill->resident);
		break;
	default:
		/* As the generic lane would have the kernel's own event. */
		generic_open(writer, record->time, record->tid,
			     "cgroup_freeze");
		write_path(writer, ARG_PATH, cgroups, freeze->cgroup);
		break;
	}
	event_close(writer);
}
