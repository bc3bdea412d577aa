// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib.h>
#include <unistd.h>

#include "analysis/read/stream.h"

#define GZIP_ONLY (16 + MAX_WBITS)

struct stream *stream_new(int fd)
{
	struct stream *s = g_new0(struct stream, 1);

	s->fd = fd;
	inflateInit2(&s->z, GZIP_ONLY);
	return s;
}

void stream_free(struct stream *s)
{
	inflateEnd(&s->z);
	close(s->fd);
	g_free(s);
}

static ssize_t fill(struct stream *s, uint8_t *to, size_t size)
{
	size_t done = 0;
	ssize_t part = 1;

	while (part && done < size) {
		part = TEMP_FAILURE_RETRY(read(s->fd, to + done, size - done));
		if (part < 0)
			return -1;
		done += part;
	}
	s->taken += done;
	return (ssize_t)done;
}

/* Returns the size of what is ready to be unpacked. */
static ssize_t refill(struct stream *s)
{
	ssize_t size = s->z.avail_in;

	if (size)
		return size;
	size = fill(s, s->packed, sizeof(s->packed));
	s->z.next_in = s->packed;
	s->z.avail_in = MAX(size, 0);
	return size;
}

/* One gzip may follow another. */
static ssize_t unpack(struct stream *s, uint8_t *to, size_t size)
{
	int result = Z_OK;

	s->z.next_out = to;
	s->z.avail_out = size;
	while (s->z.avail_out && !s->is_damaged && result != Z_BUF_ERROR) {
		if (refill(s) < 0)
			return -1;
		result = inflate(&s->z, Z_NO_FLUSH);
		if (result == Z_STREAM_END)
			inflateReset(&s->z);
		s->is_cut = result == Z_BUF_ERROR && s->z.total_in;
		s->is_damaged = result == Z_DATA_ERROR || result == Z_MEM_ERROR;
	}
	return (ssize_t)(size - s->z.avail_out);
}

ssize_t stream_read(struct stream *s, uint8_t *to, size_t size)
{
	size_t held;
	ssize_t more;

	if (!s->taken && refill(s) < 0)
		return -1;
	if (s->taken == s->z.avail_in)
		s->is_gzip = s->taken > 1 && !memcmp(s->packed, "\x1f\x8b", 2);
	if (s->is_gzip)
		return unpack(s, to, size);

	held = MIN(s->z.avail_in, size);
	memcpy(to, s->z.next_in, held);
	s->z.next_in += held;
	s->z.avail_in -= held;
	more = fill(s, to + held, size - held);
	return more < 0 ? -1 : more + (ssize_t)held;
}
