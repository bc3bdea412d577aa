// SPDX-License-Identifier: GPL-2.0-only
/* Notices a program that is about to confine itself, by either way of asking the kernel. */

#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/report.h"

#define SET_MODE_FILTER 1

EXPORTED long syscall(long sysno, ...)
{
	long words[6];
	va_list more;

	va_start(more, sysno);
	for (int i = 0; i < 6; i++)
		words[i] = va_arg(more, long);
	va_end(more);

	if ((sysno == SYS_seccomp && (int)words[0] <= SET_MODE_FILTER) ||
	    (sysno == SYS_prctl && ((int)words[0] == PR_SET_NO_NEW_PRIVS ||
				    (int)words[0] == PR_SET_SECCOMP)))
		report_no_more();
	return next_syscall(sysno, words[0], words[1], words[2], words[3],
			    words[4], words[5]);
}

EXPORTED int prctl(int option, ...)
{
	long words[4];
	va_list more;

	va_start(more, option);
	for (int i = 0; i < 4; i++)
		words[i] = va_arg(more, long);
	va_end(more);

	return (int)syscall(SYS_prctl, (long)option, words[0], words[1],
			    words[2], words[3], 0L);
}
