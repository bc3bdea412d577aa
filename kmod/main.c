// SPDX-License-Identifier: GPL-2.0-only

#include <linux/module.h>
#include <linux/random.h>

#include "canary.h"
#include "clock.h"
#include "device.h"
#include "events.h"
#include "hotplug.h"
#include "netlink.h"
#include "probes/objects.h"
#include "registry.h"
#include "symbols.h"

static int __init ringside_init(void)
{
	int err;

	err = rs_hotplug_init();
	if (err)
		return err;

	get_random_bytes(&rs_object_key, sizeof(rs_object_key));
	rs_events_init();
	rs_clock_init();
	rs_canary_init();
	rs_symbols_init();

	/* The family first: whoever sees the device can talk to it. */
	err = rs_netlink_init();
	if (err)
		goto err_netlink;

	err = rs_device_init();
	if (err)
		goto err_device;
	return 0;

err_device:
	rs_netlink_uninit();
err_netlink:
	rs_symbols_uninit();
	rs_canary_uninit();
	rs_clock_uninit();
	rs_hotplug_uninit();
	return err;
}

static void __exit ringside_exit(void)
{
	rs_device_uninit();
	rs_netlink_uninit();
	rs_registry_uninit();
	rs_symbols_uninit();
	rs_canary_uninit();
	rs_clock_uninit();
	rs_hotplug_uninit();
}

module_init(ringside_init);
module_exit(ringside_exit);

MODULE_DESCRIPTION("Ringside system tracer");
MODULE_LICENSE("GPL");
MODULE_VERSION(RINGSIDE_VERSION);
