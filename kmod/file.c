// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describing files. d_path() can fall back on the rename and mount locks, so
 * this walks the dentries under RCU alone, and stops at the root of their file
 * system. Where that is mounted is for the reader to find out.
 */

#include <linux/hash.h>
#include <net/netlink.h>

#include "compat/compat.h"
#include "file.h"
#include "recording.h"

/* With the NUL, and a spare slash that is all there is of the root's. */
size_t rs_file_measure_path(struct dentry *dentry)
{
	size_t size = 2;

	for (; !IS_ROOT(dentry); dentry = READ_ONCE(dentry->d_parent)) {
		size += READ_ONCE(dentry->d_name.len) + 1;
		if (size > RINGSIDE_FILE_PATH_MAX)
			return 2;
	}
	return size;
}

/* Backwards. A rename can change any name or parent under our feet. */
bool rs_file_copy_path(char *path, size_t size, struct dentry *dentry)
{
	path[--size] = '\0';

	while (!IS_ROOT(dentry)) {
		/* The bare count: on PREEMPT_RT, its wrapper takes d_lock. */
		seqcount_t *count = &dentry->d_seq.seqcount;
		unsigned int seq = raw_seqcount_begin(count);
		size_t length = READ_ONCE(dentry->d_name.len);
		const char *name = READ_ONCE(dentry->d_name.name);

		/*
		 * One name's length would run past the end of another, and the
		 * reader can see whatever is put in a ring, however briefly.
		 */
		if (length >= size || read_seqcount_retry(count, seq))
			return false;
		size -= length;
		memcpy(path + size, name, length);
		path[--size] = '/';

		dentry = READ_ONCE(dentry->d_parent);
		if (read_seqcount_retry(count, seq))
			return false;
	}

	memset(path, '/', size);
	return true;
}

static void describe(struct ringside_file *record, struct dentry *dentry,
		     struct inode *inode, u8 flags)
{
	struct inode *parent = d_inode_rcu(READ_ONCE(dentry->d_parent));
	size_t size = record->sized.size - sizeof(*record);

	record->dev = inode->i_sb->s_dev;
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
static bool is_new_fs(struct rs_recording *rec, struct super_block *sb)
{
	u32 bit = hash_64((unsigned long)sb + hash32_ptr(sb->s_root) * 31ULL +
			  sb->s_dev, RS_FS_SEEN_BITS);

	return !test_bit(bit, rec->fs_seen) && !test_and_set_bit(bit, rec->fs_seen);
}

static void write_file(struct rs_recording *rec, u8 type, struct dentry *dentry,
		       struct inode *inode, u8 flags)
{
	struct ringside_file *record;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, type == RINGSIDE_REC_FILE ?
			     RINGSIDE_RING_FILES : RINGSIDE_RING_DETAIL);
	record = rs_ring_reserve_sized(ring, type,
				       sizeof(*record) + rs_file_measure_path(dentry));
	if (record)
		describe(record, dentry, inode, flags);
	if (flags & RINGSIDE_FILE_NEW_FS)
		rs_ring_hurry(ring);
	rs_ring_leave(ring);
}

void rs_file_write(struct rs_recording *rec, u8 type, struct dentry *dentry,
		   struct inode *inode, u8 flags)
{
	rcu_read_lock();
	/* Its mount may be gone by the time that the other record is read. */
	if (is_new_fs(rec, dentry->d_sb))
		write_file(rec, RINGSIDE_REC_FILE, dentry, inode, RINGSIDE_FILE_NEW_FS);
	write_file(rec, type, dentry, inode, flags);
	rcu_read_unlock();
}

int rs_file_put(struct sk_buff *skb, int type, struct file *file,
		struct task_struct *task)
{
	struct dentry *dentry = file_user_path(file)->dentry;
	struct ringside_file *record;
	struct nlattr *attr;
	size_t size;

	rcu_read_lock();
	size = sizeof(*record) + rs_file_measure_path(dentry);
	attr = nla_reserve(skb, type, size);
	if (attr) {
		record = memset(nla_data(attr), 0, size);
		record->sized.header.type = RINGSIDE_REC_FILE;
		record->sized.size = size;
		record->sized.tid = task->pid;
		describe(record, dentry, file_inode(file), 0);
	}
	rcu_read_unlock();
	return attr ? 0 : -EMSGSIZE;
}
