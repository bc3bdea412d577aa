/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording, and the commands that configure, start and stop it. */
#ifndef _RINGSIDE_RECORDING_H
#define _RINGSIDE_RECORDING_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/uidgid.h>

#include "buffer.h"
#include "functions.h"
#include "generic.h"
#include "probe.h"
#include "request.h"
#include "worker.h"

struct rs_recording;

typedef int rs_job_fn(struct rs_recording *rec, void *data, struct netlink_ext_ack *extack);

/**
 * struct rs_job - a command that the worker has been left to finish
 * @run: or NULL if there is none. It owns @data.
 * @data: for @run
 * @cred: the sender's credentials, which perf checks when a counter is created
 * @request: to be answered
 * @overdue: answers it with an error if the worker takes too long
 */
struct rs_job {
	rs_job_fn *run;
	void *data;
	const struct cred *cred;
	struct rs_request request;
	struct delayed_work overdue;
};

/* What the kernel has kept from a recording. uapi/ringside.yaml has the meanings. */
struct rs_withheld {
	u64 throttled;
	u64 triggers_held;
	u64 untimed;
	u32 late_cpus;
	u32 cgroups_missed;
};

/**
 * struct rs_recording - what an open file of the device owns
 * @tracer: what the probes see. The fields from here to @uid are valid once it is configured.
 * @buffer: the rings
 * @worker: attaches and detaches the probes, and ends the recording on time
 * @id: for other openers to name it by
 * @uid: of the user who configured it
 * @refs: held by the file, by the worker, and by each dump
 * @lock: serialises commands, and guards @job and changes of @state. The worker
 *	never stalls while it holds this, and mmap, poll and status do without it.
 * @job: there is at most one
 * @state: only moves forward
 * @start_time: boot clock; 0 if it was never started
 * @stop_time: boot clock
 * @deadline: when the worker will stop it, on the monotonic clock
 * @unmatched: the filters that had let nothing through by the stop
 * @withheld: as of the last check, or of the stop
 * @hangup: somebody has asked for the recording to end
 * @attached: the fast lane's sources. Like the next three, changed only by @worker.
 * @generic: the events of the generic lane
 * @counter: that samples the CPUs; or NULL
 * @functions: the probes that its owner has added
 * @torn_down: a close waits for this; @worker completes it after detaching the probes
 * @lingers: @worker has generic events left to release after that, so a close does not join it
 * @wait: the reader sleeps here
 * @node: in the list of configured recordings
 * @note: its owner's, or NULL. The lock of that list guards it.
 */
struct rs_recording {
	struct rs_tracer tracer;
	struct rs_buffer buffer;
	struct rs_worker worker;
	u32 id;
	kuid_t uid;

	struct kref refs;
	struct mutex lock; /* see above */
	struct rs_job job;
	enum ringside_recording_state state;
	u64 start_time;
	u64 stop_time;
	ktime_t deadline;
	u32 unmatched;
	struct rs_withheld withheld;
	bool hangup;

	struct list_head attached;
	struct rs_generic generic;
	struct rs_counter *counter;
	struct rs_functions functions;
	struct completion torn_down;
	bool lingers;

	wait_queue_head_t wait;
	struct list_head node;
	char *note;
};

static inline enum ringside_recording_state
rs_recording_state(struct rs_recording *rec)
{
	/* Pairs with set_state(). */
	return smp_load_acquire(&rec->state);
}

struct rs_recording *rs_recording_create(void);
/* For the file's release. Stops it if need be, and puts the file's reference. */
void rs_recording_close(struct rs_recording *rec);
void rs_recording_put(struct rs_recording *rec);

/* On success, the recording owns @config's filter. */
int rs_recording_configure(struct rs_recording *rec,
			   const struct rs_config *config,
			   struct netlink_ext_ack *extack);
/* @request has the plans. */
int rs_recording_plan_calls(struct rs_recording *rec, const struct nlmsghdr *request,
			    struct netlink_ext_ack *extack);
/* These four return an error, or RS_DEFERRED and answer @request later. */
int rs_recording_add_event(struct rs_recording *rec, const struct rs_request *request,
			   u32 id, unsigned int flags, struct netlink_ext_ack *extack);
int rs_recording_add_counter(struct rs_recording *rec, const struct rs_request *request,
			     struct nlattr **attrs, struct netlink_ext_ack *extack);
int rs_recording_add_probe(struct rs_recording *rec, const struct rs_request *request,
			   struct nlattr **attrs, struct netlink_ext_ack *extack);
int rs_recording_start(struct rs_recording *rec, const struct rs_request *request,
		       struct netlink_ext_ack *extack);
int rs_recording_stop(struct rs_recording *rec, struct netlink_ext_ack *extack);
int rs_recording_stop_after(struct rs_recording *rec, u64 duration,
			    struct netlink_ext_ack *extack);
/* Counts the calls that kprobes have missed by now as lost, and fills in the rest. */
int rs_recording_check(struct rs_recording *rec, struct rs_withheld *withheld);
/* For how many ns its probes have been recording. */
u64 rs_recording_elapsed(struct rs_recording *rec);

#endif
