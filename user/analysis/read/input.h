/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits a file or a pipe into packets, and undoes any compression. */
#ifndef ANALYSIS_READ_INPUT_H
#define ANALYSIS_READ_INPUT_H

#include "wire/reader.h"
#include "base/error.h"

/* @packet is well formed at its top level, and lasts for the call. */
typedef bool take_packet_fn(struct proto packet, void *data, GError **error);

struct input_config {
	take_packet_fn *take;
	/* Something is left out here: a packet, or with @is_end all the rest. */
	void (*take_damage)(bool is_end, void *data);
	void *data;
	GPtrArray *warnings;
	/* Goes from 0 to @share as the file is read, atomically. */
	int *permille;
	int share;
};

/* Damage after the first packet is only a warning. @error may not be NULL. */
bool input_read(const char *path, const struct input_config *config,
		GError **error);

static inline const char *input_name(const char *path)
{
	return strcmp(path, "-") != 0 ? path : "standard input";
}

#endif
