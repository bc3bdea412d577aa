/* SPDX-License-Identifier: GPL-2.0-only */
/* Shims for the block layer. */
#ifndef _RINGSIDE_COMPAT_BLOCK_H
#define _RINGSIDE_COMPAT_BLOCK_H

#include <linux/blk-mq.h>
#include <linux/blktrace_api.h>

#include "compat/features.h"

#ifndef HAVE_BLK_OPF
#define blk_opf_t	unsigned int
#endif

/* Older kernels take a byte count too, and ignore it. */
#ifndef HAVE_RWBS_WITHOUT_BYTES
#define blk_fill_rwbs(rwbs, flags)	blk_fill_rwbs(rwbs, flags, 0)
#endif

static inline struct gendisk *rs_request_disk(struct request *rq)
{
#ifdef HAVE_RQ_DISK
	return rq->rq_disk;
#else
	return rq->q->disk;
#endif
}

/* The last two are of a bio's partition, which older kernels do not give without a lock. */
#ifdef HAVE_BIO_BDEV
#define rs_bio_disk(bio)	((bio)->bi_bdev->bd_disk)
#define rs_bio_part(bio)	((bio)->bi_bdev->bd_dev)
#define rs_bio_part_start(bio)	((bio)->bi_bdev->bd_start_sect)
#else
#define rs_bio_disk(bio)	((bio)->bi_disk)
#define rs_bio_part(bio)	bio_dev(bio)
#define rs_bio_part_start(bio)	((void)(bio), 0)
#endif

#endif
