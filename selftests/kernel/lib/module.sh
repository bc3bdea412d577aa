#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Loads the module unless it is loaded. Exits with kselftest's 4 if it may not.

if [ -n "${RINGSIDE_ON_HOST-}" ]; then
	echo "Bail out! A test on the host must call main(needs_module=False)."
	exit 1
fi
if [ "$(id -u)" != 0 ]; then
	echo "1..0 # SKIP this needs root"
	exit 4
fi
[ -e /sys/module/ringside ] || insmod "$RINGSIDE_BUILD/kmod/$(uname -r)/ringside.ko"
