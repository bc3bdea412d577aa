// SPDX-License-Identifier: GPL-2.0-only

#include <linux/blk_types.h>

static inline dev_t feature(struct bio *bio)
{
	return bio->bi_bdev->bd_dev;
}
