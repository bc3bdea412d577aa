// SPDX-License-Identifier: GPL-2.0-only

#include <linux/uprobes.h>

static inline struct uprobe *feature(struct inode *inode, struct uprobe_consumer *consumer)
{
	return uprobe_register(inode, 0, 0, consumer);
}
