#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: probe-calls.sh KMOD_BUILD_DIR
# Fails if code that runs in a probe's context uses anything but such code, and
# what kmod/probes/allowed-calls lists.
set -eu -o pipefail

allowed=$(dirname "$0")/../kmod/probes/allowed-calls
objects=("$1"/ring.o "$1"/probes/*.o "$1"/compat/*.o)
own=$(nm --defined-only --extern-only --just-symbols "${objects[@]}")
status=0

is_allowed() {
	local glob only

	while read -r glob only; do
		# shellcheck disable=SC2053
		[[ $glob != '#' && $1 == $glob && ${only:-$2} == "$2" ]] && return
	done <"$allowed"
	return 1
}

for object in "${objects[@]}"; do
	file=$(basename "$object" .o)
	for symbol in $(nm --undefined-only --just-symbols "$object" | grep -vxF "$own"); do
		is_allowed "$symbol" "$file" && continue
		echo "$file.c uses $symbol, which is not known to be safe in a probe; see kmod/probe.h" >&2
		status=1
	done
done
exit $status
