// SPDX-License-Identifier: GPL-2.0-only

#include <linux/highmem.h>

static inline void feature(char *to, struct page *page)
{
	memcpy_from_page(to, page, 0, 1);
}
