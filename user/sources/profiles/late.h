/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the names that generated code gets only after its samples have been written. */
#ifndef SOURCES_PROFILES_LATE_H
#define SOURCES_PROFILES_LATE_H

#include "smb/writer.h"
#include "tables/stacks/stack.h"

/* The frames with no name that this file has. Importers object to a name for any other. */
GHashTable *late_frames_new(void);
void late_frames_add(GHashTable *frames, const struct stack *stack);

/* @names are frames of one image. */
void late_names_write(GHashTable *frames, struct smb_writer *writer,
		      const struct stack *names, uint64_t time);

#endif
