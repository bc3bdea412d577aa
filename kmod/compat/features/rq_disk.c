// SPDX-License-Identifier: GPL-2.0-only

#include <linux/blk-mq.h>

static inline struct gendisk *feature(struct request *rq)
{
	return rq->rq_disk;
}
