/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers that have only to differ from others, and are no secret. */
#ifndef BASE_UNIQUE_H
#define BASE_UNIQUE_H

#include <glib.h>
#include <stdint.h>
#include <sys/random.h>

/* Soon after boot, any other source spins for a second to gather entropy. */
static inline uint64_t unique_number(void)
{
	uint64_t number;

	if (getrandom(&number, sizeof(number), GRND_INSECURE) < 0)
		g_error("getrandom: %m");
	return number;
}

#endif
