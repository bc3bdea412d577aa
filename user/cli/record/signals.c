// SPDX-License-Identifier: GPL-2.0-only

#include <poll.h>
#include <unistd.h>

#include "base/contact.h"
#include "cli/record/signals.h"

#define WITNESS_PATIENCE_MS 3000
/* In place of a signal's number, asks the witness about all of them. */
#define ANY_SIGNAL 0

bool signal_asks_for_end(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

static bool would_kill(int number)
{
	static const int harmless[] = { SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP,
					SIGTTIN, SIGTTOU, SIGURG,  SIGWINCH };
	struct sigaction action;

	for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
		if (number == harmless[i])
			return false;
	return !sigaction(number, NULL, &action) &&
	       action.sa_handler != SIG_IGN;
}

/* A real fault still kills: the kernel unblocks the signal that it raises. */
bool signals_take(struct signals *signals, GError **error)
{
	sigset_t taken, interrupts;

	sigemptyset(&taken);
	sigemptyset(&interrupts);
	sigaddset(&taken, SIGCHLD);
	for (int number = 1; number < NSIG; number++) {
		if (!would_kill(number))
			continue;
		sigaddset(&taken, number);
		if (signal_asks_for_end(number) || number == SIGQUIT)
			sigaddset(&interrupts, number);
	}

	sigprocmask(SIG_BLOCK, &taken, NULL);
	signals->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	signals->interrupt_fd = signalfd(-1, &interrupts, SFD_CLOEXEC);
	return (signals->fd >= 0 && signals->interrupt_fd >= 0) ||
	       fail_errno(error, "cannot watch for signals");
}

static void end_witness(struct signals *signals)
{
	if (!signals->witness.pid)
		return;
	kill(signals->witness.pid, SIGKILL);
	child_end(&signals->witness, WITNESS_PATIENCE_MS);
	signals->witness.pid = 0;
}

void signals_clear(struct signals *signals)
{
	end_witness(signals);
	close(signals->fd);
	close(signals->interrupt_fd);
}

static bool take_pending(int number)
{
	const struct timespec no_wait = {};
	sigset_t set;

	sigemptyset(&set);
	if (number == ANY_SIGNAL)
		sigfillset(&set);
	else
		sigaddset(&set, number);
	return sigtimedwait(&set, NULL, &no_wait) > 0;
}

/* Or "pkill -f ringside" would reach it too, and look like the group's signal. */
static void blank_command_line(void)
{
	g_autofree char *line = NULL;
	gsize size;

	if (g_file_get_contents("/proc/self/cmdline", &line, &size, NULL))
		memset(program_invocation_name, 0, size);
}

G_GNUC_NORETURN static void be_witness(void)
{
	int number;

	blank_command_line();
	while ((number = contact_receive(CHILD_SOCKET, NULL, 0)) >= 0) {
		while (number == ANY_SIGNAL && take_pending(number))
			continue;
		contact_send(CHILD_SOCKET, take_pending(number), NULL, 0);
	}
	_exit(EXIT_SUCCESS);
}

bool signals_start_witness(struct signals *signals, GError **error)
{
	struct child witness;

	if (!child_fork(&witness, "signal-witness", -1, error))
		return false;
	if (!witness.pid)
		be_witness();
	signals->witness = witness;
	return true;
}

/* The kernel signals a group's newest members first, so it has it by now. */
static bool witness_got(struct signals *signals, int number)
{
	struct pollfd answer = { signals->witness.socket, POLLIN, 0 };

	if (signals->witness.pid && contact_send(answer.fd, number, NULL, 0) &&
	    poll(&answer, 1, WITNESS_PATIENCE_MS) > 0)
		return contact_receive(answer.fd, NULL, 0) > 0;

	/* A late answer would be taken for that to the next question. */
	end_witness(signals);
	return false;
}

void signals_reset_witness(struct signals *signals)
{
	witness_got(signals, ANY_SIGNAL);
}

void signals_forward(struct signals *signals,
		     const struct signalfd_siginfo *info, pid_t command)
{
	int number = (int)info->ssi_signo;

	if (witness_got(signals, number) && getpgid(command) == getpgrp())
		return;
	if ((pid_t)info->ssi_pid == command)
		return;

	if (info->ssi_code == SI_QUEUE)
		sigqueue(command, number,
			 (union sigval){ .sival_ptr = (void *)info->ssi_ptr });
	else
		kill(command, number);
}
