/* SPDX-License-Identifier: GPL-2.0-only */
/* The character device /dev/ringside. Each open file owns one recording. */
#ifndef _RINGSIDE_DEVICE_H
#define _RINGSIDE_DEVICE_H

#include <linux/fs.h>

/* The caller's descriptor @fd with a reference, if it is ours; else NULL. */
struct file *rs_device_fget(unsigned int fd);

int rs_device_init(void);
void rs_device_uninit(void);

#endif
