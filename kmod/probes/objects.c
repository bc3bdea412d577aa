// SPDX-License-Identifier: GPL-2.0-only

#include <linux/tty.h>

#include "probes/objects.h"
#include "probes/sockets.h"

siphash_key_t rs_object_key __ro_after_init;

static const struct {
	const char *name;
	enum ringside_object_type type;
} anonymous_types[] = {
	{ "[eventpoll]", RINGSIDE_OBJECT_POLL_SET },
	{ "[signalfd]", RINGSIDE_OBJECT_SIGNALS },
	{ "[timerfd]", RINGSIDE_OBJECT_TIMER },
};

/* A dentry that is its own parent is freed at once, so this may be reading another's remains. */
static bool has_parent(struct dentry *dentry)
{
	struct dentry *parent = rs_peek_pointer(dentry->d_parent);

	return parent && parent != dentry && rs_peek(parent->d_sb) == rs_peek(dentry->d_sb);
}

static void describe_path(struct rs_object *object, u8 type, const struct rs_file *view,
			  bool is_root)
{
	struct super_block *sb = rs_peek_pointer(view->dentry->d_sb);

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
	object->inode.ino = (u32)siphash_1u64((unsigned long)view->file, &rs_object_key);

	for (i = 0; i < ARRAY_SIZE(anonymous_types); i++)
		if (!strcmp(object->bytes + sizeof(object->inode), anonymous_types[i].name))
			object->head.type = anonymous_types[i].type;
}

static void describe_pipe(struct rs_object *object, const struct rs_file *view)
{
	if (has_parent(view->dentry))
		describe_path(object, RINGSIDE_OBJECT_PIPE, view, false);
	else
		rs_object_of_inode(object, RINGSIDE_OBJECT_PIPE, view->inode, NULL);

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
	else if (S_ISDIR(mode))
		describe_path(object, RINGSIDE_OBJECT_FILE, view, !has_parent(view->dentry));
	else if (!has_parent(view->dentry))
		describe_anonymous(object, view);
	else
		describe_path(object, S_ISREG(mode) ? RINGSIDE_OBJECT_FILE : RINGSIDE_OBJECT_OTHER,
			      view, false);
	return true;
}
