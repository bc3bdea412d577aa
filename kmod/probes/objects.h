/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Describes an open file as the object of a wait. The file may be closed and freed
 * meanwhile, so this only peeks, and into private memory. The caller must then show
 * that the file was alive throughout, before any of it goes where a reader could see it.
 */
#ifndef _RINGSIDE_PROBES_OBJECTS_H
#define _RINGSIDE_PROBES_OBJECTS_H

#include <linux/siphash.h>
#include <linux/un.h>

#include "compat/peek.h"
#include "probe.h"
#include "uapi/waits.h"

/**
 * struct rs_object - an object as uapi/waits.h has it
 * @dentry: if not NULL, its path is yet to be added.
 * @head: the start of each of the rest
 * @futex: by its type
 * @child: by its type
 * @inet: by its type
 * @un: by its type
 * @inode: by its type
 * @bytes: room for a name
 */
struct rs_object {
	struct dentry *dentry;
	union {
		struct ringside_object head;
		struct ringside_futex futex;
		struct ringside_child child;
		struct ringside_inet inet;
		struct ringside_unix un;
		struct ringside_inode inode;
		char bytes[sizeof(struct ringside_unix) + UNIX_PATH_MAX];
	};
};

static inline void rs_object_begin(struct rs_object *object, u8 type, u8 flags, size_t size)
{
	object->dentry = NULL;
	object->head = (struct ringside_object){ type, flags, size };
}

/* Begins a struct ringside_inode. @name is peeked at, and may be NULL. */
static inline void rs_object_of_inode(struct rs_object *object, u8 type, struct inode *inode,
				      const char *name)
{
	struct super_block *sb = rs_peek_pointer(inode->i_sb);
	size_t size = sizeof(object->inode);

	size += rs_peek_text(object->bytes + size, name, sizeof(object->bytes) - size);
	rs_object_begin(object, type, 0, size);
	object->inode.dev = sb ? rs_peek(sb->s_dev) : 0;
	object->inode.path_dev = 0;
	object->inode.ino = rs_peek(inode->i_ino);
}

/* The pointers of a file that its description comes from. @data may be NULL. */
struct rs_file {
	struct file *file;
	struct inode *inode;
	struct dentry *dentry;
	void *data;
};

/* False if @file is NULL, or is plainly not open. */
static inline bool rs_file_view(struct rs_file *view, struct file *file)
{
	if (!file)
		return false;

	view->file = file;
	view->inode = rs_peek_pointer(file->f_inode);
	view->dentry = rs_peek_pointer(file->f_path.dentry);
	view->data = rs_peek_pointer(file->private_data);
	return view->inode && view->dentry;
}

/* Makes the ids of anonymous files, so that they do not give addresses away. */
extern siphash_key_t rs_object_key;

/* A set's member is marked as written to if its state says so. */
bool rs_object_describe(struct rs_object *object, const struct rs_file *view);

/* The terminal that a file is, or NULL. */
struct tty_struct *rs_file_tty(const struct rs_file *view);

#endif
