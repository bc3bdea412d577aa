// SPDX-License-Identifier: GPL-2.0-only
/*
 * fsync on any file system. The VFS has no tracepoint for it, and the compiler
 * inlines one of these functions into another as it pleases, so each is hooked.
 * Where they do nest, the reader keeps the outermost.
 */

#include <linux/file.h>
#include <asm/syscall.h>

#include "probes/paths.h"
#include "probes/spans.h"

static bool begin(struct rs_tracer *tr, struct rs_ring *ring, struct file *file, bool datasync)
{
	if (rs_skips_current(tr))
		return false;

	rs_file_write(tr, ring, RINGSIDE_REC_FSYNC_BEGIN, file_user_path(file)->dentry,
		      file_inode(file), datasync ? RINGSIDE_FILE_DATASYNC : 0);
	if (tr->spans && !rs_is_reader(tr, current))
		rs_spans_begin_fsync(tr);
	return true;
}

/*
 * Another thread can close the descriptor, so this takes a reference. That is safe
 * only here: a system call has just begun, so no lock is held.
 */
static bool begin_syscall(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs,
			  bool datasync)
{
	unsigned long args[RINGSIDE_SYSCALL_ARGS];
	struct file *file;
	bool begun;

	syscall_get_arguments(current, rs_hook_argument(regs, 0), args);
	file = fget(args[0]);
	if (!file)
		return false;

	begun = begin(tr, ring, file, datasync);
	fput(file);
	return begun;
}

static bool on_fsync(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	return begin_syscall(tr, ring, regs, false);
}

static bool on_fdatasync(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	return begin_syscall(tr, ring, regs, true);
}

static bool on_vfs_fsync(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	return begin(tr, ring, rs_hook_argument(regs, 0),
		     (int)regs_get_kernel_argument(regs, 1));
}

static bool on_vfs_fsync_range(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	return begin(tr, ring, rs_hook_argument(regs, 0),
		     (int)regs_get_kernel_argument(regs, 3));
}

static void end(struct rs_tracer *tr, struct rs_ring *ring, long result)
{
	struct ringside_fsync_end *record;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_FSYNC_END, sizeof(*record));
	if (record)
		record->result = result;
	if (tr->spans)
		rs_spans_end_fsync(tr);
}

static const struct rs_hook hooks[] = {
	{ RS_SYSCALL_PREFIX "fsync", RINGSIDE_RING_DETAIL, on_fsync, end },
	{ RS_SYSCALL_PREFIX "fdatasync", RINGSIDE_RING_DETAIL, on_fdatasync, end },
#ifdef RS_SYSCALL_32_PREFIX
	{ RS_SYSCALL_32_PREFIX "fsync", RINGSIDE_RING_DETAIL, on_fsync, end },
	{ RS_SYSCALL_32_PREFIX "fdatasync", RINGSIDE_RING_DETAIL, on_fdatasync, end },
#endif
	{ "vfs_fsync", RINGSIDE_RING_DETAIL, on_vfs_fsync, end },
	{ "vfs_fsync_range", RINGSIDE_RING_DETAIL, on_vfs_fsync_range, end },
	{}
};

RS_DEFINE_SOURCES(fsync, { .hooks = hooks });
