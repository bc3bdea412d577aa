/* SPDX-License-Identifier: GPL-2.0-only */
/* Asks the module what a kernel address is called. It has a socket of its own. */
#ifndef CAPTURE_NAMER_H
#define CAPTURE_NAMER_H

#include "base/ranges.h"
#include "capture/control.h"

struct namer;

struct naming {
	char name[512];	 /* empty if no function is known to have been there */
	char module[64]; /* empty for the kernel's own */
	struct range range;
	uint64_t until; /* when it was unloaded, or 0 */
};

/* NULL if the module will not tell this process, or does not know @scheduler. */
struct namer *namer_open(const struct control *control,
			 struct range *scheduler);
void namer_close(struct namer *namer);

/* About what held @address at @time. False if the module gave no answer. */
bool namer_ask(struct namer *namer, uint64_t address, uint64_t time,
	       struct naming *naming);

#endif
