// SPDX-License-Identifier: GPL-2.0-only

#include <linux/netdevice.h>

static inline bool feature(struct softnet_data *sd)
{
	return sd->in_net_rx_action;
}
