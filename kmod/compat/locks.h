/* SPDX-License-Identifier: GPL-2.0-only */
/* Shims for file locks, whose common fields have moved to a struct of their own. */
#ifndef _RINGSIDE_COMPAT_LOCKS_H
#define _RINGSIDE_COMPAT_LOCKS_H

#include <linux/fs.h>

#include "compat/features.h"

#ifdef HAVE_FILELOCK_HEADER
#include <linux/filelock.h>
#endif

#ifndef for_each_file_lock
#define file_lock_core	file_lock
#define flc_blocker	fl_blocker
#define flc_file	fl_file
#define flc_list	fl_list
#define flc_pid		fl_pid
#define flc_wait	fl_wait
#endif

#endif
