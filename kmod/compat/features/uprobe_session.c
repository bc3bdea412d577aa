// SPDX-License-Identifier: GPL-2.0-only

#include <linux/uprobes.h>

static inline int feature(struct uprobe_consumer *consumer, struct pt_regs *regs, u64 *data)
{
	return consumer->handler(consumer, regs, data);
}
