// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"

static void set_up(const char *name, int socket, int file)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	prctl(PR_SET_NAME, name);
	prctl(PR_SET_PDEATHSIG, SIGKILL);

	/* It may outlive us, and must not hold the recording or a pipe open. */
	if (file >= 0)
		dup2(file, CHILD_FILE);
	dup2(socket, CHILD_SOCKET);
	closefrom(file >= 0 ? CHILD_FILE + 1 : CHILD_FILE);
}

bool child_fork(struct child *child, const char *name, int file, GError **error)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_errno(error, "cannot make a socket");

	*child = (struct child){ fork(), ends[0] };
	if (!child->pid) {
		set_up(name, ends[1], file);
		return true;
	}

	if (child->pid < 0) {
		set_errno_error(error, "cannot start a process");
		close(ends[0]);
	}
	close(ends[1]);
	return child->pid > 0;
}

void child_end(struct child *child, unsigned int patience_ms)
{
	shutdown(child->socket, SHUT_RDWR);
	close(child->socket);
	while (!waitpid(child->pid, NULL, WNOHANG) && patience_ms--)
		g_usleep(1000);
}
