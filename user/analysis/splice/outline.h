/* SPDX-License-Identifier: GPL-2.0-only */
/* One pass over a file, for where and when it was recorded. It keeps no events. */
#ifndef ANALYSIS_SPLICE_OUTLINE_H
#define ANALYSIS_SPLICE_OUTLINE_H

#include "analysis/splice/extent.h"

/* In place of a machine's id: the file must have no other than its host. */
#define ONLY_MACHINE (-1)

struct outline {
	const char *path;
	int64_t machine; /* whose packets are read */
	struct extent extent;
	bool is_stated;
	bool is_cut;
	bool is_damaged; /* packets are missing from its middle */
	bool has_heaps;
	bool has_open_slices;
	int64_t last_slice; /* the time of the last beginning or end */

	char *host; /* these two may be NULL */
	char *boot_id;
	uint32_t recorder;
	bool has_clocks;
	int64_t first_offset; /* of the wall clock from the boot clock */
	int64_t last_offset;

	/* The recorder's count of events, which runs on from piece to piece. */
	uint64_t read_at_start;
	uint64_t read_at_end;
};

/* It refuses a file that cannot be read twice, or be rewritten safely. */
struct outline *outline_read(const char *path, int64_t machine, GError **error);
void outline_free(struct outline *outline);
/* Reads its file again, with no word of damage. */
bool outline_reread(const struct outline *outline, take_packet_fn *take,
		    void *data, GError **error);

#endif
