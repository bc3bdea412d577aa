// SPDX-License-Identifier: GPL-2.0-only
/*
 * System calls, by number, with all their argument registers. These probes are too
 * hot to ask the ring to admit them. They need not: they call only its slow path,
 * which checks the depth itself.
 */

#include <linux/audit.h>
#include <linux/sched.h>
#include <asm/syscall.h>
#include <trace/events/syscalls.h>

#include "probe.h"

/* A record's arguments are unaligned, and are written as unsigned longs. */
static_assert(IS_ENABLED(CONFIG_64BIT) &&
	      IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS));

/* These number their calls differently, so the type has to say. */
static __always_inline bool is_32_bit(void)
{
	return !(syscall_get_arch(current) & __AUDIT_ARCH_64BIT);
}

static __always_inline void end_enter(struct rs_ring *ring,
				      struct ringside_sys_enter *record,
				      struct pt_regs *regs, long id)
{
	if (record) {
		record->tid = current->pid;
		record->id = id;
		/* In place: a local array is zeroed and guarded on each call. */
		syscall_get_arguments(current, regs, (void *)record->args);
	}
	rs_ring_leave(ring);
}

static noinline void enter_slowly(struct rs_ring *ring, struct pt_regs *regs, long id)
{
	u8 type = is_32_bit() ? RINGSIDE_REC_SYS_ENTER_32 : RINGSIDE_REC_SYS_ENTER;

	end_enter(ring, rs_ring_reserve_slow(ring, type, sizeof(struct ringside_sys_enter)),
		  regs, id);
}

static void probe_enter(void *data, struct pt_regs *regs, long id)
{
	struct ringside_sys_enter *record = NULL;
	struct rs_tracer *tr = data;
	struct rs_ring *ring;

	ring = rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	if (likely(!is_32_bit()))
		record = rs_ring_try(ring, RINGSIDE_REC_SYS_ENTER, sizeof(*record));
	if (likely(record))
		end_enter(ring, record, regs, id);
	else
		enter_slowly(ring, regs, id);
}

static __always_inline void end_exit(struct rs_ring *ring,
				     struct ringside_sys_exit *record,
				     struct pt_regs *regs, long ret)
{
	if (record) {
		record->tid = current->pid;
		record->id = syscall_get_nr(current, regs);
		record->ret = ret;
	}
	rs_ring_leave(ring);
}

static noinline void exit_slowly(struct rs_ring *ring, struct pt_regs *regs, long ret)
{
	u8 type = is_32_bit() ? RINGSIDE_REC_SYS_EXIT_32 : RINGSIDE_REC_SYS_EXIT;

	end_exit(ring, rs_ring_reserve_slow(ring, type, sizeof(struct ringside_sys_exit)),
		 regs, ret);
}

static void probe_exit(void *data, struct pt_regs *regs, long ret)
{
	struct ringside_sys_exit *record = NULL;
	struct rs_tracer *tr = data;
	struct rs_ring *ring;

	ring = rs_ring_enter(tr->rings, RINGSIDE_RING_HOT);
	if (likely(!is_32_bit()))
		record = rs_ring_try(ring, RINGSIDE_REC_SYS_EXIT, sizeof(*record));
	if (likely(record))
		end_exit(ring, record, regs, ret);
	else
		exit_slowly(ring, regs, ret);
}

static bool selected(struct rs_tracer *tr, long id)
{
	return rs_filter_passes_syscall(&tr->config.filter, id, is_32_bit());
}

static void filter_enter(void *data, struct pt_regs *regs, long id)
{
	if (selected(data, id))
		probe_enter(data, regs, id);
}

static void filter_exit(void *data, struct pt_regs *regs, long ret)
{
	if (selected(data, syscall_get_nr(current, regs)))
		probe_exit(data, regs, ret);
}

static void *choose_enter(const struct rs_config *config)
{
	return config->filter.active ? RS_CHECKED(sys_enter, filter_enter) : probe_enter;
}

static void *choose_exit(const struct rs_config *config)
{
	return config->filter.active ? RS_CHECKED(sys_exit, filter_exit) : probe_exit;
}

RS_DEFINE_SOURCES(sys_enter, { .tracepoint_name = "sys_enter", .choose = choose_enter });
RS_DEFINE_SOURCES(sys_exit, { .tracepoint_name = "sys_exit", .choose = choose_exit });
