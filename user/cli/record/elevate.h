/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recording without privilege. The process that the user started, the front,
 * keeps the command and the signals, and has sudo start a second "record" as
 * the recorder. That one leaves sudo behind, whose terminal handling would
 * compete with the command's, and takes over the front's output instead:
 *
 *   front                        recorder
 *   standard output and error -->
 *   the trace's descriptor    -->
 *   the summary's descriptor  -->
 *                             <-- live, and its pid
 *   an enum ending, or a      -->
 *   request for a snapshot
 *                             <-- its exit status
 */
#ifndef CLI_RECORD_ELEVATE_H
#define CLI_RECORD_ELEVATE_H

#include "cli/record/handle.h"

/* Returns 0 once it is live; else an exit status, with the reason printed. */
int elevate(const struct record_options *options,
	    struct recorder_handle **recorder);

/* The recorder's side. Returns its socket to the front, or -1. */
int front_connect(struct record_options *options, GError **error);
/* Tells the front that @recorder is live, and ends it when the front says. */
void front_serve(int front, struct recorder_handle *recorder);
void front_leave(int front, int status);

#endif
