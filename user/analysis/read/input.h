/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits a file or a pipe into packets, and undoes any compression. */
#ifndef ANALYSIS_READ_INPUT_H
#define ANALYSIS_READ_INPUT_H

#include "wire/reader.h"
#include "base/error.h"

struct input_config {
	const char *path; /* "-" is standard input */
	/* @packet is well formed at its top level, and lasts for the call. */
	bool (*take)(struct proto packet, void *data, GError **error);
	/* Something is left out here: a packet, or with @is_end all the rest. */
	void (*take_damage)(bool is_end, void *data);
	void *data;
	GPtrArray *warnings;
	/* Goes from 0 to @share as the file is read, atomically. */
	int *permille;
	int share;
};

/* Damage after the first packet is only a warning. @error may not be NULL. */
bool input_read(const struct input_config *config, GError **error);

#endif
