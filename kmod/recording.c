// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of a recording.
 *
 *	new --configure--> configured --start--> running --stop--> stopped
 *
 * Stopping only closes the rings, which takes no grace period and so always ends.
 * The worker detaches the probes afterwards, for however long that takes. Until
 * then they may run, so it holds a reference for them.
 */

#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <net/genetlink.h>

#include "clock.h"
#include "counter.h"
#include "events.h"
#include "filter.h"
#include "compat/tracing.h"
#include "overdue.h"
#include "probes/counter.h"
#include "probes/sched.h"
#include "probes/timing.h"
#include "recording.h"
#include "registry.h"
#include "symbols.h"
#include "tracer.h"

/* How long the worker may take over a job. Each generic event takes it longer. */
#define RS_JOB_TIMEOUT		(20 * HZ)
#define RS_EVENT_TIMEOUT	(HZ / 10)
/* How long a close waits. Enough for PREEMPT_RT, which expedites no grace period. */
#define RS_CLOSE_TIMEOUT	(3 * HZ)

/* Recordings that have removed probes, and still wait for the grace period. */
static atomic_t nr_detaching;

static void set_state(struct rs_recording *rec, enum ringside_recording_state state)
{
	/* Pairs with rs_recording_state(), and publishes that state's fields. */
	smp_store_release(&rec->state, state);
	rs_worker_kick(&rec->worker);
}

/* Only while it runs does the worker leave its attachments and its counter alone. */
static void take_stock(struct rs_recording *rec)
{
	struct rs_withheld *withheld = &rec->withheld;

	lockdep_assert_held(&rec->lock);
	if (rec->state != RINGSIDE_RECORDING_STATE_RUNNING)
		return;

	rs_events_count_missed(&rec->attached);
	rs_functions_count_missed(&rec->functions);
	withheld->triggers_held = atomic64_read(&rec->tracer.triggers_held);
	withheld->untimed = atomic64_read(&rec->tracer.untimed);
	withheld->cgroups_missed = rs_filter_missed(&rec->tracer.config.filter);
	withheld->late_cpus = atomic_read(&rec->generic.late_cpus);
	if (rec->counter) {
		withheld->throttled = atomic64_read(&rec->counter->throttled);
		withheld->late_cpus = max_t(u32, withheld->late_cpus,
					    atomic_read(&rec->counter->late_cpus));
	}
}

static void stop(struct rs_recording *rec)
{
	struct rs_filter *filter = &rec->tracer.config.filter;

	lockdep_assert_held(&rec->lock);
	if (rec->state == RINGSIDE_RECORDING_STATE_STOPPED)
		return;

	take_stock(rec);
	rs_buffer_close(&rec->buffer);
	rec->stop_time = ktime_get_boottime_ns();
	rec->unmatched = rs_filter_finish(filter);
	set_state(rec, RINGSIDE_RECORDING_STATE_STOPPED);
}

/* For the worker: returns once the recording has stopped, by its hand or another's. */
static void watch(struct rs_recording *rec)
{
	while (rs_recording_state(rec) == RINGSIDE_RECORDING_STATE_RUNNING) {
		ktime_t now = ktime_get(), until = READ_ONCE(rec->deadline);

		if (now >= until || READ_ONCE(rec->hangup)) {
			mutex_lock(&rec->lock);
			stop(rec);
			mutex_unlock(&rec->lock);
			return;
		}
		if (rs_overdue_scan(&rec->tracer))
			until = min(until, ktime_add_ns(now, RS_OVERDUE_PERIOD_NS));
		rs_worker_sleep(&rec->worker, until);
	}
}

/* The counters are switched off first, since the rest can stall. */
static void tear_down(struct rs_recording *rec)
{
	bool started = !list_empty(&rec->attached);

	rs_generic_disable(&rec->generic);
	if (rec->counter)
		rs_counter_disable(rec->counter);
	if (started)
		rs_clock_put();

	atomic_inc(&nr_detaching);
	rs_events_detach(&rec->attached);
	rs_functions_release(&rec->functions);
	rs_tracer_sync(&rec->tracer);
	rs_buffer_sync(&rec->buffer);
	atomic_dec(&nr_detaching);

	if (rec->counter) {
		rs_wait_out_srcu_stall();
		rs_counter_destroy(rec->counter);
	}
}

/* A new probe waits for the grace period of one that was removed, if that is pending. */
static void wait_for_detaches(void)
{
	if (atomic_read(&nr_detaching))
		rs_wait_out_srcu_stall();
}

static int start(struct rs_recording *rec, void *data, struct netlink_ext_ack *extack)
{
	struct rs_tracer *tr = &rec->tracer;
	int err = rs_generic_enable(&rec->generic);

	if (tr->timing)
		tr->timing->start = ktime_get_boottime_ns();

	err = err ?: rs_events_attach(&rec->attached, tr);
	if (err) {
		NL_SET_ERR_MSG(extack, "cannot attach the probes");
		goto err_detach;
	}

	rs_filter_refresh(&tr->config.filter);
	err = rs_functions_start(&rec->functions, extack);
	if (err)
		goto err_detach;

	rs_clock_get();
	rs_generic_start(&rec->generic, tr);
	if (rec->counter)
		rs_counter_enable(rec->counter);
	return 0;

err_detach:
	rs_events_detach(&rec->attached);
	return err;
}

/*
 * Attaching takes milliseconds, in which a task's fork could be recorded and its
 * switches not. So the rings open only once every probe is there.
 */
static void open_rings(struct rs_recording *rec)
{
	lockdep_assert_held(&rec->lock);

	preempt_disable();
	WRITE_ONCE(rec->start_time, ktime_get_boottime_ns());
	rs_buffer_open(&rec->buffer);
	preempt_enable();

	/* A task that never leaves its CPU would go unnamed. */
	on_each_cpu(rs_write_running, &rec->tracer, true);
	set_state(rec, RINGSIDE_RECORDING_STATE_RUNNING);
}

/* For the worker: does the job, if there is one, and answers its request. */
static void serve(struct rs_recording *rec)
{
	struct netlink_ext_ack extack = {};
	struct rs_job *job = &rec->job;
	const struct cred *own;
	int err;

	/* Pairs with defer(). */
	if (!smp_load_acquire(&job->run))
		return;

	wait_for_detaches();
	own = override_creds(job->cred);
	err = job->run(rec, job->data, &extack);
	revert_creds(own);
	put_cred(job->cred);
	cancel_delayed_work_sync(&job->overdue);

	mutex_lock(&rec->lock);
	if (rec->state == RINGSIDE_RECORDING_STATE_STOPPED)
		err = err ?: -ECANCELED;
	else if (!err && job->run == start)
		open_rings(rec);
	job->run = NULL;
	rs_request_answer(&job->request, err, &extack);
	mutex_unlock(&rec->lock);
}

static void run_worker(struct rs_worker *worker)
{
	struct rs_recording *rec = container_of(worker, struct rs_recording, worker);
	LIST_HEAD(rest);

	while (rs_recording_state(rec) < RINGSIDE_RECORDING_STATE_RUNNING) {
		rs_worker_sleep(worker, KTIME_MAX);
		serve(rec);
	}
	/* A job that was left just before the stop still owns its data. */
	serve(rec);

	watch(rec);
	tear_down(rec);

	rs_generic_release_first(&rec->generic, &rest);
	rec->lingers = !list_empty(&rest);
	complete(&rec->torn_down);
	rs_recording_put(rec);
	rs_generic_release_rest(&rest);
}

/* The job goes on, since nothing can interrupt it, but the recording is over. */
static void give_up(struct work_struct *work)
{
	struct rs_recording *rec = container_of(work, struct rs_recording, job.overdue.work);
	struct netlink_ext_ack extack = {};

	NL_SET_ERR_MSG(&extack, "the kernel's tracing is stalled; a real-time task may own a CPU");
	mutex_lock(&rec->lock);
	stop(rec);
	rs_request_answer(&rec->job.request, -ETIMEDOUT, &extack);
	mutex_unlock(&rec->lock);
}

static bool takes_job(struct rs_recording *rec)
{
	lockdep_assert_held(&rec->lock);
	return rec->state == RINGSIDE_RECORDING_STATE_CONFIGURED && !rec->job.run;
}

static int defer(struct rs_recording *rec, const struct rs_request *request,
		 rs_job_fn *run, void *data)
{
	struct rs_job *job = &rec->job;

	job->data = data;
	job->cred = get_current_cred();
	rs_request_hold(&job->request, request);
	queue_delayed_work(system_dfl_wq, &job->overdue,
			   RS_JOB_TIMEOUT + rec->generic.count * RS_EVENT_TIMEOUT);

	/* Pairs with serve(). */
	smp_store_release(&job->run, run);
	rs_worker_kick(&rec->worker);
	return RS_DEFERRED;
}

struct rs_recording *rs_recording_create(void)
{
	struct rs_recording *rec = kvzalloc(sizeof(*rec), GFP_KERNEL_ACCOUNT);

	if (!rec)
		return NULL;

	rs_symbols_get();
	kref_init(&rec->refs);
	mutex_init(&rec->lock);
	INIT_DELAYED_WORK(&rec->job.overdue, give_up);
	rec->deadline = KTIME_MAX;
	INIT_LIST_HEAD(&rec->attached);
	rs_functions_init(&rec->functions);
	rs_generic_init(&rec->generic);
	init_completion(&rec->torn_down);
	init_waitqueue_head(&rec->wait);
	return rec;
}

static int configure(struct rs_recording *rec, const struct rs_config *config,
		     struct netlink_ext_ack *extack)
{
	struct rs_tracer *tr = memset(&rec->tracer, 0, sizeof(rec->tracer));
	int err;

	rec->buffer.needs = (config->flight ? RINGSIDE_FOR_FLIGHT : 0) |
			    (rs_wants(config, file_names) ? RINGSIDE_FOR_FILE_NAMES : 0) |
			    (rs_wants(config, mappings) ? RINGSIDE_FOR_PROFILES : 0) |
			    (rs_wants(config, calls) ? RINGSIDE_FOR_CALLS : 0) |
			    (rs_wants(config, functions) ? RINGSIDE_FOR_CALLS : 0);
	err = rs_buffer_init(&rec->buffer, config->ring_size, &rec->wait, extack);
	if (err)
		return err;

	tr->rings = rec->buffer.rings;
	tr->config = *config;
	err = rs_tracer_init(tr);
	if (err)
		goto err_tracer;

	err = rs_worker_init(&rec->worker, run_worker);
	if (err == -EBUSY)
		NL_SET_ERR_MSG(extack, "too many earlier recordings are still being released");
	if (err)
		goto err_worker;

	err = rs_registry_add(rec, extack);
	if (err)
		goto err_registry;

	tr->owner = get_pid(task_tgid(current));
	tr->worker = rec->worker.task;
	rec->uid = current_euid();
	kref_get(&rec->refs);
	set_state(rec, RINGSIDE_RECORDING_STATE_CONFIGURED);
	return 0;

err_registry:
	rs_worker_discard(&rec->worker);
err_worker:
	rs_tracer_uninit(tr);
err_tracer:
	rs_buffer_uninit(&rec->buffer);
	if (err == -ENOMEM)
		NL_SET_ERR_MSG(extack, "out of memory");
	return err;
}

int rs_recording_configure(struct rs_recording *rec,
			   const struct rs_config *config,
			   struct netlink_ext_ack *extack)
{
	int err = -EALREADY;

	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	if (rec->state == RINGSIDE_RECORDING_STATE_NEW)
		err = configure(rec, config, extack);
	else
		NL_SET_ERR_MSG(extack, "the recording is configured already");
	mutex_unlock(&rec->lock);
	return err;
}

static int add_event(struct rs_recording *rec, void *event, struct netlink_ext_ack *extack)
{
	return rs_generic_add(&rec->generic, event, extack);
}

int rs_recording_add_event(struct rs_recording *rec, const struct rs_request *request,
			   u32 id, unsigned int flags, struct netlink_ext_ack *extack)
{
	struct rs_generic_event *event = ERR_PTR(-EINVAL);
	int err;

	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	if (takes_job(rec))
		event = rs_generic_event_create(id, flags, extack);
	else
		NL_SET_ERR_MSG(extack, "events are added between configure and start, in turn");
	err = PTR_ERR_OR_ZERO(event) ?: defer(rec, request, add_event, event);
	mutex_unlock(&rec->lock);
	return err;
}

static int add_counter(struct rs_recording *rec, void *counter, struct netlink_ext_ack *extack)
{
	int err = rs_counter_open(counter, extack);

	if (!err)
		rec->counter = counter;
	return err;
}

int rs_recording_add_counter(struct rs_recording *rec, const struct rs_request *request,
			     struct nlattr **attrs, struct netlink_ext_ack *extack)
{
	struct rs_counter *counter = ERR_PTR(-EINVAL);
	int err;

	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	if (!takes_job(rec) || rec->counter)
		NL_SET_ERR_MSG(extack, "one counter is added, between configure and start");
	else if (!rs_wants(&rec->tracer.config, mappings))
		NL_SET_ERR_MSG(extack, "a counter needs the event ringside/mappings");
	else
		counter = rs_counter_create(&rec->tracer, attrs, extack);
	err = PTR_ERR_OR_ZERO(counter) ?: defer(rec, request, add_counter, counter);
	mutex_unlock(&rec->lock);
	return err;
}

static int add_probe(struct rs_recording *rec, void *function, struct netlink_ext_ack *extack)
{
	return rs_functions_add(&rec->functions, function, extack);
}

int rs_recording_add_probe(struct rs_recording *rec, const struct rs_request *request,
			   struct nlattr **attrs, struct netlink_ext_ack *extack)
{
	struct rs_function *function = ERR_PTR(-EINVAL);
	int err;

	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	if (!takes_job(rec))
		NL_SET_ERR_MSG(extack, "probes are added between configure and start, in turn");
	else if (!rs_wants(&rec->tracer.config, functions))
		NL_SET_ERR_MSG(extack, "a probe needs the event ringside/functions");
	else
		function = rs_function_create(&rec->tracer, attrs, extack);
	err = PTR_ERR_OR_ZERO(function) ?: defer(rec, request, add_probe, function);
	mutex_unlock(&rec->lock);
	return err;
}

int rs_recording_plan_calls(struct rs_recording *rec, const struct nlmsghdr *request,
			    struct netlink_ext_ack *extack)
{
	const struct nlattr *attr;
	int rem, err = 0;

	if (!perfmon_capable()) {
		NL_SET_ERR_MSG(extack, "a plan reads programs' memory, so it needs CAP_PERFMON");
		return -EPERM;
	}

	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	if (!takes_job(rec) || !rec->tracer.operands) {
		NL_SET_ERR_MSG(extack, "plans are for ringside/calls, between configure and start");
		err = -EINVAL;
		goto out;
	}
	nlmsg_for_each_attr(attr, request, GENL_HDRLEN, rem)
		if (nla_type(attr) == RINGSIDE_A_PLAN)
			err = err ?: rs_tracer_plan_call(&rec->tracer, nla_data(attr));
	if (err)
		NL_SET_ERR_MSG(extack, "a call's plan is out of range");
out:
	mutex_unlock(&rec->lock);
	return err;
}

int rs_recording_start(struct rs_recording *rec, const struct rs_request *request,
		       struct netlink_ext_ack *extack)
{
	int err = -EINVAL;

	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	if (takes_job(rec))
		err = defer(rec, request, start, NULL);
	else
		NL_SET_ERR_MSG(extack, "a recording starts once, after it is configured");
	mutex_unlock(&rec->lock);
	return err;
}

/* The worker may have stopped it first, which is no error. */
int rs_recording_stop(struct rs_recording *rec, struct netlink_ext_ack *extack)
{
	int err = 0;

	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	if (rec->state >= RINGSIDE_RECORDING_STATE_RUNNING) {
		stop(rec);
	} else {
		NL_SET_ERR_MSG(extack, "the recording is not running");
		err = -EINVAL;
	}
	mutex_unlock(&rec->lock);
	return err;
}

int rs_recording_stop_after(struct rs_recording *rec, u64 duration,
			    struct netlink_ext_ack *extack)
{
	if (rs_recording_state(rec) == RINGSIDE_RECORDING_STATE_NEW) {
		NL_SET_ERR_MSG(extack, "the recording is not configured");
		return -EINVAL;
	}

	WRITE_ONCE(rec->deadline, ktime_add_safe(ktime_get(), min_t(u64, duration, KTIME_MAX)));
	rs_worker_kick(&rec->worker);
	return 0;
}

int rs_recording_check(struct rs_recording *rec, struct rs_withheld *withheld)
{
	if (mutex_lock_killable(&rec->lock))
		return -EINTR;
	take_stock(rec);
	*withheld = rec->withheld;
	mutex_unlock(&rec->lock);
	return 0;
}

u64 rs_recording_elapsed(struct rs_recording *rec)
{
	enum ringside_recording_state state = rs_recording_state(rec);
	u64 start_time = READ_ONCE(rec->start_time);

	if (state == RINGSIDE_RECORDING_STATE_RUNNING)
		return ktime_get_boottime_ns() - start_time;
	if (state == RINGSIDE_RECORDING_STATE_STOPPED && start_time)
		return max(rec->stop_time, start_time) - start_time;
	return 0;
}

static void release(struct kref *refs)
{
	struct rs_recording *rec = container_of(refs, struct rs_recording, refs);

	if (rec->state != RINGSIDE_RECORDING_STATE_NEW) {
		rs_worker_uninit(&rec->worker);
		rs_buffer_uninit(&rec->buffer);
		rs_filter_uninit(&rec->tracer.config.filter);
		rs_tracer_uninit(&rec->tracer);
		put_pid(rec->tracer.owner);
	}
	mutex_destroy(&rec->lock);
	rs_symbols_put();
	kvfree(rec);
}

void rs_recording_put(struct rs_recording *rec)
{
	kref_put(&rec->refs, release);
}

/* It waits a little, so that a close usually leaves no module busy, ours included. */
void rs_recording_close(struct rs_recording *rec)
{
	if (rs_recording_state(rec) != RINGSIDE_RECORDING_STATE_NEW) {
		mutex_lock(&rec->lock);
		stop(rec);
		mutex_unlock(&rec->lock);

		if (wait_for_completion_killable_timeout(&rec->torn_down, RS_CLOSE_TIMEOUT) > 0 &&
		    !rec->lingers)
			rs_worker_join(&rec->worker);
		rs_registry_remove(rec, rs_recording_elapsed(rec));
	}
	rs_recording_put(rec);
}
