// SPDX-License-Identifier: GPL-2.0-only

#include <glib-unix.h>
#include <sys/socket.h>

#include "capture/module.h"
#include "base/contact.h"
#include "cli/record/elevate.h"
#include "base/invoker.h"
#include "cli/text.h"
#include "cli/verbs.h"
#include "cli/watch.h"

#define LIVE 0xff
#define SNAPSHOT 's'

static const int passed_fds[] = { STDOUT_FILENO, STDERR_FILENO };

struct remote {
	struct recorder_handle recorder;
	int socket;
	struct watch watch;
	unsigned int timer; /* while it is watched, or 0 */
};

static void send_byte(int fd, uint8_t byte)
{
	contact_send(fd, byte, NULL, 0);
}

/* -1 if the other side has gone. */
static int receive_byte(int fd)
{
	return contact_receive(fd, NULL, 0);
}

/* A name such as /dev/fd/3 means another file, or none, to the recorder. */
static void send_destination(int fd, const struct destination *to)
{
	contact_send(fd, is_stdout(to->name), &to->fd, to->fd >= 0);
}

static bool receive_destination(int fd, struct destination *to)
{
	int byte = contact_receive(fd, &to->fd, 1);

	if (byte > 0)
		to->name = "-";
	return byte >= 0;
}

static bool run_sudo(const struct record_options *options, const char *contact,
		     GError **error)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	const char *need = module_is_loaded() ? "open " CONTROL_DEVICE :
						"load the module";
	g_autofree char *complaint = NULL;
	g_auto(GStrv) argv = NULL;
	int status = -1;

	g_strv_builder_add_many(builder, "sudo", "--", self ?: "ringside",
				"record", "--internal-front", contact, NULL);
	for (int i = 0; i < options->nr_typed; i++)
		g_strv_builder_add(builder, options->typed[i]);
	argv = g_strv_builder_end(builder);

	if (!g_spawn_sync(NULL, argv, NULL,
			  G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
			  NULL, NULL, NULL, &complaint, &status, NULL))
		return fail_with(error, EACCES,
				 "no permission to %s, and no sudo" SEE_DOCTOR,
				 need);
	if (!status)
		return true;

	g_strchomp(complaint);
	return fail_with(
		error, EACCES,
		"no permission to %s, and sudo did not grant it (%s)" SEE_DOCTOR,
		need, g_strchug(strrchr(complaint, '\n') ?: complaint));
}

static int start_recorder(const struct record_options *options, GError **error)
{
	char contact[CONTACT_NAME_SIZE];
	int listener = contact_listen(contact, error), fd = -1;

	if (listener < 0)
		return -1;
	if (run_sudo(options, contact, error)) {
		fd = contact_accept(listener);
		if (fd < 0)
			set_errno_error(error, "cannot reach the recorder");
	}
	close(listener);
	if (fd < 0)
		return -1;

	/* If this fails, so does the read that follows it. */
	contact_send(fd, options->has_command, passed_fds,
		     G_N_ELEMENTS(passed_fds));
	send_destination(fd, &options->files.output);
	send_destination(fd, &options->json);
	return fd;
}

static int receive_status(int fd)
{
	int status = receive_byte(fd);

	if (status >= 0)
		return status;
	say("the recorder died");
	return EXIT_FAILURE;
}

static void leave_remote(struct remote *remote, bool ok)
{
	while (g_source_remove_by_user_data(remote))
		continue;
	remote->recorder.ok = ok;
	remote->recorder.done = true;
}

static gboolean on_recorder(int fd, GIOCondition condition, void *remote)
{
	leave_remote(remote, receive_status(fd) == EXIT_SUCCESS);
	return G_SOURCE_REMOVE;
}

static gboolean on_watch(void *data)
{
	struct remote *remote = data;
	GError *error = NULL;

	if (!watch_check(&remote->watch, &error)) {
		report(error);
		leave_remote(remote, false);
	}
	return G_SOURCE_CONTINUE;
}

static void end_remote(struct recorder_handle *recorder, enum ending how)
{
	struct remote *remote = (struct remote *)recorder;

	if (recorder->done)
		return;
	send_byte(remote->socket, how);
	if (how == END_NOW && !remote->timer)
		remote->timer =
			g_timeout_add(WATCH_PERIOD_MS, on_watch, remote);
}

static void snapshot_remote(struct recorder_handle *recorder)
{
	send_byte(((struct remote *)recorder)->socket, SNAPSHOT);
}

static void free_remote(struct recorder_handle *recorder)
{
	close(((struct remote *)recorder)->socket);
	g_free(recorder);
}

int elevate(const struct record_options *options,
	    struct recorder_handle **recorder)
{
	GError *error = NULL;
	int fd = start_recorder(options, &error), status;
	struct remote *remote;

	if (fd < 0)
		return report(error);

	status = receive_status(fd);
	if (status != LIVE) {
		close(fd);
		return status;
	}

	remote = g_new(struct remote, 1);
	*remote = (struct remote){ { .end = end_remote,
				     .snapshot = snapshot_remote,
				     .free = free_remote,
				     .reloader = -1 },
				   .socket = fd,
				   .watch.contact = -1 };
	recv(fd, &remote->watch.pid, sizeof(pid_t), MSG_WAITALL);
	*recorder = &remote->recorder;
	g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_recorder, remote);
	return EXIT_SUCCESS;
}

static bool take_greeting(int front, struct record_options *options)
{
	int fds[G_N_ELEMENTS(passed_fds)];
	int has_command = contact_receive(front, fds, G_N_ELEMENTS(fds));

	if (fds[G_N_ELEMENTS(fds) - 1] < 0)
		return false;

	for (size_t i = 0; i < G_N_ELEMENTS(fds); i++) {
		dup2(fds[i], passed_fds[i]);
		close(fds[i]);
	}
	options->has_command = has_command;
	options->launcher = contact_peer(front);
	return receive_destination(front, &options->files.output) &&
	       receive_destination(front, &options->json);
}

int front_connect(struct record_options *options, GError **error)
{
	struct invoker invoker;
	int front = -1;

	if (find_invoker(&invoker))
		front = contact_connect(options->front, invoker.uid);

	/* sudo hangs its own terminal up as it leaves. */
	signal(SIGHUP, SIG_IGN);
	if (front >= 0 && !daemon(1, 0) && take_greeting(front, options))
		return front;

	(void)fail_with(error, EPIPE,
			"cannot reach the ringside that ran sudo");
	if (front >= 0)
		close(front);
	return -1;
}

static gboolean on_front(int fd, GIOCondition condition, void *data)
{
	struct recorder_handle *recorder = data;
	int how = receive_byte(fd);

	if (how != SNAPSHOT)
		recorder->end(recorder, how < 0 ? END_NOW : how);
	else
		recorder->snapshot(recorder);
	return how >= 0;
}

void front_serve(int front, struct recorder_handle *recorder)
{
	pid_t pid = getpid();

	send_byte(front, LIVE);
	send(front, &pid, sizeof(pid), MSG_NOSIGNAL);
	g_unix_fd_add(front, G_IO_IN | G_IO_HUP, on_front, recorder);
}

void front_leave(int front, int status)
{
	send_byte(front, status);
	close(front);
}
