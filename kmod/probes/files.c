// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of inodes, wherever one is given or used. The security hooks are
 * the places that every file system passes through.
 */

#include "probes/paths.h"

static bool write_name(struct rs_tracer *tr, struct rs_ring *ring, struct dentry *dentry,
		       struct inode *inode)
{
	if (inode && rs_file_is_stored(inode))
		rs_file_write(tr, ring, RINGSIDE_REC_FILE, dentry, inode, 0);
	return true;
}

static bool on_open(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct file *file = rs_hook_argument(regs, 0);

	return write_name(tr, ring, file_user_path(file)->dentry, file_inode(file));
}

/* A creation, a link or a lookup. A root gets here before it is mounted. */
static bool on_instantiate(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct dentry *dentry = rs_hook_argument(regs, 0);

	return IS_ROOT(dentry) || write_name(tr, ring, dentry, rs_hook_argument(regs, 1));
}

static bool on_remove(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct dentry *dentry = rs_hook_argument(regs, 1);

	return write_name(tr, ring, dentry, d_inode(dentry));
}

static bool on_move(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct dentry *from = rs_hook_argument(regs, 0);
	struct dentry *to = rs_hook_argument(regs, 1);

	write_name(tr, ring, to, d_inode(to));
	write_name(tr, ring, from, d_inode(from));
	return write_name(tr, ring, to, d_inode(from));
}

static bool on_exchange(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	on_move(tr, ring, regs);
	return write_name(tr, ring, rs_hook_argument(regs, 0),
			  d_inode(rs_hook_argument(regs, 1)));
}

static bool on_free(struct rs_tracer *tr, struct rs_ring *ring, struct pt_regs *regs)
{
	struct inode *inode = rs_hook_argument(regs, 0);
	struct ringside_file_gone *record;

	if (inode->i_nlink || !rs_file_is_stored(inode))
		return true;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_FILE_GONE, sizeof(*record));
	if (record) {
		record->device = rs_file_device(inode);
		record->ino = inode->i_ino;
	}
	return true;
}

/* Ends before beginnings: no name is learnt and then its end missed. */
static const struct rs_hook hooks[] = {
	{ "security_inode_free", RINGSIDE_RING_FILES, on_free },
	{ "security_file_open", RINGSIDE_RING_FILES, on_open },
	{ "security_d_instantiate", RINGSIDE_RING_FILES, on_instantiate },
	{ "security_inode_unlink", RINGSIDE_RING_FILES, on_remove },
	{ "security_inode_rmdir", RINGSIDE_RING_FILES, on_remove },
	{ "d_move", RINGSIDE_RING_FILES, on_move },
	{ "d_exchange", RINGSIDE_RING_FILES, on_exchange },
	{}
};

RS_DEFINE_SOURCES(file_names, { .hooks = hooks });
