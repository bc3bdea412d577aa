/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The words at the end of a line, as a list of parts. To make it fit, whole parts
 * are left out, and "..." stands in their place.
 */
#ifndef CLI_ASK_REMARK_H
#define CLI_ASK_REMARK_H

#include <glib.h>
#include <stdbool.h>

struct remark {
	GPtrArray *parts;
	const char *joint;
	bool keeps_end; /* it loses its middle, as its end matters most */
	unsigned int
		skip; /* the part that follows some that are left out, or 0 */
};

struct remark remark_begin(const char *joint);
void remark_add(struct remark *remark, const char *format, ...)
	G_GNUC_PRINTF(2, 3);
/* Adds to the last part, after a joint, so that the two stay or go together. */
void remark_extend(struct remark *remark, const char *text);
/* Says that some parts are left out here. */
void remark_skip(struct remark *remark);
/* Frees the parts. The first always stays, and with @keeps_end the last. */
char *remark_end(struct remark *remark, long width);

#endif
