/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls back when a CPU comes online or goes offline. */
#ifndef _RINGSIDE_HOTPLUG_H
#define _RINGSIDE_HOTPLUG_H

#include <linux/types.h>

/* @notify runs on the CPU that comes or goes, under the hotplug lock, so it must be brief. */
struct rs_hotplug_watch {
	struct hlist_node node;
	void (*notify)(struct rs_hotplug_watch *watch, unsigned int cpu,
		       bool online);
};

int rs_hotplug_watch(struct rs_hotplug_watch *watch);
/* Returns once @notify is not running. */
void rs_hotplug_unwatch(struct rs_hotplug_watch *watch);

int rs_hotplug_init(void);
void rs_hotplug_uninit(void);

#endif
