// SPDX-License-Identifier: GPL-2.0-only

#include <linux/ptrace.h>
#include <trace/events/exceptions.h>
