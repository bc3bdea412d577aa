// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of a recording. It has no reference count, because each of its
 * users is gone before rs_recording_destroy() frees it:
 *
 *  - its own commands, polls and mappings hold the file, whose release calls it;
 *  - other openers reach it only through the list, under the list's lock;
 *  - probes are detached and waited for, and then their wake-ups are.
 */

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "counter.h"
#include "recording.h"
#include "release.h"

/* Each one adds a probe call to every event. */
#define RS_MAX_RECORDINGS	32

static DEFINE_MUTEX(recordings_lock);
static LIST_HEAD(recordings);
static u32 last_id;

static void set_state(struct rs_recording *rec,
		      enum ringside_recording_state state)
{
	/* Pairs with rs_recording_state(), and publishes that state's fields. */
	smp_store_release(&rec->state, state);
}

struct rs_recording *rs_recording_create(void)
{
	struct rs_recording *rec = kzalloc(sizeof(*rec), GFP_KERNEL_ACCOUNT);

	if (!rec)
		return NULL;

	mutex_init(&rec->lock);
	init_waitqueue_head(&rec->wait);
	rs_generic_init(&rec->generic);
	return rec;
}

static int enlist(struct rs_recording *rec, struct netlink_ext_ack *extack)
{
	const char *name = rec->config.name;
	struct rs_recording *other;
	int count = 0, err = 0;

	mutex_lock(&recordings_lock);
	list_for_each_entry(other, &recordings, node) {
		if (*name && !strcmp(name, other->config.name)) {
			NL_SET_ERR_MSG(extack, "another recording has that name");
			err = -EEXIST;
			goto out;
		}
		count++;
	}
	if (count >= RS_MAX_RECORDINGS) {
		NL_SET_ERR_MSG(extack, "the limit of " __stringify(RS_MAX_RECORDINGS)
			       " recordings is reached");
		err = -EBUSY;
		goto out;
	}

	rec->id = ++last_id;
	rec->owner = get_pid(task_tgid(current));
	rec->uid = current_euid();
	set_state(rec, RINGSIDE_RECORDING_STATE_CONFIGURED);
	list_add_tail(&rec->node, &recordings);
out:
	mutex_unlock(&recordings_lock);
	return err;
}

int rs_recording_configure(struct rs_recording *rec,
			   const struct rs_config *config,
			   struct netlink_ext_ack *extack)
{
	bool profiles = config->events & rs_event_find(RS_MAPPINGS_EVENT);
	bool waits = config->triggers.runnable || config->triggers.blocked;
	int err;

	if (config->filter.active && !rs_event_find(RS_FILTER_EVENT)) {
		NL_SET_ERR_MSG(extack, "the module was built without filters");
		return -EOPNOTSUPP;
	}
	if (waits && !rs_event_find(RS_WAITS_EVENT)) {
		NL_SET_ERR_MSG(extack, "the module was built without triggers on waits");
		return -EOPNOTSUPP;
	}

	if (profiles && !perfmon_capable()) {
		NL_SET_ERR_MSG(extack, "profiles read stacks, so they need CAP_PERFMON");
		return -EPERM;
	}

	mutex_lock(&rec->lock);
	if (rec->state != RINGSIDE_RECORDING_STATE_NEW) {
		NL_SET_ERR_MSG(extack, "the recording is configured already");
		err = -EALREADY;
		goto out;
	}

	rec->config = *config;
	rec->config.events |= rs_events_always();
	if (config->filter.active)
		rec->config.events |= rs_event_find(RS_FILTER_EVENT);
	if (waits)
		rec->config.events |= rs_event_find(RS_WAITS_EVENT);
	rec->blocked_reasons = config->events &
			       rs_event_find("sched/sched_blocked_reason");

	rec->buffer.flight = config->flight;
	rec->buffer.file_names = config->events & rs_event_find("ringside/file_names");
	rec->buffer.profiles = profiles;
	err = rs_buffer_init(&rec->buffer, config->ring_size, &rec->wait,
			     extack);
	if (err)
		goto out;

	err = enlist(rec, extack);
	if (err)
		rs_buffer_uninit(&rec->buffer);
out:
	mutex_unlock(&rec->lock);
	return err;
}

int rs_recording_add_event(struct rs_recording *rec, u32 id, unsigned int flags,
			   struct netlink_ext_ack *extack)
{
	int err = -EINVAL;

	mutex_lock(&rec->lock);
	if (rec->state == RINGSIDE_RECORDING_STATE_CONFIGURED)
		err = rs_generic_add(&rec->generic, id, flags, extack);
	else
		NL_SET_ERR_MSG(extack, "events are added between configure and start");
	mutex_unlock(&rec->lock);
	return err;
}

int rs_recording_add_counter(struct rs_recording *rec, struct nlattr **attrs,
			     struct netlink_ext_ack *extack)
{
	struct rs_counter *counter = ERR_PTR(-EINVAL);

	mutex_lock(&rec->lock);
	if (rec->state != RINGSIDE_RECORDING_STATE_CONFIGURED || rec->counter)
		NL_SET_ERR_MSG(extack, "one counter is added, between configure and start");
	else if (!rec->buffer.profiles)
		NL_SET_ERR_MSG(extack, "a counter needs the event " RS_MAPPINGS_EVENT);
	else
		counter = rs_counter_create(rec, attrs, extack);
	if (!IS_ERR(counter))
		rec->counter = counter;
	mutex_unlock(&rec->lock);
	return PTR_ERR_OR_ZERO(counter);
}

static void remove_counter(struct rs_recording *rec)
{
	if (rec->counter)
		rs_counter_destroy(rec->counter);
	rec->counter = NULL;
}

/* From any context. */
void rs_recording_name_current(void *recording)
{
	struct rs_recording *rec = recording;
	struct ringside_switch *record;
	struct rs_ring *ring;

	ring = rs_ring_enter(rec->buffer.rings, RINGSIDE_RING_HOT);
	record = rs_ring_reserve(ring, RINGSIDE_REC_RUNNING, sizeof(*record));
	if (record)
		record->next = ringside_task_word(current->pid, current->prio);
	rs_ring_leave(ring);
}

int rs_recording_start(struct rs_recording *rec, struct netlink_ext_ack *extack)
{
	int err;

	mutex_lock(&rec->lock);
	if (rec->state != RINGSIDE_RECORDING_STATE_CONFIGURED) {
		NL_SET_ERR_MSG(extack, "a recording starts once, after it is configured");
		err = -EINVAL;
		goto out;
	}

	err = rs_generic_enable(&rec->generic);
	rec->start_time = ktime_get_boottime_ns();
	err = err ?: rs_events_attach(rec, rec->config.events);
	if (err) {
		NL_SET_ERR_MSG(extack, "cannot attach the probes");
		goto out;
	}

	rs_clock_get();
	rs_filter_refresh(&rec->config.filter);
	rs_generic_start(&rec->generic, rec);
	if (rec->counter)
		rs_counter_start(rec->counter);
	WRITE_ONCE(rec->takes_marks, true);

	/* A task that never leaves its CPU would go unnamed. */
	on_each_cpu(rs_recording_name_current, rec, true);
	set_state(rec, RINGSIDE_RECORDING_STATE_RUNNING);
out:
	mutex_unlock(&rec->lock);
	return err;
}

int rs_recording_stop(struct rs_recording *rec, struct netlink_ext_ack *extack)
{
	int err = 0;

	mutex_lock(&rec->lock);
	if (rec->state == RINGSIDE_RECORDING_STATE_RUNNING) {
		rec->stop_time = ktime_get_boottime_ns();
		WRITE_ONCE(rec->takes_marks, false);
		rs_generic_stop(&rec->generic);
		remove_counter(rec);
		/* This waits out the writers of those three as well. */
		rs_events_detach(rec, rec->config.events);
		rs_clock_put();
		rs_filter_finish(&rec->config.filter);
		set_state(rec, RINGSIDE_RECORDING_STATE_STOPPED);
	} else {
		NL_SET_ERR_MSG(extack, "the recording is not running");
		err = -EINVAL;
	}
	mutex_unlock(&rec->lock);
	return err;
}

void rs_recording_destroy(struct rs_recording *rec)
{
	if (rec->state != RINGSIDE_RECORDING_STATE_NEW) {
		rs_recording_stop(rec, NULL);
		remove_counter(rec);
		/* While it is still listed: modules are busy until it has gone. */
		if (rs_generic_uninit(&rec->generic))
			rs_release_wait_for_owners();

		mutex_lock(&recordings_lock);
		list_del(&rec->node);
		mutex_unlock(&recordings_lock);

		rs_buffer_uninit(&rec->buffer);
		rs_filter_uninit(&rec->config.filter);
		put_pid(rec->owner);
	}
	mutex_destroy(&rec->lock);
	kfree(rec);
}

int rs_recording_for_each(int (*visit)(struct rs_recording *rec, void *data),
			  void *data)
{
	struct rs_recording *rec;
	int ret = 0;

	mutex_lock(&recordings_lock);
	list_for_each_entry(rec, &recordings, node) {
		ret = visit(rec, data);
		if (ret)
			break;
	}
	mutex_unlock(&recordings_lock);
	return ret;
}

static int hangup_if(struct rs_recording *rec, void *id)
{
	if (rec->id != *(u32 *)id)
		return 0;
	if (!uid_eq(rec->uid, current_euid()) && !capable(CAP_KILL))
		return -EPERM;

	WRITE_ONCE(rec->hangup, true);
	wake_up_interruptible_poll(&rec->wait, EPOLLHUP);
	return 1;
}

int rs_recording_hangup(u32 id, struct netlink_ext_ack *extack)
{
	int found = rs_recording_for_each(hangup_if, &id);

	if (found > 0)
		return 0;
	if (found) {
		NL_SET_ERR_MSG(extack, "to end another user's recording needs CAP_KILL");
		return found;
	}

	NL_SET_ERR_MSG(extack, "no recording has that id");
	return -ESRCH;
}
