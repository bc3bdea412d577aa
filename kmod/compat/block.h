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

#endif
