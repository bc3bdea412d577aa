// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm_types.h>

static inline s64 feature(struct mm_struct *mm)
{
	return mm->rss_stat[0].count;
}
