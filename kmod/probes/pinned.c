// SPDX-License-Identifier: GPL-2.0-only

#include "probes/pinned.h"

/* Interrupts are off, so a longer queue is not searched. */
#define RS_QUEUE_MAX	256

/* A struct fd keeps flags in these. */
#define RS_FD_FLAGS	3UL

bool rs_sleeps_on(struct task_struct *task, struct wait_queue_head *queue)
{
	struct list_head *link = &queue->head;
	bool found = false;
	int count;

	if (rs_is_first_on(task, queue) || rs_is_on_stack(task, (void *)rs_peek(link->prev)))
		return true;

	/* An entry that moves meanwhile leads into another queue, and so not back to this head. */
	for (count = 0; count < RS_QUEUE_MAX; count++) {
		link = rs_peek_pointer(link->next);
		if (!link || link == &queue->head)
			return link && found;
		found |= rs_is_on_stack(task, link);
	}
	return false;
}

bool rs_call_holds(struct task_struct *task, struct file *file)
{
	bool is_shared = atomic_read(&task->files->count) > 1;
	unsigned long *word, value;

	/* In a process that has never had a second thread, nobody has changed the descriptor. */
	if (!is_shared && get_nr_threads(task) == 1 && !task->signal->sum_sched_runtime)
		return true;
	/* If the table is shared, the call has a reference beside the table's. */
	if (is_shared && file_count(file) < 2)
		return false;

	rs_for_each_stack_word(word, task) {
		value = READ_ONCE_NOCHECK(*word);
		if ((value & ~RS_FD_FLAGS) == (unsigned long)file)
			return true;
		/*
		 * The call's outermost frame has saved its caller's pointer to the registers.
		 * Beyond is a gap of random size, full of the files of earlier calls.
		 */
		if (value == (unsigned long)task_pt_regs(task))
			break;
	}
	return false;
}
