// SPDX-License-Identifier: GPL-2.0-only

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "probes/markers.h"
#include "registry.h"

/* Each one adds a probe call to every event. */
#define RS_MAX_RECORDINGS	32
#define RS_MAX_ENDED		16

static DEFINE_MUTEX(recordings_lock);
static LIST_HEAD(recordings);
static LIST_HEAD(ended_recordings);
static unsigned int nr_ended;
static u32 last_id;

int rs_registry_add(struct rs_recording *rec, struct netlink_ext_ack *extack)
{
	const char *name = rec->tracer.config.name;
	struct rs_recording *other;
	int count = 0, err = 0;

	mutex_lock(&recordings_lock);
	list_for_each_entry(other, &recordings, node) {
		if (*name && !strcmp(name, other->tracer.config.name)) {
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
	list_add_tail(&rec->node, &recordings);
out:
	mutex_unlock(&recordings_lock);
	return err;
}

static void forget(struct rs_ended *ended)
{
	list_del(&ended->node);
	nr_ended--;
	kfree(ended->note);
	kfree(ended);
}

/* Keeps the list in order of id, by which a dump resumes. */
static void remember(struct rs_recording *rec, u64 elapsed)
{
	struct rs_ended *ended = kzalloc(sizeof(*ended), GFP_KERNEL), *next, *oldest = NULL;
	u64 delivered;

	if (!ended)
		return;

	ended->id = rec->id;
	ended->uid = rec->uid;
	strscpy(ended->name, rec->tracer.config.name, sizeof(ended->name));
	ended->elapsed = elapsed;
	rs_buffer_count(&rec->buffer, &delivered, &ended->lost);
	ended->realtime = ktime_get_real_ns();
	swap(ended->note, rec->note);

	list_for_each_entry(next, &ended_recordings, node)
		if (!oldest || next->realtime < oldest->realtime)
			oldest = next;
	if (nr_ended == RS_MAX_ENDED)
		forget(oldest);

	list_for_each_entry(next, &ended_recordings, node)
		if (next->id > ended->id)
			break;
	list_add_tail(&ended->node, &next->node);
	nr_ended++;
}

void rs_registry_remove(struct rs_recording *rec, u64 elapsed)
{
	mutex_lock(&recordings_lock);
	list_del(&rec->node);
	if (rec->note)
		remember(rec, elapsed);
	kfree(rec->note);
	mutex_unlock(&recordings_lock);
}

int rs_registry_note(struct rs_recording *rec, const char *note)
{
	/* Not charged, since it would keep a dead owner's cgroup from being freed. */
	char *copy = *note ? kstrdup(note, GFP_KERNEL) : NULL;

	if (*note && !copy)
		return -ENOMEM;

	mutex_lock(&recordings_lock);
	swap(rec->note, copy);
	mutex_unlock(&recordings_lock);
	kfree(copy);
	return 0;
}

int rs_registry_for_each(int (*visit)(struct rs_recording *rec, void *data), void *data)
{
	struct rs_recording *rec;
	int ret = 0;

	mutex_lock(&recordings_lock);
	list_for_each_entry(rec, &recordings, node) {
		/* One that is new here is an instant away from being configured. */
		if (rs_recording_state(rec) != RINGSIDE_RECORDING_STATE_NEW)
			ret = visit(rec, data);
		if (ret)
			break;
	}
	mutex_unlock(&recordings_lock);
	return ret;
}

int rs_registry_visit_ended(int (*visit)(struct rs_ended *ended, void *data), void *data)
{
	struct rs_ended *ended, *next;
	int ret = 0;

	mutex_lock(&recordings_lock);
	list_for_each_entry_safe(ended, next, &ended_recordings, node)
		ret = ret ?: visit(ended, data);
	mutex_unlock(&recordings_lock);
	return ret;
}

static bool may_end(kuid_t owner)
{
	return uid_eq(owner, current_euid()) || capable(CAP_KILL);
}

static int forget_if(struct rs_ended *ended, void *id)
{
	if (ended->id != *(u32 *)id)
		return 0;
	if (!may_end(ended->uid))
		return -EPERM;

	forget(ended);
	return 1;
}

static int hangup_if(struct rs_recording *rec, void *id)
{
	if (rec->id != *(u32 *)id)
		return 0;
	if (!may_end(rec->uid))
		return -EPERM;

	/* The worker stops the probes, even if the owner is in no state to. */
	WRITE_ONCE(rec->hangup, true);
	rs_worker_kick(&rec->worker);
	wake_up_interruptible_poll(&rec->wait, EPOLLHUP);
	return 1;
}

int rs_registry_hangup(u32 id, struct netlink_ext_ack *extack)
{
	int found = rs_registry_for_each(hangup_if, &id) ?:
		    rs_registry_visit_ended(forget_if, &id);

	if (found > 0)
		return 0;
	if (found) {
		NL_SET_ERR_MSG(extack, "to end another user's recording needs CAP_KILL");
		return found;
	}

	NL_SET_ERR_MSG(extack, "no recording has that id");
	return -ESRCH;
}

struct mark {
	const char *text;
	unsigned int count;
};

static int mark_one(struct rs_recording *rec, void *data)
{
	struct mark *mark = data;

	if (rs_recording_state(rec) == RINGSIDE_RECORDING_STATE_RUNNING) {
		rs_write_mark(&rec->tracer, mark->text);
		mark->count++;
	}
	return 0;
}

unsigned int rs_registry_mark(const char *text)
{
	struct mark mark = { text };

	rs_registry_for_each(mark_one, &mark);
	return mark.count;
}

void rs_registry_uninit(void)
{
	while (nr_ended)
		forget(list_first_entry(&ended_recordings, struct rs_ended, node));
}
