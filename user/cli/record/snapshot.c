// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/contact.h"
#include "cli/record/background.h"
#include "recorder/files/file.h"
#include "cli/record/snapshot.h"
#include "cli/summary.h"
#include "recorder/history.h"

json_t *snapshot_failure(const char *message)
{
	return json_pack("{sb so}", "ok", false, "error", json_text(message));
}

/* The recorder watches this process, and ends it if it has to. */
static bool wait_for_output(struct piece *piece, GError **error)
{
	struct pollfd idle = { .fd = output_idle_fd(piece->output),
			       .events = POLLIN };
	eventfd_t count;

	while (output_status(piece->output).waiting) {
		poll(&idle, 1, -1);
		eventfd_read(idle.fd, &count);
	}
	return piece_check(piece, error);
}

static bool replay(const struct snapshot *snapshot, struct sources *sources,
		   struct piece *piece, struct outcome *outcome, GError **error)
{
	struct control *control = control_open(error);
	bool ok = control &&
		  flight_rewind(sources, control, &outcome->duration, error);

	if (ok)
		piece_attach(piece, sources);
	while (ok && !flight_replay(sources))
		ok = wait_for_output(piece, error);
	ok = ok && flight_finish(sources, &snapshot->trigger, control, error);
	g_clear_pointer(&control, control_close);
	if (!ok)
		return false;

	piece_end(piece, sources);
	return wait_for_output(piece, error) &&
	       piece_count(piece, &outcome->totals);
}

/* Returns the name that the file got. */
static char *write_file(const struct snapshot *snapshot,
			const struct destination *to, struct pipeline *p,
			struct outcome *outcome, GError **error)
{
	struct new_file *file = new_file_open(to, error);
	struct piece *piece;
	char *name = NULL;

	if (!file)
		return NULL;

	piece = piece_new(to, output_new(file->fd, p->options->compress),
			  error);
	if (piece && replay(snapshot, p->sources, piece, outcome, error))
		name = new_file_keep(file, true, error);
	g_clear_pointer(&piece, piece_free);
	new_file_close(file);
	return name;
}

static json_t *write_snapshot(const struct snapshot *snapshot,
			      const struct destination *numbered,
			      struct pipeline *p)
{
	struct outcome outcome = { .sources = p->sources,
				   .strict = p->options->strict };
	struct destination sent = { .name = "the file", .fd = -1 };
	g_autoptr(GError) error = NULL;
	g_autofree char *name = NULL;
	json_t *summary;

	if (snapshot->client >= 0)
		contact_receive(snapshot->client, &sent.fd, 1);
	/* A caller's pipe may stall for good, with nobody left to watch. */
	if (sent.fd >= 0)
		prctl(PR_SET_PDEATHSIG, SIGKILL);

	name = write_file(snapshot, sent.fd < 0 ? numbered : &sent, p, &outcome,
			  &error);
	if (!name)
		return snapshot_failure(error->message);

	outcome.file = sent.fd < 0 ? name : "-";
	summary = summary_new(&outcome);
	json_object_set_new(summary, "trigger",
			    json_text(snapshot->trigger.text));
	if (flight_missed(p->sources, &snapshot->trigger))
		summary_warn(
			summary,
			"the rings no longer held the moment of the trigger");
	summary_set(summary, "trigger_tid", snapshot->trigger.tid);
	return summary;
}

/*
 * It works at a usual priority. As it may get stuck, it holds neither the
 * recording, nor its name, nor the standard streams.
 */
G_GNUC_NORETURN static void be_writer(const struct snapshot *snapshot,
				      const struct destination *numbered,
				      struct pipeline *p, int result)
{
	char *line;

	prctl(PR_SET_NAME, RINGSIDE_HELPER_PREFIX "snap");
	control_close(p->control);
	close(p->contact);
	background_ready(-1);
	setpriority(PRIO_PROCESS, 0, 0);

	/* In one write, so that the recorder never waits for the rest. */
	line = json_line(write_snapshot(snapshot, numbered, p));
	_exit(write(result, line, strlen(line)) < 0);
}

bool snapshot_begin(struct snapshot *snapshot,
		    const struct destination *numbered, struct pipeline *p,
		    GError **error)
{
	uint64_t time = snapshot->trigger.time;
	int ends[2];

	if (!flight_freeze(p->sources,
			   time - MIN(p->options->flight.length, time), error))
		return false;

	if (pipe2(ends, O_CLOEXEC)) {
		flight_thaw(p->sources);
		return fail_errno(error, "cannot make a pipe");
	}

	snapshot->result = ends[0];
	snapshot->writer = fork();
	if (!snapshot->writer)
		be_writer(snapshot, numbered, p, ends[1]);
	if (snapshot->writer < 0)
		set_errno_error(error, "cannot start a writer");
	close(ends[1]);
	flight_thaw(p->sources);
	return snapshot->writer > 0;
}

json_t *snapshot_end(struct snapshot *snapshot)
{
	return json_loadfd(snapshot->result, JSON_DISABLE_EOF_CHECK, NULL) ?:
		       snapshot_failure("the snapshot's writer died");
}

void snapshots_reap(GArray *writers)
{
	for (unsigned int i = writers->len; i--;)
		if (waitpid(g_array_index(writers, pid_t, i), NULL, WNOHANG))
			g_array_remove_index_fast(writers, i);
}

void snapshot_free(struct snapshot *snapshot)
{
	close(snapshot->client);
	close(snapshot->result);
	g_free(snapshot);
}
