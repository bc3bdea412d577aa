/* SPDX-License-Identifier: GPL-2.0-only */
/* Hashes a number or an address, for small caches. */
#ifndef BASE_SPREAD_H
#define BASE_SPREAD_H

#include <stdint.h>

/* The slot of @key in a direct-mapped cache of 2^@bits. */
static inline unsigned int spread(uint64_t key, unsigned int bits)
{
	return key * 0x9e3779b97f4a7c15 >> (64 - bits);
}

#endif
