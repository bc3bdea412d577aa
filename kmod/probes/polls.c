// SPDX-License-Identifier: GPL-2.0-only

#include "probes/polls.h"
#include "probes/sockets.h"

/* Interrupts are off, so only this many of a set's members are described and weighed... */
#define RS_MEMBERS_MAX	32
/* ...and only this many of a poll's queues are looked at. */
#define RS_QUEUES_MAX	1024

/* How likely it is that a wait which nothing ended was for this member. */
static int weight(const struct rs_object *object)
{
	if (object->head.flags & RINGSIDE_OBJECT_CLIENT)
		return 3;
	if (object->head.type == RINGSIDE_OBJECT_PIPE)
		return 2;
	return object->head.type <= RINGSIDE_OBJECT_UNIX &&
	       !(object->head.flags & RINGSIDE_OBJECT_LISTENER);
}

static struct rs_object *next_member(struct rs_sleeper *sleeper)
{
	return &sleeper->objects[sleeper->wait.nr_objects];
}

/* Keeps next_member(), in order of weight. The lightest of too many ends up as the spare. */
static void keep_member(struct rs_sleeper *sleeper)
{
	struct rs_object *object = next_member(sleeper);

	for (; object > sleeper->objects && weight(object) > weight(object - 1); object--)
		swap(object[0], object[-1]);
	if (sleeper->wait.nr_objects < RINGSIDE_OBJECTS_MAX)
		sleeper->wait.nr_objects++;
}

static bool describe_file(struct rs_object *object, struct file *file)
{
	struct rs_file view;

	return rs_file_view(&view, file) && rs_object_describe(object, &view);
}

/* Of a file that has just become ready, for a waiter that would take either direction. */
static void guess_direction(struct rs_object *object, struct file *file)
{
	struct socket *socket = rs_peek_pointer(file->private_data);

	if (object->head.type != RINGSIDE_OBJECT_TCP && object->head.type != RINGSIDE_OBJECT_UNIX)
		return;

	object->head.flags &= ~RINGSIDE_OBJECT_WRITING;
	if (socket && rs_socket_woke_writer(socket))
		object->head.flags |= RINGSIDE_OBJECT_WRITING;
}

/*
 * Its first entry points back to it. One that an earlier call left is on no queue. The
 * stack also has bytes of the user's, which could be made to look the same, so only peek.
 */
static struct poll_wqueues *find_wqueues(struct task_struct *task)
{
	const size_t offset = offsetof(struct poll_wqueues, inline_entries[0].wait.private);
	struct poll_wqueues *wqueues;
	unsigned long *word;

	rs_for_each_stack_word(word, task) {
		wqueues = (void *)word - offset;
		if (READ_ONCE_NOCHECK(*word) == (unsigned long)wqueues &&
		    rs_peek_is(wqueues->polling_task, task) &&
		    rs_peek(wqueues->inline_index) - 1 < N_INLINE_POLL_ENTRIES &&
		    rs_peek_is_linked(&wqueues->inline_entries[0].wait.entry))
			return wqueues;
	}
	return NULL;
}

/* Goes through a poll's entries: those on the stack, then its pages. Each pins its file. */
struct entries {
	struct poll_table_entry *next;
	struct poll_table_entry *end;
	struct rs_poll_table_page *page;
	unsigned int count;
};

static struct entries entries_of(struct poll_wqueues *wqueues)
{
	return (struct entries){
		.next = wqueues->inline_entries,
		.end = wqueues->inline_entries + rs_peek(wqueues->inline_index),
		.page = rs_peek_pointer(wqueues->table),
	};
}

static struct poll_table_entry *next_entry(struct entries *entries)
{
	struct rs_poll_table_page *page = entries->page;

	if (entries->next >= entries->end && page) {
		entries->next = page->entries;
		entries->end = rs_peek_pointer(page->end);
		entries->page = rs_peek_pointer(page->next);
		if ((unsigned long)entries->end - (unsigned long)page > PAGE_SIZE)
			return NULL;
	}
	if (entries->next >= entries->end || entries->count++ == RS_QUEUES_MAX)
		return NULL;
	return entries->next++;
}

static bool describe_entry(struct rs_object *object, struct poll_table_entry *entry, bool is_ready)
{
	__poll_t events = (__force __poll_t)rs_peek(entry->key) & (EPOLLIN | EPOLLOUT);
	struct file *file = rs_peek_pointer(entry->filp);

	if (!describe_file(object, file))
		return false;

	if (events == EPOLLOUT)
		object->head.flags |= RINGSIDE_OBJECT_WRITING;
	else if (events == EPOLLIN)
		object->head.flags &= ~RINGSIDE_OBJECT_WRITING;
	else if (is_ready)
		guess_direction(object, file);
	return true;
}

/* The waker holds the lock of its queue. If another file's is held too, we cannot tell. */
static struct poll_table_entry *find_waking_entry(struct poll_wqueues *wqueues)
{
	struct poll_table_entry *entry, *found = NULL;
	struct entries entries = entries_of(wqueues);
	struct wait_queue_head *queue;

	while ((entry = next_entry(&entries)) && rs_peek_is(entry->wait.private, wqueues)) {
		queue = rs_peek_pointer(entry->wait_address);
		if (!queue || !rs_peek_spinlock(&queue->lock))
			continue;
		if (found && rs_peek(found->filp) != rs_peek(entry->filp))
			return NULL;
		found = entry;
	}
	/* The waker's could be among those that were not looked at. */
	return entries.count > RS_QUEUES_MAX ? NULL : found;
}

void rs_describe_poll(struct rs_sleeper *sleeper, struct task_struct *task, bool is_ready)
{
	struct poll_wqueues *wqueues = find_wqueues(task);
	struct poll_table_entry *entry;
	struct file *last = NULL;
	struct entries entries;

	if (!wqueues)
		return;

	entry = is_ready && rs_peek(wqueues->triggered) ? find_waking_entry(wqueues) : NULL;
	if (entry) {
		rs_sleeper_found(sleeper, describe_entry(sleeper->objects, entry, true));
		return;
	}

	entries = entries_of(wqueues);
	while ((entry = next_entry(&entries)) && rs_peek_is(entry->wait.private, wqueues)) {
		/* A file can have a queue for each direction. */
		if (rs_peek_is(entry->filp, last))
			continue;
		last = rs_peek_pointer(entry->filp);
		if (sleeper->wait.total++ < RS_MEMBERS_MAX &&
		    describe_entry(next_member(sleeper), entry, false))
			keep_member(sleeper);
	}
	if (entries.count > RS_QUEUES_MAX)
		sleeper->wait.total = U16_MAX;
}

/* An item's file, if the task has it under the item's descriptor. That checks our layout. */
static struct file *file_of(struct task_struct *task, struct rs_epitem *item)
{
	struct file *file = rs_file_at(task, rs_peek(item->fd));

	return rs_peek_is(item->file, file) ? file : NULL;
}

/* It is black, and has no parent. */
static struct rb_node *find_root(struct rs_eventpoll *ep)
{
	struct rb_node *node;
	int i;

	for (i = 0; i < ARRAY_SIZE(ep->rest); i++) {
		node = rs_peek_pointer(ep->rest[i]);
		if (node && rs_peek(node->__rb_parent_color) == 1)
			return node;
	}
	return NULL;
}

/* Returns how many there are, or 0 if too many. The tree may be changing meanwhile. */
static unsigned int list_items(struct rs_eventpoll *ep, struct rb_node *nodes[RS_MEMBERS_MAX])
{
	unsigned int count, i, side;
	struct rb_node *child;

	nodes[0] = find_root(ep);
	for (count = !!nodes[0], i = 0; i < count; i++) {
		for (side = 0; side < 2; side++) {
			child = rs_peek_address(side ? &nodes[i]->rb_right : &nodes[i]->rb_left);
			if (child && count == RS_MEMBERS_MAX)
				return 0;
			if (child)
				nodes[count++] = child;
		}
	}
	return count;
}

/*
 * A file's items are removed before it is released, and are freed through RCU. So if an
 * item is in its place both before and after a description, its file was whole throughout.
 */
static noinline bool describe_members(struct rs_sleeper *sleeper, struct task_struct *task,
				      struct rs_eventpoll *ep)
{
	struct rb_node *before[RS_MEMBERS_MAX], *after[RS_MEMBERS_MAX];
	unsigned int count = list_items(ep, before), i;

	for (i = 0; i < count; i++)
		if (describe_file(next_member(sleeper),
				  file_of(task, rb_entry(before[i], struct rs_epitem, rbn))))
			keep_member(sleeper);
	sleeper->wait.total = count;

	/* After all the reads that this vouches for. */
	smp_rmb();
	return sleeper->wait.nr_objects && list_items(ep, after) == count &&
	       !memcmp(before, after, count * sizeof(*before));
}

/* By the same reasoning. */
static bool describe_ready_item(struct rs_object *object, struct task_struct *task,
				struct rs_eventpoll *ep)
{
	struct list_head *link = rs_epoll_only_ready(ep);
	struct file *file = link ? file_of(task, rs_epitem_of(link)) : NULL;

	if (!describe_file(object, file))
		return false;
	guess_direction(object, file);

	/* After all the reads that this vouches for. */
	smp_rmb();
	return rs_peek_is(ep->rdllist.prev, link);
}

void rs_describe_epoll(struct rs_sleeper *sleeper, struct task_struct *task, bool is_ready)
{
	struct rs_object *object = sleeper->objects;
	struct rs_eventpoll *ep;
	struct rs_file view;
	bool is_set;

	if (!rs_file_view(&view, rs_file_at(task, rs_call_argument(task, 0))))
		return;
	ep = view.data;
	if (!ep || !rs_sleeps_on(task, &ep->wq))
		return;

	if (is_ready && !rs_peek_is(ep->rdllist.next, &ep->rdllist)) {
		if (rs_sleeper_found(sleeper, describe_ready_item(object, task, ep)))
			return;
	} else if (!(is_ready && rs_peek_mutex(&ep->mtx)) && describe_members(sleeper, task, ep)) {
		return;
	}
	/* The set itself has only this one file, which the call holds. */
	is_set = rs_object_describe(object, &view) && object->head.type == RINGSIDE_OBJECT_POLL_SET;
	rs_sleeper_found(sleeper, is_set);
}
