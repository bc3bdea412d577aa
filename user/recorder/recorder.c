// SPDX-License-Identifier: GPL-2.0-only
/*
 * The parts of the recorder are passive. This file has every timer and watch,
 * and each of them leads to advance(), which does all that needs no waiting.
 */

#include <glib-unix.h>
#include <sys/timerfd.h>

#include "base/clock.h"
#include "recorder/flight.h"
#include "recorder/note.h"
#include "recorder/pieces.h"
#include "recorder/recorder.h"
#include "recorder/sizing.h"

#define START_TIME_MAX_NS (60 * NS_PER_SECOND)
#define NEVER UINT64_MAX
/* The module tells of one trigger of each kind in this time, and counts the rest. */
#define HOLDOFF_NS (NS_PER_SECOND / 10)

enum phase {
	READY,
	RECORDING,
	DRAINING, /* the rings, or the queue of snapshots */
	WRITING,  /* the last piece */
	DONE
};

enum watch_id {
	WATCH_TIMER,
	WATCH_CLOCK,
	WATCH_HANGUP,
	WATCH_RINGS,
	WATCH_SNAPSHOT,
	WATCH_SLOT,
	NR_WATCHES = WATCH_SLOT + NR_SLOTS
};

struct watch {
	struct recorder *recorder;
	GSource *source; /* or NULL */
	int fd;
};

/* By boot_time(). One descriptor serves all, set to the earliest. */
struct timers {
	int fd;
	uint64_t set_to;
	uint64_t fired; /* last */
	uint64_t start;
	uint64_t tick;
	uint64_t poll;
	uint64_t deadline;
};

struct recorder {
	struct recorder_config config;
	struct control *control;
	struct drain *drain;
	struct pieces *pieces; /* with neither, the caller has a service */
	struct flight *flight;
	struct patience patience;
	struct summary summary;
	enum phase phase;
	char *note;	  /* that the module has, or NULL */
	bool interrupted; /* a second time gives up on snapshots */

	GMainContext *context;
	struct watch watches[NR_WATCHES];
	struct timers timers;
	int clock_fd; /* readable after a step of the wall clock */

	/* What the caller's service is owed. */
	uint64_t flush_ticket; /* or 0 */
	bool restate_due;
	bool restated_for_end;
};

static gboolean on_ready(int fd, GIOCondition condition, void *data);

/* With @fd -1, stops watching. */
static void watch(struct recorder *r, enum watch_id id, int fd)
{
	struct watch *w = &r->watches[id];

	if (w->source && w->fd == fd)
		return;
	g_clear_pointer(&w->source, g_source_destroy);
	if (fd < 0)
		return;

	*w = (struct watch){ r,
			     g_unix_fd_source_new(fd, id == WATCH_HANGUP ?
							      G_IO_HUP :
							      G_IO_IN),
			     fd };
	g_source_set_callback(w->source, G_SOURCE_FUNC(on_ready), w, NULL);
	g_source_attach(w->source, r->context);
	g_source_unref(w->source);
}

/* Takes @note. */
static void set_note(struct recorder *r, char *note)
{
	if (g_strcmp0(note, r->note))
		control_note(r->control, note ?: "", NULL);
	g_free(r->note);
	r->note = note;
}

static char *note_of(const char *file, const char *error,
		     const struct omissions *omissions)
{
	g_autofree char *path = file && *file && !is_stdout(file) ?
					g_canonicalize_filename(file, NULL) :
					NULL;

	return note_new(path, error, omissions);
}

/* A flight recorder tells of what its next snapshot would lack, and of one that failed. */
static void update_note(struct recorder *r)
{
	const struct omissions *all = &r->drain->checks.omissions;
	struct omissions *now = &r->summary.omissions;

	*now = omissions_since(all, r->flight ? r->drain->settled : 0);
	if (all->until[OMIT_SNAPSHOT])
		omit(now, OMIT_SNAPSHOT, FOR_GOOD, "%s",
		     all->messages[OMIT_SNAPSHOT]);
	set_note(r,
		 note_of(r->pieces ? pieces_name(r->pieces) : NULL, NULL, now));
}

static void release(struct recorder *r)
{
	const struct summary *s = &r->summary;

	set_note(r, s->error && r->config.is_unattended && !s->hung_up ?
			    note_of(s->totals.bytes ? s->file : NULL,
				    s->error->message, &s->omissions) :
			    NULL);
	r->phase = DONE;
	for (int id = 0; id < NR_WATCHES; id++)
		watch(r, id, -1);
	if (r->config.arbiter && r->drain && r->drain->streams.arbiter)
		streams_unbind(&r->drain->streams);
	g_clear_pointer(&r->drain, drain_free);
	g_clear_pointer(&r->pieces, pieces_free);
	g_clear_pointer(&r->flight, flight_free);
	close(r->timers.fd);
	close(r->clock_fd);
	/* Last, since this is what "ringside stop" waits for. */
	control_close(r->control);
}

static void conclude(struct recorder *r, const struct summary *summary)
{
	r->phase = DONE;
	r->config.callbacks.done(r->config.callbacks.data, summary);
	release(r);
}

static void finish(struct recorder *r)
{
	if (r->flight)
		flight_end(r->flight);
	else
		drain_count(r->drain, &r->summary);
	conclude(r, &r->summary);
}

/* A flight recorder's probes stay on until its last snapshot is written. */
static void stop(struct recorder *r)
{
	if (r->phase != RECORDING)
		return;
	r->phase = DRAINING;
	if (r->flight)
		flight_close(r->flight, r->config.flight.at_end);
	else
		drain_stop(r->drain, &r->summary);
	if (r->config.callbacks.stopping)
		r->config.callbacks.stopping(r->config.callbacks.data);
}

static bool is_behind(const struct recorder *r)
{
	return r->drain->behind || !streams_room(&r->drain->streams);
}

static bool needs_another_pass(struct recorder *r)
{
	struct drain *drain = r->drain;

	if (r->pieces)
		return !streams_room(&drain->streams);
	if (drain->behind)
		return false;
	if (r->phase == RECORDING || r->restated_for_end)
		return drain->passes < r->flush_ticket;

	/* The service may have overwritten the tasks. A pass polls them again. */
	drain_restate(drain);
	r->restated_for_end = true;
	return true;
}

static void read_rings(struct recorder *r)
{
	while ((!r->pieces || pieces_have_room(r->pieces)) &&
	       drain_run(r->drain, first_error(&r->summary)) &&
	       needs_another_pass(r))
		continue;
}

/* Each of these three returns whether the recording is over. */
static bool advance_files(struct recorder *r)
{
	bool cut;

	pieces_save(r->pieces);
	read_rings(r);
	if (r->phase == RECORDING && !r->summary.error && !is_behind(r))
		pieces_split_if_due(r->pieces, boot_time() - r->timers.start);

	cut = r->summary.error || r->summary.full;
	if (cut)
		stop(r);
	if (r->phase == DRAINING && (cut || !is_behind(r))) {
		r->phase = WRITING;
		pieces_end(r->pieces);
		pieces_save(r->pieces);
	}
	return r->phase != RECORDING && pieces_are_over(r->pieces);
}

static bool advance_service(struct recorder *r)
{
	struct drain *drain = r->drain;

	if (!r->summary.error)
		read_rings(r);
	if (r->summary.error)
		return true;

	if (r->restate_due && !smb_arbiter_congested(r->config.arbiter)) {
		drain_restate(drain);
		r->restate_due = false;
	}
	if (!drain->behind && r->phase == DRAINING) {
		drain_end(drain, &r->summary);
		return true;
	}
	if (!drain->behind && r->flush_ticket) {
		streams_flush(&drain->streams, 0);
		r->flush_ticket = 0;
	} else {
		smb_arbiter_commit(r->config.arbiter, 0);
	}
	return false;
}

static bool advance_flight(struct recorder *r)
{
	if (!flight_update(r->flight))
		stop(r);
	flight_advance(r->flight);
	return flight_is_over(r->flight);
}

static void set_timer(struct recorder *r)
{
	struct timers *t = &r->timers;
	uint64_t next = MIN(MIN(t->tick, t->poll), t->deadline);

	/* A split that is overdue waits for the output, and not for a time. */
	if (r->pieces && t->start + pieces_split_time(r->pieces) > t->fired)
		next = MIN(next, t->start + pieces_split_time(r->pieces));
	if (r->flight && flight_delay(r->flight))
		next = MIN(next, boot_time() + flight_delay(r->flight));
	if (next == t->set_to)
		return;

	t->set_to = next;
	timerfd_settime(t->fd, TFD_TIMER_ABSTIME,
			&(struct itimerspec){
				.it_value = { (time_t)(next / NS_PER_SECOND),
					      (long)(next % NS_PER_SECOND) } },
			NULL);
}

static void update_watches(struct recorder *r)
{
	/* Full rings stay readable, so they are not watched while they wait. */
	bool reading = r->flight ? !r->summary.hung_up :
				   r->phase == RECORDING && !is_behind(r);

	watch(r, WATCH_RINGS, reading ? r->patience.device : -1);
	if (r->flight)
		watch(r, WATCH_SNAPSHOT, flight_fd(r->flight));
	for (int slot = 0; r->pieces && slot < NR_SLOTS; slot++)
		watch(r, WATCH_SLOT + slot, pieces_fd(r->pieces, slot));
	set_timer(r);
}

static bool is_running(const struct recorder *r)
{
	return r->phase != READY && r->phase != DONE;
}

static void advance(struct recorder *r)
{
	if (!is_running(r))
		return;
	if (r->pieces ? advance_files(r) :
	    r->flight ? advance_flight(r) :
			advance_service(r))
		finish(r);
	else
		update_watches(r);
}

void recorder_end(struct recorder *r, enum ending how)
{
	bool again = r->interrupted && how == END_NOW;
	bool writing = r->flight && flight_fd(r->flight) >= 0;

	if (r->phase == DONE)
		return;
	r->config.flight.at_end &= how != END_AND_DISCARD;
	r->interrupted |= how == END_NOW;
	r->patience.impatient |= r->interrupted;
	stop(r);

	if (r->phase == READY || (how == END_AND_DISCARD && !writing)) {
		conclude(r, NULL);
	} else if (r->flight && again) {
		(void)fail_with(first_error(&r->summary), EINTR,
				"gave up on a snapshot");
		finish(r);
	} else {
		advance(r);
	}
}

/* If @time has come, moves it to one @period from now. */
static bool is_due(uint64_t *time, uint64_t now, uint64_t period)
{
	if (now < *time)
		return false;
	*time = period ? now + period : NEVER;
	return true;
}

static void on_timer(struct recorder *r)
{
	const struct recorder_config *config = &r->config;
	struct timers *t = &r->timers;
	uint64_t now = boot_time();
	bool tick = is_due(&t->tick, now, config->tick_period);

	/* Setting it again also makes its descriptor stop being readable. */
	t->set_to = 0;
	t->fired = now;
	if (is_due(&t->poll, now, config->poll_period) && r->phase == RECORDING)
		r->drain->poll_due = true;
	if (is_due(&t->deadline, now, 0))
		stop(r);
	if (tick && r->flight)
		flight_tick(r->flight);
	advance(r);

	if (tick && r->pieces && r->phase == RECORDING)
		pieces_flush(r->pieces);
	if (tick && r->phase == RECORDING)
		update_note(r);
	if (tick && config->callbacks.tick && r->phase != DONE)
		config->callbacks.tick(config->callbacks.data);
}

/* Sets a timer that never expires, but that a clock step or a resume cancels. */
static void await_clock_step(int fd)
{
	struct itimerspec never = { .it_value.tv_sec = INT64_MAX };

	timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET, &never,
			NULL);
}

static gboolean on_ready(int fd, GIOCondition condition, void *data)
{
	struct watch *w = data;
	struct recorder *r = w->recorder;
	enum watch_id id = w - r->watches;

	switch (id) {
	case WATCH_TIMER:
		on_timer(r);
		break;
	case WATCH_CLOCK:
		await_clock_step(fd);
		r->drain->clocks_due = 0;
		advance(r);
		break;
	case WATCH_HANGUP:
		watch(r, id, -1);
		r->summary.hung_up = true;
		r->patience.impatient = true;
		recorder_end(r, END_PATIENTLY);
		break;
	case WATCH_RINGS:
	case WATCH_SNAPSHOT:
		advance(r);
		break;
	default:
		/* Not after every write, or we would chase our own events. */
		if (pieces_hear(r->pieces, id - WATCH_SLOT) ||
		    !r->watches[WATCH_RINGS].source)
			advance(r);
		break;
	}
	return G_SOURCE_CONTINUE;
}

void recorder_snapshot(struct recorder *r, const char *reason, int client)
{
	if (!r->flight || !is_running(r)) {
		close(client);
		return;
	}
	flight_ask(r->flight, reason, client);
	advance(r);
}

void recorder_fire(struct recorder *r, const char *text, pid_t pid)
{
	if (r->flight && r->phase == RECORDING)
		flight_fire(r->flight, text, pid);
	advance(r);
}

void recorder_flush(struct recorder *r)
{
	if (is_running(r))
		r->flush_ticket = drain_ticket(r->drain);
	advance(r);
}

void recorder_restate(struct recorder *r)
{
	r->restate_due = is_running(r);
	advance(r);
}

bool recorder_split(struct recorder *r, struct smb_arbiter *next)
{
	advance(r);
	if (r->phase != RECORDING || is_behind(r))
		return false;

	drain_end(r->drain, &r->summary);
	streams_flush(&r->drain->streams, 0);
	r->config.arbiter = next;
	drain_attach(r->drain, next, r->config.buffers, NULL);
	return true;
}

bool recorder_resume(struct recorder *r)
{
	if (!r->watches[WATCH_RINGS].source || r->restate_due)
		advance(r);
	return !is_running(r) || (r->phase == RECORDING && !r->flush_ticket);
}

static bool open_output(struct recorder *r, GError **error)
{
	const struct recorder_config *config = &r->config;

	if (config->flight.length)
		r->flight =
			flight_new(config, &r->patience, &r->summary, error);
	else if (!config->arbiter)
		r->pieces = pieces_new(&config->files, &r->patience,
				       &r->summary, error);
	return r->flight || r->pieces || config->arbiter;
}

struct recorder *recorder_new(struct control *control, GMainContext *context,
			      const struct recorder_config *config,
			      GError **error)
{
	struct recorder *r = g_new(struct recorder, 1);

	*r = (struct recorder){
		.config = *config,
		.control = control,
		.patience = { &r->config.callbacks, false,
			      r->config.interrupt_fds, -1 },
		.context = context,
		.timers.fd = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC),
		.clock_fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC),
	};
	if (r->timers.fd < 0 || r->clock_fd < 0)
		set_errno_error(error, "cannot make a timer");
	else if (open_output(r, error))
		return r;
	recorder_free(r);
	return NULL;
}

void recorder_free(struct recorder *r)
{
	if (r->phase != DONE)
		release(r);
	g_clear_error(&r->summary.error);
	g_strfreev(r->summary.files);
	g_free(r->summary.file);
	g_free(r->summary.cpus);
	g_free(r->note);
	g_free(r);
}

bool recorder_configure(struct recorder *r, const struct setup_config *what,
			GPtrArray *warnings, GError **error)
{
	const struct flight_config *flight = &r->config.flight;
	struct setup_config config = *what;
	const struct rings *rings;

	config.capture.flight.length = flight->length + flight->after;
	config.capture.flight.holdoff =
		MIN(flight->cooldown ?: HOLDOFF_NS, HOLDOFF_NS);
	if (choose_ring_size(&config, warnings, error))
		r->drain = drain_new(r->control, &config, warnings, error);
	if (!r->drain)
		return false;

	rings = r->drain->setup.rings;
	r->summary.cpus = g_new0(struct tally, rings->cpus);
	r->summary.ring_size = rings->layout.ring_size;
	r->summary.has_stacks = r->drain->sources.profiles;
	r->summary.omissions = r->drain->checks.omissions;
	r->patience.device = control_device(r->control);
	watch(r, WATCH_HANGUP, r->patience.device);
	return true;
}

/* The kernel has the deadline too, in case this process is suspended. */
static bool start_probes(struct recorder *r, GError **error)
{
	uint64_t limit = r->config.duration;

	/* The time runs from when they are live, but the start needs a limit too. */
	return (!limit ||
		control_stop_after(r->control, limit + START_TIME_MAX_NS,
				   error)) &&
	       drain_start(r->drain, error) &&
	       (!limit || control_stop_after(r->control, limit, error));
}

bool recorder_start(struct recorder *r, GError **error)
{
	const struct recorder_config *config = &r->config;
	struct timers *t = &r->timers;
	uint64_t now;

	if (r->phase != READY)
		return true;
	if (r->pieces && !pieces_begin(r->pieces, r->drain, error))
		return false;
	if (config->arbiter)
		drain_attach(r->drain, config->arbiter, config->buffers, NULL);

	await_clock_step(r->clock_fd);
	t->start = t->fired = boot_time();
	if (!start_probes(r, error))
		return false;
	if (r->flight)
		flight_begin(r->flight, r->drain);
	r->phase = RECORDING;
	update_note(r);

	now = boot_time();
	t->tick = now + config->tick_period;
	t->poll = config->poll_period ? now + config->poll_period : NEVER;
	t->deadline = config->duration ? now + config->duration : NEVER;
	watch(r, WATCH_TIMER, t->fd);
	watch(r, WATCH_CLOCK, r->clock_fd);
	update_watches(r);
	return true;
}

const struct summary *recorder_summary(const struct recorder *r)
{
	return &r->summary;
}

struct progress_counts recorder_progress(const struct recorder *r)
{
	return (struct progress_counts){
		.elapsed = boot_time() - r->timers.start,
		.tally = rings_tally(r->drain->setup.rings),
		.bytes = r->pieces ? pieces_bytes(r->pieces) : 0,
	};
}

const struct patience *recorder_patience(const struct recorder *r)
{
	return &r->patience;
}
