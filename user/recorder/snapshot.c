// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/contact.h"
#include "recorder/files/file.h"
#include "recorder/piece.h"
#include "recorder/snapshot.h"

/* Memory shared with the writer. The summary's pointers stay inside it. */
struct snapshot_result {
	_Atomic bool to_client; /* it goes to a file that the client sent */
	_Atomic bool complete;
	struct summary summary;
	char file[PATH_MAX];
	char failure[3 * PATH_MAX]; /* or empty */
	struct tally cpus[];
};

struct snapshot *snapshot_new(const struct trigger *trigger, int client)
{
	struct snapshot snapshot = { *trigger, client, .ended = -1 };

	return g_memdup2(&snapshot, sizeof(snapshot));
}

void snapshot_free(struct snapshot *s)
{
	if (s->result)
		munmap(s->result, s->result_size);
	g_clear_pointer(&s->triggers, g_array_unref);
	close(s->client);
	close(s->ended);
	g_free(s);
}

/* There is no limit here: the recorder ends a writer that is stuck. */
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

static bool replay(const struct snapshot *s, struct history *history,
		   struct piece *piece, GError **error)
{
	struct summary *summary = &s->result->summary;
	struct control *control = control_open(error);
	bool ok = control &&
		  history_rewind(history, control, &summary->duration, error);

	if (ok)
		piece_attach(piece, history->drain, history->clocks);
	while (ok && !history_replay(history))
		ok = wait_for_output(piece, error);
	ok = ok && history_finish(history, &s->trigger, control, error);
	g_clear_pointer(&control, control_close);
	if (!ok)
		return false;

	piece_end(piece, history->drain, summary);
	drain_count(history->drain, summary);
	return wait_for_output(piece, error) &&
	       piece_count(piece, &summary->totals);
}

/* Returns the name that the file got. */
static char *write_file(const struct snapshot *s, struct history *history,
			const struct destination *to,
			const struct files_config *config, GError **error)
{
	struct new_file *file = new_file_open(to, error);
	struct piece *piece;
	char *name = NULL;

	if (!file)
		return NULL;
	piece = piece_new(to, &file->output, config, error);
	if (piece && replay(s, history, piece, error) &&
	    new_file_keep(file, true, error))
		name = g_strdup(file->name);
	g_clear_pointer(&piece, piece_free);
	new_file_close(file);
	return name;
}

static void write_snapshot(const struct snapshot *s, struct history *history,
			   const struct destination *numbered,
			   const struct files_config *config)
{
	struct destination sent = { .name = "the file", .fd = -1 };
	struct snapshot_result *result = s->result;
	g_autoptr(GError) error = NULL;
	g_autofree char *name = NULL;

	if (s->client >= 0)
		contact_receive(s->client, &sent.fd, 1);
	/* A client's pipe may stall for good, so do not outlive the recorder. */
	result->to_client = sent.fd >= 0;
	if (result->to_client)
		prctl(PR_SET_PDEATHSIG, SIGKILL);

	result->summary = (struct summary){
		.file = result->file,
		.cpus = result->cpus,
		.ring_size = history->drain->setup.rings->layout.ring_size,
		.has_stacks = history->drain->sources.profiles,
	};
	name = write_file(s, history, sent.fd < 0 ? numbered : &sent, config,
			  &error);
	if (name)
		g_strlcpy(result->file, sent.fd < 0 ? name : "-",
			  sizeof(result->file));
	else
		g_strlcpy(result->failure, error->message,
			  sizeof(result->failure));
	result->complete = true;
}

static bool fork_writer(struct snapshot *s, struct history *history,
			const struct recorder_config *config,
			const struct destination *numbered, GError **error)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(error, "cannot make a pipe");
	s->ended = ends[0];
	s->writer = fork();
	if (!s->writer) {
		/* It may get stuck, so it must not keep the recording alive. */
		prctl(PR_SET_NAME, RINGSIDE_HELPER_PREFIX "snap");
		control_close(history->drain->setup.control);
		config->callbacks.forked(config->callbacks.data);
		setpriority(PRIO_PROCESS, 0, 0);
		write_snapshot(s, history, numbered, &config->files);
		/* Say so now, as the exit can wait for a file system. */
		_exit(write(ends[1], "", 1) < 0);
	}
	if (s->writer < 0)
		set_errno_error(error, "cannot start a writer");
	close(ends[1]);
	return s->writer > 0;
}

bool snapshot_begin(struct snapshot *s, struct history *history,
		    const struct recorder_config *config,
		    const struct destination *numbered, GError **error)
{
	uint64_t time = s->trigger.time;
	void *result;
	bool ok;

	s->result_size =
		sizeof(*s->result) +
		history->drain->setup.rings->cpus * sizeof(struct tally);
	result = mmap(NULL, s->result_size, PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (result == MAP_FAILED)
		return fail_errno(error, "cannot map memory");
	s->result = result;

	ok = history_freeze(history, time - MIN(config->flight.length, time),
			    error) &&
	     fork_writer(s, history, config, numbered, error);
	history_thaw(history);
	s->triggers = g_array_copy(history->triggers);
	s->frozen_at = history->frozen_at;
	return ok;
}

bool snapshot_is_for_client(const struct snapshot *s)
{
	return s->result->to_client;
}

bool snapshot_has_ended(const struct snapshot *s)
{
	return poll(&(struct pollfd){ s->ended, POLLIN, 0 }, 1, 0) > 0;
}

const struct summary *snapshot_summary(const struct snapshot *s,
				       const char **failure)
{
	const struct snapshot_result *result = s->result;

	*failure = result->complete ? result->failure :
				      "the snapshot's writer died";
	return **failure ? NULL : &result->summary;
}
