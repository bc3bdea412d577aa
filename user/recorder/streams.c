// SPDX-License-Identifier: GPL-2.0-only

#include "recorder/streams.h"

void streams_init(struct streams *s, unsigned int cpus)
{
	*s = (struct streams){ .count = STREAM_HOT + pool_size(cpus),
			       .limit = UINT64_MAX };
	for (unsigned int i = 0; i < s->count; i++)
		s->writers[i] = smb_writer_new(
			NULL, 0, i >= STREAM_HOT ? SMB_LAYOUT_1 : SMB_LAYOUT_4);
	smb_writer_let_grow(s->writers[STREAM_ORDERED]);
	smb_writer_let_grow(s->writers[STREAM_SLICES]);
}

void streams_clear(struct streams *s)
{
	for (unsigned int i = 0; i < s->count; i++)
		smb_writer_free(s->writers[i]);
}

void streams_bind(struct streams *s, struct smb_arbiter *arbiter,
		  const uint32_t buffers[NR_STREAMS])
{
	s->arbiter = arbiter;
	for (unsigned int i = 0; i < s->count; i++)
		smb_writer_bind(s->writers[i], arbiter,
				buffers[MIN(i, STREAM_HOT)]);
}

void streams_unbind(struct streams *s)
{
	for (unsigned int i = 0; i < s->count; i++)
		smb_writer_unbind(s->writers[i]);
	smb_arbiter_commit(s->arbiter, 0);
	s->arbiter = NULL;
}

void streams_flush(struct streams *s, uint64_t flush_id)
{
	for (unsigned int i = 0; i < s->count; i++)
		smb_writer_flush(s->writers[i]);
	smb_arbiter_commit(s->arbiter, flush_id);
}

uint64_t streams_size(const struct streams *s)
{
	uint64_t size = 0;

	for (unsigned int i = 0; i < s->count; i++)
		size += smb_writer_size(s->writers[i]);
	return size;
}

uint64_t streams_room(const struct streams *s)
{
	if (s->limit == UINT64_MAX)
		return UINT64_MAX;
	return s->limit - MIN(streams_size(s), s->limit);
}

bool streams_must_wait(const struct streams *s)
{
	return s->arbiter &&
	       (smb_arbiter_congested(s->arbiter) || !streams_room(s));
}
