// SPDX-License-Identifier: GPL-2.0-only
/* Block requests. No filter applies: the competing writer is what explains. */

#include <linux/hash.h>
#include <trace/events/block.h>

#include "compat/block.h"
#include "probe.h"

#define RS_SPELLING_BITS	8

/* One word, so that it is whole whatever interrupts or races with its writer. */
union rs_spelling {
	u64 word;
	struct {
		blk_opf_t flags;
		char rwbs[4];
	};
};

/* By the hash of the flags. A slot keeps its first, so CPUs only share reads. */
static u64 spellings[1 << RS_SPELLING_BITS] __read_mostly;

static noinline void learn_rwbs(char *rwbs, blk_opf_t flags, u64 *slot)
{
	union rs_spelling new = { .flags = flags };

	blk_fill_rwbs(rwbs, flags);
	if (!READ_ONCE(*slot) && strscpy(new.rwbs, rwbs, sizeof(new.rwbs)) > 0)
		WRITE_ONCE(*slot, new.word);
}

/* Only the kernel knows its letters, but asking it every time is slow. */
static __always_inline void fill_rwbs(char *rwbs, blk_opf_t flags)
{
	u64 *slot = &spellings[hash_32((__force u32)flags, RS_SPELLING_BITS)];
	union rs_spelling known = { .word = READ_ONCE(*slot) };

	if (likely(known.word && known.flags == flags))
		memcpy(rwbs, known.rwbs, sizeof(known.rwbs));
	else
		learn_rwbs(rwbs, flags, slot);
}

static __always_inline struct ringside_block_request *
write_request(struct rs_ring *ring, u8 type, struct request *rq, size_t size)
{
	struct ringside_block_request *record = rs_ring_reserve_sized(ring, type, size);

	if (record) {
		record->dev = rs_request_disk(rq) ? disk_devt(rs_request_disk(rq)) : 0;
		record->request = (unsigned long)rq;
		fill_rwbs(record->rwbs, rq->cmd_flags);
	}
	return record;
}

static __always_inline void *write_queued(struct rs_ring *ring, u8 type, struct request *rq,
					  size_t size)
{
	struct ringside_block_request *record = write_request(ring, type, rq, size);

	if (record) {
		record->sector = blk_rq_trace_sector(rq);
		record->bytes = blk_rq_bytes(rq);
		record->passthrough = blk_rq_is_passthrough(rq);
	}
	return record;
}

RS_DEFINE_COMPAT_PROBE(block_rq, probe_insert, DETAIL, TP_PROTO(struct request *rq), TP_ARGS(rq))
{
	write_queued(ring, RINGSIDE_REC_BLOCK_INSERT, rq, sizeof(struct ringside_block_request));
}

RS_DEFINE_COMPAT_PROBE(block_rq, probe_issue, DETAIL, TP_PROTO(struct request *rq), TP_ARGS(rq))
{
	static const char no_disk[DISK_NAME_LEN];
	struct gendisk *disk = rs_request_disk(rq);
	struct ringside_block_issue *record;

	BUILD_BUG_ON(sizeof(record->disk) != DISK_NAME_LEN);
	record = write_queued(ring, RINGSIDE_REC_BLOCK_ISSUE, rq, sizeof(*record));
	if (record)
		memcpy(record->disk, disk ? disk->disk_name : no_disk, DISK_NAME_LEN);
}

RS_DEFINE_COMPAT_PROBE(block_rq_complete, probe_complete, DETAIL,
		       TP_PROTO(struct request *rq, blk_status_t status, unsigned int bytes),
		       TP_ARGS(rq, status, bytes))
{
	struct ringside_block_request *record;

	record = write_request(ring, RINGSIDE_REC_BLOCK_COMPLETE, rq, sizeof(*record));
	if (record) {
		record->sector = blk_rq_pos(rq);
		record->bytes = bytes;
		record->passthrough = false;
		record->error = unlikely(status) ? blk_status_to_errno(status) : 0;
		record->partial = bytes < blk_rq_bytes(rq);
	}
}

/* The last point that is sure to run in the submitter, and not in a worker. */
RS_DEFINE_COMPAT_PROBE(block_getrq, probe_submit, DETAIL, TP_PROTO(struct bio *bio), TP_ARGS(bio))
{
	struct ringside_block_request *record;

	record = rs_ring_reserve_sized(ring, RINGSIDE_REC_BLOCK_SUBMIT, sizeof(*record));
	if (record) {
		record->dev = bio_dev(bio);
		record->sector = bio->bi_iter.bi_sector;
		record->bytes = bio->bi_iter.bi_size;
		record->rwbs[0] = bio->bi_opf & REQ_PREFLUSH ? 'F' : '\0';
	}
}

static struct ringside_block_remap *write_bio(struct rs_ring *ring, u8 type, struct bio *bio)
{
	struct ringside_block_remap *record = rs_ring_reserve_sized(ring, type, sizeof(*record));

	if (record) {
		record->dev = bio_dev(bio);
		record->sector = bio->bi_iter.bi_sector;
		record->bytes = bio->bi_iter.bi_size;
	}
	return record;
}

/* A stacked device has no requests, and may pass its I/O down from a thread of its own. */
RS_DEFINE_COMPAT_PROBE(block_bio_queue, probe_queue, DETAIL, TP_PROTO(struct bio *bio),
		       TP_ARGS(bio))
{
	if (!queue_is_mq(rs_bio_disk(bio)->queue))
		write_bio(ring, RINGSIDE_REC_BLOCK_QUEUE, bio);
}

RS_DEFINE_COMPAT_PROBE(block_bio_remap, probe_remap, DETAIL,
		       TP_PROTO(struct bio *bio, dev_t dev, sector_t from), TP_ARGS(bio, dev, from))
{
	struct ringside_block_remap *record;

	/* The step from a partition to its disk comes next, and is taken here at once. */
	if (dev == rs_bio_part(bio))
		return;

	record = write_bio(ring, RINGSIDE_REC_BLOCK_REMAP, bio);
	if (record) {
		record->sector += rs_bio_part_start(bio);
		record->from_dev = dev;
		record->from_sector = from;
	}
}

RS_DEFINE_SOURCES(block_rq_insert, RS_TRACEPOINT(block_rq_insert, probe_insert));
RS_DEFINE_SOURCES(block_rq_issue, RS_TRACEPOINT(block_rq_issue, probe_issue));
RS_DEFINE_SOURCES(block_rq_complete, RS_TRACEPOINT(block_rq_complete, probe_complete));
RS_DEFINE_SOURCES(block_requests, RS_TRACEPOINT(block_getrq, probe_submit),
		  RS_TRACEPOINT(block_bio_remap, probe_remap),
		  RS_TRACEPOINT(block_bio_queue, probe_queue));
