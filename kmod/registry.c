// SPDX-License-Identifier: GPL-2.0-only

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/poll.h>

#include "probes/markers.h"
#include "registry.h"

/* Each one adds a probe call to every event. */
#define RS_MAX_RECORDINGS	32

static DEFINE_MUTEX(recordings_lock);
static LIST_HEAD(recordings);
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

void rs_registry_remove(struct rs_recording *rec)
{
	mutex_lock(&recordings_lock);
	list_del(&rec->node);
	mutex_unlock(&recordings_lock);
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

static int hangup_if(struct rs_recording *rec, void *id)
{
	if (rec->id != *(u32 *)id)
		return 0;
	if (!uid_eq(rec->uid, current_euid()) && !capable(CAP_KILL))
		return -EPERM;

	/* The worker stops the probes, even if the owner is in no state to. */
	WRITE_ONCE(rec->hangup, true);
	rs_worker_kick(&rec->worker);
	wake_up_interruptible_poll(&rec->wait, EPOLLHUP);
	return 1;
}

int rs_registry_hangup(u32 id, struct netlink_ext_ack *extack)
{
	int found = rs_registry_for_each(hangup_if, &id);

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
