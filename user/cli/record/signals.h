/* SPDX-License-Identifier: GPL-2.0-only */
/* The signals that "record" takes, so that none of them kills it. */
#ifndef CLI_RECORD_SIGNALS_H
#define CLI_RECORD_SIGNALS_H

#include <sys/signalfd.h>

#include "base/child.h"

struct signals {
	int fd; /* a signalfd for all that are taken */
	/* Readable while a signal that asks for the end is pending. */
	int interrupt_fd;
	struct child witness; /* its pid is 0 if there is none */
};

/*
 * Takes SIGCHLD, and each signal that would end this process and is not
 * ignored. Call it before any thread is made, which would inherit the old mask.
 */
bool signals_take(struct signals *signals, GError **error);
void signals_clear(struct signals *signals);

/*
 * Nothing in a signal says whether it was sent to this process or to its whole
 * group. So a witness waits in the group, and is asked if it got one too.
 */
bool signals_start_witness(struct signals *signals, GError **error);
/* Has it forget those that came before the command was there to get them. */
void signals_reset_witness(struct signals *signals);
/* Forwards the signal, unless @command got it too or was its sender. */
void signals_forward(struct signals *signals,
		     const struct signalfd_siginfo *info, pid_t command);

/* SIGINT, SIGTERM and SIGHUP end a recording even if its command goes on. */
bool signal_asks_for_end(int number);

#endif
