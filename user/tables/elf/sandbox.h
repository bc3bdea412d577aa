/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The processes in which ELF files are parsed. A supervisor waits on a control
 * socket. For each socket that it is sent, it kills the parser that it had, and
 * starts one that answers requests there. Neither has any privilege.
 */
#ifndef TABLES_ELF_SANDBOX_H
#define TABLES_ELF_SANDBOX_H

#include <sys/types.h>

/* Returns the supervisor's pid, or -1. It exits when @control reaches its end. */
pid_t sandbox_start(int control);

#endif
