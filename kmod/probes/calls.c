// SPDX-License-Identifier: GPL-2.0-only
/*
 * System calls, with what their arguments lead to. A probe may not fault a page in, and a
 * path that a program has not touched yet is in no page. So what an entry cannot read is
 * read again as the call ends, by when the kernel has read it itself.
 */

#include <linux/nospec.h>
#include <linux/seccomp.h>
#include <asm/syscall.h>
#include <trace/events/syscalls.h>

#include "compat/calls.h"
#include "compat/user_stack.h"
#include "probes/operands.h"

static __always_inline const struct ringside_call_plan *plan_of(struct rs_tracer *tr, u16 id)
{
	return &tr->operands->plans[array_index_nospec(id, RINGSIDE_NR_CALL_IDS)];
}

/* Negative if the number is none that a call can have. */
static __always_inline int id_of(struct rs_tracer *tr, unsigned long nr)
{
	u16 table = rs_call_is_32_bit(current) ? RINGSIDE_CALL_32 : 0;

	if (unlikely(nr >= RINGSIDE_FIRST_SUBCALL))
		return -1;
	if (unlikely(plan_of(tr, nr | table)->is_multiplexer))
		nr = RINGSIDE_FIRST_SUBCALL + rs_call_argument(current, 0);
	return nr < RINGSIDE_CALL_32 ? nr | table : -1;
}

static noinline void read_32_bit_arguments(struct rs_draft *draft)
{
	u32 block[RINGSIDE_SYSCALL_ARGS] = {};
	int i;

	for (i = 0; i < RINGSIDE_SYSCALL_ARGS; i++)
		draft->args[i] = (u32)draft->args[i];
	if ((draft->id & ~RINGSIDE_CALL_32) < RINGSIDE_FIRST_SUBCALL)
		return;

	/* A call may have fewer, and the rest may then be past the end of a mapping. */
	rs_copy_from_user(block, (void __user *)draft->args[1], sizeof(block));
	for (i = 0; i < RINGSIDE_SYSCALL_ARGS; i++)
		draft->args[i] = block[i];
}

static __always_inline struct rs_draft *begin_draft(struct rs_tracer *tr, u16 id)
{
	struct rs_draft *draft = &tr->operands->drafts[smp_processor_id()];

	draft->id = id;
	syscall_get_arguments(current, task_pt_regs(current), draft->args);
	if (unlikely(id & RINGSIDE_CALL_32))
		read_32_bit_arguments(draft);
	return draft;
}

/* Returns false if something could not be read. */
static bool write_entry(struct rs_tracer *tr, struct rs_ring *ring, u8 type, u16 id)
{
	struct rs_draft *draft = begin_draft(tr, id);
	bool is_whole = rs_operands_copy(draft, plan_of(tr, id), false);
	struct ringside_call_enter *record;

	record = rs_ring_reserve_sized(ring, type, sizeof(*record) + draft->size);
	if (record) {
		record->id = id;
		__builtin_memcpy(record->args, draft->args, sizeof(record->args));
		if (draft->size)
			memcpy(record->items, draft->items, draft->size);
	}
	return is_whole;
}

static __always_inline bool take_unread(struct rs_tracer *tr)
{
	return unlikely(test_bit(current->pid, tr->operands->unread)) &&
	       test_and_clear_bit(current->pid, tr->operands->unread);
}

RS_DEFINE_PROBE(probe_enter, CALLS, TP_PROTO(struct pt_regs *regs, long nr), TP_ARGS(regs, nr))
{
	struct rs_filter *filter = &tr->config.filter;
	int id = id_of(tr, nr);

	if (id < 0 || rs_is_reader(tr, current))
		return;
	if (filter->active &&
	    !rs_filter_passes_syscall(filter, id & ~RINGSIDE_CALL_32, id & RINGSIDE_CALL_32))
		return;
	if (unlikely(!write_entry(tr, ring, RINGSIDE_REC_CALL_ENTER, id)))
		set_bit(current->pid, tr->operands->unread);
}

static void write_exit(struct rs_tracer *tr, struct rs_ring *ring, u16 id, long result)
{
	const struct ringside_call_plan *plan = plan_of(tr, id);
	struct ringside_call_exit *record;
	struct rs_draft *draft = NULL;

	if (plan->has_exit && !IS_ERR_VALUE(result)) {
		draft = begin_draft(tr, id);
		draft->args[RINGSIDE_RESULT] = result;
		rs_operands_copy(draft, plan, true);
	}

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_CALL_EXIT,
				       sizeof(*record) + (draft ? draft->size : 0));
	if (record) {
		record->id = id;
		record->result = result;
		if (draft)
			memcpy(record->items, draft->items, draft->size);
	}
}

RS_DEFINE_PROBE(probe_exit, CALLS, TP_PROTO(struct pt_regs *regs, long result),
		TP_ARGS(regs, result))
{
	const struct rs_filter *filter = &tr->config.filter;
	int id = id_of(tr, syscall_get_nr(current, regs));

	if (id < 0 || rs_is_reader(tr, current))
		return;
	if (filter->active &&
	    !rs_filter_selects_exit(filter, id & ~RINGSIDE_CALL_32, id & RINGSIDE_CALL_32))
		return;
	if (take_unread(tr) || (IS_ERR_VALUE(result) && seccomp_mode(&current->seccomp) &&
				rs_filter_selects(filter, current, smp_processor_id())))
		write_entry(tr, ring, RINGSIDE_REC_CALL_AGAIN, id);
	write_exit(tr, ring, id, result);
}

RS_DEFINE_SOURCES(calls, RS_TRACEPOINT(sys_exit, probe_exit),
		  RS_TRACEPOINT(sys_enter, probe_enter));

/* An exec that succeeds ends in other memory. Here it has read its strings, and still has them. */
static bool on_exec(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	int id;

	if (!tr->operands || !take_unread(tr))
		return false;
	id = id_of(tr, syscall_get_nr(current, task_pt_regs(current)));
	if (id >= 0)
		write_entry(tr, ring, RINGSIDE_REC_CALL_AGAIN, id);
	return false;
}

static const struct rs_hook hooks[] = {
	{ "security_bprm_check", RINGSIDE_RING_CALLS, on_exec },
	{}
};

RS_DEFINE_SOURCES(exec_arguments, { .hooks = hooks });
