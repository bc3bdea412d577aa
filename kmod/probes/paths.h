/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the records that give a file's path, without taking any lock. */
#ifndef _RINGSIDE_PROBES_PATHS_H
#define _RINGSIDE_PROBES_PATHS_H

#include <linux/fs.h>

#include "probe.h"

/* Not a socket, a pipe, a device or a view of the kernel such as /proc. */
static inline bool rs_file_is_stored(const struct inode *inode)
{
	return (S_ISREG(inode->i_mode) || S_ISDIR(inode->i_mode) ||
		S_ISLNK(inode->i_mode)) &&
	       !(inode->i_sb->s_flags & (SB_NOUSER | SB_KERNMOUNT)) &&
	       !(inode->i_sb->s_iflags & SB_I_NOEXEC);
}

/* As RINGSIDE_SUBVOLUME_SHIFT describes it. The caller keeps @inode alive. */
u64 rs_file_device(struct inode *inode);

/*
 * These three need RCU, or preemption off. The copy fails if the path is too long,
 * or is being renamed.
 */
size_t rs_file_measure_path(struct dentry *dentry);
bool rs_file_copy_path(char *path, size_t size, struct dentry *dentry);
/* Fills in all but the struct ringside_sized. */
void rs_file_describe(struct ringside_file *record, struct dentry *dentry,
		      struct inode *inode, u8 flags);

/* A record that says that @dentry is a name of @inode. */
void rs_file_write(struct rs_tracer *tr, struct rs_ring *ring, u8 type,
		   struct dentry *dentry, struct inode *inode, u8 flags);

#endif
