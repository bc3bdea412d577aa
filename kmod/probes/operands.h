/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies what a system call's arguments lead to, as its plan says. */
#ifndef _RINGSIDE_PROBES_OPERANDS_H
#define _RINGSIDE_PROBES_OPERANDS_H

#include <linux/threads.h>

#include "probes/objects.h"
#include "uapi/calls.h"

/**
 * struct rs_draft - a call of the running task's, before its record's size is known
 * @id: as in uapi/calls.h
 * @args: and then its result
 * @size: of the items so far
 * @object: room to describe a file in
 * @items: as in a record
 *
 * It is private memory, so it may hold what was peeked at and is yet to be borne out.
 */
struct rs_draft {
	u16 id;
	unsigned long args[RINGSIDE_SYSCALL_ARGS + 1];
	size_t size;
	struct rs_object object;
	u8 items[RS_RECORD_MAX - sizeof(struct ringside_call_enter)];
} ____cacheline_aligned;

/**
 * struct rs_operands - the tables of ringside/calls
 * @plans: by id. They do not change once the probes are attached.
 * @unread: by tid, whether the entry of its call lacked something
 * @drafts: by CPU. Calls begin and end only in a task's context, so none nests in another.
 */
struct rs_operands {
	struct ringside_call_plan plans[RINGSIDE_NR_CALL_IDS];
	DECLARE_BITMAP(unread, PID_MAX_LIMIT);
	struct rs_draft drafts[];
};

/* Replaces the draft's items. Returns false if some of the task's memory was absent. */
bool rs_operands_copy(struct rs_draft *draft, const struct ringside_call_plan *plan, bool at_exit);

#endif
