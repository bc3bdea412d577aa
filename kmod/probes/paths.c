// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describing files. d_path() can fall back on the rename and mount locks, so
 * this walks the dentries with no lock, and stops at the root of their file
 * system. Where that is mounted is for the reader to find out. The walk only peeks,
 * since the file of a wait is not known for certain to be open.
 */

#include <linux/btrfs_tree.h>
#include <linux/exportfs.h>
#include <linux/hash.h>
#include <linux/magic.h>

#include "compat/peek.h"
#include "probes/paths.h"

#define RS_BURST_NS	(10 * NSEC_PER_SEC)
#define RS_SMALL_BURST	32

/* Inodes of btrfs are private to it, but the layout of its NFS handles is fixed. */
static u64 subvolume_of(struct inode *inode)
{
	struct {
		u64 ino;
		u64 subvolume;
		u32 generation;
	} handle = {};
	int words = sizeof(handle) / sizeof(u32);

	/* An inode gets its subvolume before its number. */
	if (inode->i_sb->s_magic != BTRFS_SUPER_MAGIC || !inode->i_ino)
		return 0;

	/* It only copies three numbers, so a probe may call it. */
	inode->i_sb->s_export_op->encode_fh(inode, (u32 *)&handle, &words, NULL);
	return handle.subvolume == BTRFS_FS_TREE_OBJECTID ? 0 : handle.subvolume;
}

u64 rs_file_device(struct inode *inode)
{
	return huge_encode_dev(inode->i_sb->s_dev) |
	       subvolume_of(inode) << RINGSIDE_SUBVOLUME_SHIFT;
}

/* With the NUL, and a spare slash that is all there is of the root's. */
size_t rs_file_measure_path(struct dentry *dentry)
{
	struct dentry *parent;
	size_t size = 2;

	for (; (parent = rs_peek_pointer(dentry->d_parent)) != dentry; dentry = parent) {
		size += rs_peek(dentry->d_name.len) + 1;
		if (!parent || size > RINGSIDE_FILE_PATH_MAX)
			return 2;
	}
	return size;
}

/* The bare count: on PREEMPT_RT, its wrapper takes d_lock. */
static unsigned int rename_count(struct dentry *dentry)
{
	unsigned int count;

	/* After the reads that it vouches for, as at the end of a seqcount's section... */
	smp_rmb();
	count = rs_peek(dentry->d_seq.seqcount.sequence);
	/* ...or before them, as at its start. */
	smp_rmb();
	return count;
}

/* Backwards. A rename can change any name or parent under our feet. */
bool rs_file_copy_path(char *path, size_t size, struct dentry *dentry)
{
	path[--size] = '\0';

	while (!rs_peek_is(dentry->d_parent, dentry)) {
		unsigned int seq = rename_count(dentry) & ~1;
		struct dentry *parent = rs_peek_pointer(dentry->d_parent);
		const char *name = rs_peek_pointer(dentry->d_name.name);
		size_t length = rs_peek(dentry->d_name.len);

		/*
		 * One name's length would run past the end of another, and the
		 * reader can see whatever is put in a ring, however briefly.
		 */
		if (!parent || !name || length >= size || rename_count(dentry) != seq)
			return false;
		size -= length;
		if (copy_from_kernel_nofault(path + size, name, length) ||
		    rename_count(dentry) != seq)
			return false;
		path[--size] = '/';
		dentry = parent;
	}

	memset(path, '/', size);
	return true;
}

void rs_file_describe(struct ringside_file *record, struct dentry *dentry,
		      struct inode *inode, u8 flags)
{
	struct inode *parent = d_inode_rcu(READ_ONCE(dentry->d_parent));
	size_t size = record->sized.size - sizeof(*record);

	record->device = rs_file_device(inode);
	record->path_dev = dentry->d_sb->s_dev;
	record->generation = inode->i_generation;
	record->ino = inode->i_ino;
	record->parent_ino = parent && !IS_ROOT(dentry) ? parent->i_ino : 0;
	record->mode = inode->i_mode;
	record->flags = flags;
	if (!rs_file_copy_path(record->path, size, dentry)) {
		memset(record->path, 0, size);
		record->flags |= RINGSIDE_FILE_NO_PATH;
	}
}

/* A collision only costs the reader its early warning. */
static bool is_new_fs(struct rs_tracer *tr, struct super_block *sb)
{
	u32 bit = hash_64((unsigned long)sb + hash32_ptr(sb->s_root) * 31ULL +
			  sb->s_dev, RS_FS_SEEN_BITS);

	return !test_bit(bit, tr->fs_seen) && !test_and_set_bit(bit, tr->fs_seen);
}

/*
 * For a new mount the reader may have to read all the others again. So in a burst of
 * them, it is woken only each time that the burst has grown by about an eighth. CPUs
 * that race here only move a wake-up.
 */
static bool is_worth_a_wakeup(struct rs_tracer *tr)
{
	u64 now = ktime_get_mono_fast_ns();
	unsigned int count = READ_ONCE(tr->burst_size) + 1;

	if (now - READ_ONCE(tr->burst_start) > RS_BURST_NS) {
		WRITE_ONCE(tr->burst_start, now);
		count = 1;
	}
	WRITE_ONCE(tr->burst_size, count);
	return count <= RS_SMALL_BURST || IS_ALIGNED(count, rounddown_pow_of_two(count / 8));
}

static void write_file(struct rs_ring *ring, u8 type, struct dentry *dentry,
		       struct inode *inode, u8 flags)
{
	struct ringside_file *record;

	record = rs_ring_reserve_sized(ring, type,
				       sizeof(*record) + rs_file_measure_path(dentry));
	if (record)
		rs_file_describe(record, dentry, inode, flags);
}

void rs_file_write(struct rs_tracer *tr, struct rs_ring *ring, u8 type,
		   struct dentry *dentry, struct inode *inode, u8 flags)
{
	/*
	 * The reader must look the mount up at once, as it may not last. It would
	 * never hear of one that was marked as seen before the rings opened.
	 */
	if (!READ_ONCE(ring->closed) && is_new_fs(tr, dentry->d_sb)) {
		struct rs_ring *files = rs_ring_enter(tr->rings, RINGSIDE_RING_FILES);

		write_file(files, RINGSIDE_REC_FILE, dentry, inode, RINGSIDE_FILE_NEW_FS);
		if (is_worth_a_wakeup(tr))
			rs_ring_hurry(files);
		rs_ring_leave(files);
	}
	write_file(ring, type, dentry, inode, flags);
}
