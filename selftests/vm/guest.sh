#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The guest's init once it has its root: runs the job and leaves its status.

export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
export HOME=/root LANG=C.UTF-8

[ $$ != 1 ] || [ ! -e /job/init ] || exec sh /job/init

if [ -e /job/interactive ]; then
	TERM=xterm setsid -cw sh /job/command <>/dev/hvc0 >&0 2>&0
	status=$?
else
	# The port opens only once, so /dev/stdout has to be a pipe.
	mkfifo -m 666 /run/output
	cat /run/output >"$(echo /dev/vport*p1)" &
	sh /job/command </dev/null >/run/output 2>&1
	status=$?
	# What the job left running may hold the pipe open.
	timeout 2 tail -s 0.05 --pid $! -f /dev/null
fi

echo $status >/job/status
exec busybox poweroff -f
