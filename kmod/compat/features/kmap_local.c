// SPDX-License-Identifier: GPL-2.0-only

#include <linux/highmem.h>

static inline void *feature(struct page *page)
{
	return kmap_local_page(page);
}
