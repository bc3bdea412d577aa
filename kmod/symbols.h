/* SPDX-License-Identifier: GPL-2.0-only */
/* Names one address of the kernel's at a time, which spares a reader all of kallsyms. */
#ifndef _RINGSIDE_SYMBOLS_H
#define _RINGSIDE_SYMBOLS_H

#include <net/netlink.h>

void rs_symbols_init(void);
void rs_symbols_uninit(void);

/* Between these two, the names of code that is unloaded are kept. */
void rs_symbols_get(void);
void rs_symbols_put(void);

/* The command "symbol". */
int rs_symbols_answer(struct sk_buff *reply, struct nlattr **attrs,
		      struct netlink_ext_ack *extack);

#endif
