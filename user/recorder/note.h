/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The note that a recorder leaves with the module, for "status", "stop" and "doctor"
 * to read. It outlasts a recorder that fails or is killed.
 */
#ifndef RECORDER_NOTE_H
#define RECORDER_NOTE_H

#include "capture/control.h"
#include "recorder/omissions.h"

/* Each line is a word, a space and a text. The other words are omissions' names. */
#define NOTE_FILE "file"
#define NOTE_ERROR "error"

/* @file and @error may be NULL. What does not fit is left out. */
char *note_new(const char *file, const char *error,
	       const struct omissions *omissions);
/* The text of the line that begins with @word, or NULL. */
char *note_find(const char *note, const char *word);
struct omissions note_omissions(const char *note);
/* Of one that control_ended() lists: when and why it ended, in a line. */
char *note_fate(const struct recording_status *recording);

#endif
