// SPDX-License-Identifier: GPL-2.0-only
/* Writes that have no tracepoint: those to btrfs, and the direct ones to ext4 and f2fs. */

#include <linux/magic.h>
#include <linux/uio.h>

#include "probes/paths.h"

static void write_write(struct rs_tracer *tr, struct rs_ring *ring, struct kiocb *iocb,
			struct iov_iter *from)
{
	struct inode *inode = file_inode(iocb->ki_filp);
	struct ringside_file_write *record;

	if (rs_skips_current(tr) || rs_is_reader(tr, current))
		return;

	record = rs_ring_reserve_event(ring, RINGSIDE_REC_file_write, sizeof(*record));
	if (record) {
		record->dev = rs_file_device(inode);
		record->ino = inode->i_ino;
		record->pos = iocb->ki_flags & IOCB_APPEND ? i_size_read(inode) : iocb->ki_pos;
		record->len = iov_iter_count(from);
		record->direct = !!(iocb->ki_flags & IOCB_DIRECT);
	}
}

static unsigned long magic_of(const struct kiocb *iocb)
{
	return file_inode(iocb->ki_filp)->i_sb->s_magic;
}

static bool on_checks(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct kiocb *iocb = rs_hook_argument(regs, 0);

	if (magic_of(iocb) == BTRFS_SUPER_MAGIC && !(iocb->ki_flags & IOCB_DIRECT))
		write_write(tr, ring, iocb, rs_hook_argument(regs, 1));
	return true;
}

/* XFS has an event of its own. */
static bool on_direct(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct kiocb *iocb = rs_hook_argument(regs, 0);
	struct iov_iter *iter = rs_hook_argument(regs, 1);

	if (iov_iter_rw(iter) == WRITE && magic_of(iocb) != XFS_SUPER_MAGIC &&
	    S_ISREG(file_inode(iocb->ki_filp)->i_mode))
		write_write(tr, ring, iocb, iter);
	return true;
}

static const struct rs_hook hooks[] = {
	{ "generic_write_checks", RINGSIDE_RING_HOT, on_checks },
	{ "__iomap_dio_rw", RINGSIDE_RING_HOT, on_direct },
	{}
};

RS_DEFINE_SOURCES(file_write, { .hooks = hooks });
