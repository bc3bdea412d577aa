// SPDX-License-Identifier: GPL-2.0-only

#include <linux/tty.h>

#include "probes/objects.h"
#include "probes/sockets.h"

u64 rs_object_secret __ro_after_init;

static const struct {
	const char *name;
	enum ringside_object_type type;
} anonymous_types[] = {
	{ "[eventpoll]", RINGSIDE_OBJECT_POLL_SET },
	{ "[signalfd]", RINGSIDE_OBJECT_SIGNALS },
	{ "[timerfd]", RINGSIDE_OBJECT_TIMER },
};

/* Such a dentry is freed at once, and not through RCU. */
static bool is_pathless(struct dentry *dentry)
{
	return rs_peek_is(dentry->d_parent, dentry);
}

static void describe_path(struct rs_object *object, u8 type, const struct rs_file *view)
{
	struct super_block *sb = rs_peek_pointer(view->dentry->d_sb);
	bool is_root = is_pathless(view->dentry);

	rs_object_of_inode(object, type, view->inode, is_root ? "/" : NULL);
	object->head.flags = RINGSIDE_OBJECT_PATH;
	object->inode.path_dev = sb ? rs_peek(sb->s_dev) : 0;
	object->dentry = is_root ? NULL : view->dentry;
}

/* An eventfd, a memfd and the like. Those without a name go by their file system's. */
static void describe_anonymous(struct rs_object *object, const struct rs_file *view)
{
	struct super_block *sb = rs_peek_pointer(view->dentry->d_sb);
	const char *name = rs_peek_pointer(view->dentry->d_name.name);
	int i;

	if (name && rs_peek(*name) == '/')
		name = sb ? sb->s_id : NULL;
	rs_object_of_inode(object, RINGSIDE_OBJECT_OTHER, view->inode, name);
	object->inode.ino = (unsigned long)view->file * rs_object_secret >> 32;

	for (i = 0; i < ARRAY_SIZE(anonymous_types); i++)
		if (!strcmp(object->bytes + sizeof(object->inode), anonymous_types[i].name))
			object->head.type = anonymous_types[i].type;
}

static void describe_pipe(struct rs_object *object, const struct rs_file *view)
{
	if (is_pathless(view->dentry))
		rs_object_of_inode(object, RINGSIDE_OBJECT_PIPE, view->inode, NULL);
	else
		describe_path(object, RINGSIDE_OBJECT_PIPE, view);

	if (!(rs_peek(view->file->f_mode) & (__force u32)FMODE_READ))
		object->head.flags |= RINGSIDE_OBJECT_WRITING;
}

/* No other driver's data has both of these pointers back. */
struct tty_struct *rs_file_tty(const struct rs_file *view)
{
	struct tty_file_private *data = view->data;
	struct tty_ldisc *ldisc;
	struct tty_struct *tty;

	if (!data || !rs_peek_is(data->file, view->file))
		return NULL;
	tty = rs_peek_pointer(data->tty);
	ldisc = tty ? rs_peek_pointer(tty->ldisc) : NULL;
	return ldisc && rs_peek_is(ldisc->tty, tty) ? tty : NULL;
}

bool rs_object_describe(struct rs_object *object, const struct rs_file *view)
{
	umode_t mode = rs_peek(view->inode->i_mode);
	struct tty_struct *tty = S_ISCHR(mode) ? rs_file_tty(view) : NULL;

	if (S_ISSOCK(mode))
		return view->data && rs_socket_describe(object, view->data);

	if (S_ISFIFO(mode))
		describe_pipe(object, view);
	else if (tty)
		rs_object_of_inode(object, RINGSIDE_OBJECT_TERMINAL, view->inode, tty->name);
	else if (!S_ISDIR(mode) && is_pathless(view->dentry))
		describe_anonymous(object, view);
	else
		describe_path(object, S_ISREG(mode) || S_ISDIR(mode) ? RINGSIDE_OBJECT_FILE :
								       RINGSIDE_OBJECT_OTHER, view);
	return true;
}
