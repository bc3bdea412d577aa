/* SPDX-License-Identifier: GPL-2.0-only */
/* One trace file, with the embedded service that fills it. */
#ifndef RECORDER_PIECE_H
#define RECORDER_PIECE_H

#include "recorder/config.h"
#include "service/embedded.h"
#include "service/output.h"
#include "recorder/drain.h"

struct piece {
	const struct destination *to;
	struct output *output;
	struct service *service;
	struct smb_arbiter *arbiter;
};

/* All is borrowed. */
struct piece *piece_new(const struct destination *to, struct output_file *file,
			const struct files_config *config, GError **error);
void piece_free(struct piece *piece);

/* As drain_attach(). */
void piece_attach(struct piece *piece, struct drain *drain,
		  const GArray *earlier);
void piece_flush(struct piece *piece, struct drain *drain);
/* It is whole once its output has nothing waiting. */
void piece_end(struct piece *piece, struct drain *drain,
	       struct summary *summary);

/* False if its output has failed. */
bool piece_check(struct piece *piece, GError **error);
/* Adds it to @totals. Returns false if nothing of it has been written. */
bool piece_count(struct piece *piece, struct totals *totals);

#endif
