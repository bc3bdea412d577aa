// SPDX-License-Identifier: GPL-2.0-only
/* /dev/ringside: each open file is one recording. */

#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>

#include "device.h"
#include "recording.h"

static int device_open(struct inode *inode, struct file *file)
{
	/* A descriptor is the right to record, so read access is not enough. */
	if (!(file->f_mode & FMODE_READ) || !(file->f_mode & FMODE_WRITE))
		return -EACCES;

	file->private_data = rs_recording_create();
	if (!file->private_data)
		return -ENOMEM;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	rs_recording_close(file->private_data);
	return 0;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct rs_recording *rec = file->private_data;

	if (rs_recording_state(rec) == RINGSIDE_RECORDING_STATE_NEW)
		return -ENODEV;
	return rs_buffer_mmap(&rec->buffer, vma);
}

static __poll_t device_poll(struct file *file, poll_table *wait)
{
	struct rs_recording *rec = file->private_data;
	__poll_t mask = 0;

	poll_wait(file, &rec->wait, wait);
	if (rs_recording_state(rec) == RINGSIDE_RECORDING_STATE_NEW)
		return 0;

	if (rs_buffer_wants_reader(&rec->buffer))
		mask |= EPOLLIN | EPOLLRDNORM;
	if (READ_ONCE(rec->hangup))
		mask |= EPOLLHUP;
	return mask;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.mmap = device_mmap,
	.poll = device_poll,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "ringside",
	.fops = &device_fops,
	.mode = 0600,
};

struct file *rs_device_fget(unsigned int fd)
{
	struct file *file = fget(fd);

	if (file && file->f_op != &device_fops) {
		fput(file);
		return NULL;
	}
	return file;
}

int __init rs_device_init(void)
{
	return misc_register(&device);
}

void rs_device_uninit(void)
{
	misc_deregister(&device);
}
