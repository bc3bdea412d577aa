// SPDX-License-Identifier: GPL-2.0-only
/* GLib locks with futexes of its own, so ThreadSanitizer has to be told. */

#include <glib.h>

void __tsan_acquire(void *address);
void __tsan_release(void *address);
const char *__tsan_default_suppressions(void);

/* A queue's own nodes are allocated and freed under a lock that is not seen. */
const char *__tsan_default_suppressions(void)
{
	return "race:g_queue_pop_tail\n";
}

/* build.mk finds each, and tells the linker. */
#define WRAP(function)                      \
	typeof(function) __wrap_##function; \
	typeof(function) __real_##function

WRAP(g_mutex_lock);
WRAP(g_mutex_unlock);
WRAP(g_async_queue_push);
WRAP(g_async_queue_pop);
WRAP(g_async_queue_try_pop);

void __wrap_g_mutex_lock(GMutex *mutex)
{
	__real_g_mutex_lock(mutex);
	__tsan_acquire(mutex);
}

void __wrap_g_mutex_unlock(GMutex *mutex)
{
	__tsan_release(mutex);
	__real_g_mutex_unlock(mutex);
}

/* By the item: the queue would order all its users, and hide their races. */
void __wrap_g_async_queue_push(GAsyncQueue *queue, void *item)
{
	__tsan_release(item);
	__real_g_async_queue_push(queue, item);
}

static void *acquired(void *item)
{
	if (item)
		__tsan_acquire(item);
	return item;
}

void *__wrap_g_async_queue_pop(GAsyncQueue *queue)
{
	return acquired(__real_g_async_queue_pop(queue));
}

void *__wrap_g_async_queue_try_pop(GAsyncQueue *queue)
{
	return acquired(__real_g_async_queue_try_pop(queue));
}
