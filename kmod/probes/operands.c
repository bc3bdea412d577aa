// SPDX-License-Identifier: GPL-2.0-only

#include "compat/user_stack.h"
#include "probes/descriptors.h"
#include "probes/operands.h"
#include "probes/paths.h"
#include "probes/pinned.h"

/* Most strings end within one copy of this size. */
#define RS_STRING_CHUNK	64
#define RS_STRINGS_MAX	256
/* A long string leaves this much for each later operand, which is enough for any but a string. */
#define RS_ITEM_ROOM	160

/* The copy_*() functions return the size of an item's data, or one of these. */
#define RS_ABSENT	(-EFAULT)
#define RS_NOTHING	(-ENOENT)

static bool peek_user(void *to, unsigned long from, size_t size)
{
	return !rs_copy_from_user(to, (const void __user *)from, size);
}

static size_t word_size(const struct rs_draft *draft)
{
	return draft->id & RINGSIDE_CALL_32 ? sizeof(u32) : sizeof(u64);
}

static bool peek_pointer(const struct rs_draft *draft, unsigned long *to, unsigned long from)
{
	u32 narrow;

	if (word_size(draft) == sizeof(*to))
		return peek_user(to, from, sizeof(*to));
	if (!peek_user(&narrow, from, sizeof(narrow)))
		return false;
	*to = narrow;
	return true;
}

/* Returns @room if it does not end there. No copy crosses into a page that may be absent. */
static long copy_string(char *to, size_t room, unsigned long from)
{
	size_t done = 0, chunk, length;

	do {
		chunk = min_t(size_t, room - done, RS_STRING_CHUNK);
		chunk = min_t(size_t, chunk, PAGE_SIZE - offset_in_page(from + done));
		if (!peek_user(to + done, from + done, chunk))
			return RS_ABSENT;
		length = strnlen(to + done, chunk);
		done += length;
	} while (length == chunk && done < room);
	return done;
}

static long copy_strings(const struct rs_draft *draft, struct ringside_item *item, size_t room,
			 unsigned long list)
{
	unsigned long string;
	size_t done = 0;
	long length;
	int count;

	for (count = 0; count < RS_STRINGS_MAX && done < room; count++) {
		if (!peek_pointer(draft, &string, list + count * word_size(draft)))
			return RS_ABSENT;
		if (!string)
			return done;
		length = copy_string(item->data + done, room - done, string);
		if (length < 0)
			return length;
		done = min_t(size_t, done + length + 1, room);
	}
	item->is_cut = true;
	return done;
}

static long copy_array(struct ringside_item *item, unsigned long from, size_t size)
{
	item->is_cut = size > RINGSIDE_ARRAY_MAX;
	size = min_t(size_t, size, RINGSIDE_ARRAY_MAX);
	return peek_user(item->data, from, size) ? size : RS_ABSENT;
}

static long copy_address(struct ringside_item *item, unsigned long from, unsigned long size_at)
{
	u32 size;

	if (!from)
		return 0;
	return peek_user(&size, size_at, sizeof(size)) ? copy_array(item, from, size) : RS_ABSENT;
}

/* A struct msghdr begins with the address of a name, and then its size. */
static long copy_message(const struct rs_draft *draft, struct ringside_item *item,
			 unsigned long header)
{
	unsigned long name;

	if (!peek_pointer(draft, &name, header))
		return RS_ABSENT;
	return copy_address(item, name, header + word_size(draft));
}

/* Another thread can close the descriptor, so the copy counts only if that has not happened. */
static long copy_file(struct rs_object *object, void *to, size_t room, unsigned int fd)
{
	struct ringside_inode *inode = to;
	struct rs_file view;
	size_t size;

	if (!rs_file_view(&view, rs_file_at(current, fd)) || !rs_object_describe(object, &view))
		return RS_NOTHING;

	size = object->dentry ? sizeof(*inode) + rs_file_measure_path(object->dentry) : SIZE_MAX;
	if (size <= room && rs_file_copy_path(inode->name, size - sizeof(*inode), object->dentry)) {
		*inode = object->inode;
		inode->object.size = size;
	} else {
		size = object->head.size;
		memcpy(to, object->bytes, size);
	}
	return rs_file_is_unchanged(current, fd, &view) ? size : RS_NOTHING;
}

static long copy_operand(struct rs_draft *draft, const struct ringside_operand *operand,
			 struct ringside_item *item, size_t room)
{
	const unsigned long *arg = &draft->args[operand->index];
	long size;

	if (operand->capture == RINGSIDE_CAPTURE_FILE)
		return copy_file(&draft->object, item->data, room, *arg);
	if (!*arg)
		return RS_NOTHING;

	room = min_t(size_t, room, RINGSIDE_STRING_MAX);
	switch (operand->capture) {
	case RINGSIDE_CAPTURE_STRING:
		size = copy_string(item->data, room, *arg);
		item->is_cut = size == room;
		return size;
	case RINGSIDE_CAPTURE_STRINGS:
		return copy_strings(draft, item, room, *arg);
	case RINGSIDE_CAPTURE_STRUCT:
		return copy_array(item, *arg, operand->size);
	case RINGSIDE_CAPTURE_ARRAY:
		return copy_array(item, *arg, (size_t)operand->size * (u32)arg[1]);
	case RINGSIDE_CAPTURE_ADDRESS:
		return copy_address(item, *arg, arg[1]);
	default:
		return copy_message(draft, item, *arg);
	}
}

bool rs_operands_copy(struct rs_draft *draft, const struct ringside_call_plan *plan, bool at_exit)
{
	const struct ringside_operand *operand = plan->operands;
	int later = RINGSIDE_OPERANDS_MAX - 1;
	struct ringside_item *item;
	bool is_whole = true;
	size_t room;
	long size;

	BUILD_BUG_ON(sizeof(*item) + RINGSIDE_ARRAY_MAX > RS_ITEM_ROOM);
	BUILD_BUG_ON(sizeof(*item) + sizeof(draft->object.bytes) > RS_ITEM_ROOM);

	draft->size = 0;
	for (; later >= 0 && operand->capture; later--, operand++) {
		if (operand->at_exit != at_exit)
			continue;

		item = (void *)draft->items + draft->size;
		*item = (struct ringside_item){ .index = operand->index };
		room = sizeof(draft->items) - draft->size - later * RS_ITEM_ROOM;
		size = copy_operand(draft, operand, item, room - sizeof(*item));
		is_whole &= size != RS_ABSENT;
		if (size >= 0) {
			item->size = size;
			draft->size += sizeof(*item) + size;
		}
	}
	return is_whole;
}
