/* SPDX-License-Identifier: GPL-2.0-only */
/* Errors are GErrors whose message is one line for the user. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <errno.h>
#include <glib.h>
#include <stdbool.h>

/* The code is an errno. */
#define FAILURE g_quark_from_static_string("ringside-failure")
/* The command line was wrong, not the machine. */
#define MISUSE g_quark_from_static_string("ringside-misuse")

/* Ends a message about how the machine is set up. */
#define SEE_DOCTOR "; see 'ringside doctor'"
/* Ends one about a thread or a process that cannot be made. */
#define OUT_OF_TASKS \
	"; is there a limit on tasks (pids.max, ulimit -u) or on memory?"

/* These evaluate to false, for "return fail_with(...)". */
#define fail_with(error, code, ...) \
	(g_set_error(error, FAILURE, code, __VA_ARGS__), false)
#define misuse(error, ...) \
	(g_set_error(error, MISUSE, EINVAL, __VA_ARGS__), false)
/* Appends errno's text. */
#define fail_errno(error, ...) (set_errno_error(error, __VA_ARGS__), false)

void set_errno_error(GError **error, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

#endif
