/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bytes of a file that may be gzipped. zlib's own gzread() will not do, as on meeting
 * damage it drops what it has unpacked in that call.
 */
#ifndef ANALYSIS_READ_STREAM_H
#define ANALYSIS_READ_STREAM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#define ZLIB_CONST
#include <zlib.h>

struct stream {
	int fd;
	uint64_t taken; /* from the file */
	bool is_gzip;
	bool is_cut; /* it ends inside its gzip */
	bool is_damaged;
	z_stream z;
	uint8_t packed[1 << 16];
};

/* Takes @fd. */
struct stream *stream_new(int fd);
void stream_free(struct stream *stream);
/* Fills @to, unless the end or damage comes first. Returns the size, or -1 and errno. */
ssize_t stream_read(struct stream *stream, uint8_t *to, size_t size);

#endif
