#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: enter.sh ROOT COMMAND...
# A chroot shares this machine's kernel, so this one has no right to modules, no
# /sys and no /run, and a /proc of its own that it cannot write.

# shellcheck disable=SC2016
exec unshare --mount --pid --fork --kill-child sh -ec '
	mount -t proc -o ro proc "$1/proc"
	exec setpriv --bounding-set -sys_module,-sys_admin --inh-caps -all \
		env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root \
		DEBIAN_FRONTEND=noninteractive chroot "$@"' - "$@"
