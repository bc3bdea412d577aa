#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A plain insmod and rmmod.

lib/module.sh || exit
PATH=$RINGSIDE_BUILD:$PATH
count=0
status=0

check() {
	count=$((count + 1))
	if eval "$2"; then
		echo "ok $count $1"
	else
		echo "not ok $count $1"
		status=1
	fi
}

echo "TAP version 13"
echo "1..5"
# shellcheck disable=SC2016
{
	check "rmmod takes the device away" 'rmmod ringside && [ ! -e /dev/ringside ]'
	check "a missing module is named in one line" \
		'[ "$(ringside status 2>&1; echo $?)" = "ringside: the module is not loaded; see '\''ringside doctor'\''
1" ]'
	check "insmod makes a device for root alone" \
		'lib/module.sh && [ "$(stat -c "%F %a %u" /dev/ringside)" = "character special file 600 0" ]'
	check "an open device holds the module" '! rmmod ringside 3<>/dev/ringside 2>/dev/null'
	check "it unloads after a recording" \
		'ringside record -o /dev/null -t 100ms 2>/dev/null && rmmod ringside'
}
exit $status
