// SPDX-License-Identifier: GPL-2.0-only
/* Tells whoever watches when a CPU comes or goes. */

#include <linux/cache.h>
#include <linux/cpuhotplug.h>
#include <linux/init.h>
#include <linux/list.h>

#include "hotplug.h"

static enum cpuhp_state state __ro_after_init;

static int notify(struct hlist_node *node, unsigned int cpu, bool online)
{
	struct rs_hotplug_watch *watch = hlist_entry(node, typeof(*watch), node);

	watch->notify(watch, cpu, online);
	return 0;
}

static int on_online(unsigned int cpu, struct hlist_node *node)
{
	return notify(node, cpu, true);
}

static int on_offline(unsigned int cpu, struct hlist_node *node)
{
	return notify(node, cpu, false);
}

int rs_hotplug_watch(struct rs_hotplug_watch *watch)
{
	return cpuhp_state_add_instance_nocalls(state, &watch->node);
}

void rs_hotplug_unwatch(struct rs_hotplug_watch *watch)
{
	cpuhp_state_remove_instance_nocalls(state, &watch->node);
}

int __init rs_hotplug_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "ringside:online",
					  on_online, on_offline);

	if (ret < 0)
		return ret;
	state = ret;
	return 0;
}

void rs_hotplug_uninit(void)
{
	cpuhp_remove_multi_state(state);
}
