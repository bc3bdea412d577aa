#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Prints all that the machine spends on "ringside record -- true": the least of three runs,
# as the first also fills caches.
set -eu -o pipefail

# shellcheck source=/dev/null
. "$(dirname "$0")/busy.sh"

trace=$(mktemp -p /dev/shm)
trap 'rm "$trace"' EXIT

# shellcheck disable=SC2154
least() {
	for _ in 1 2 3; do
		read_busy
		before=$busy
		"$@" 2>/dev/null
		# The kernel takes its probes away after the recorder has gone.
		sleep 1
		read_busy
		echo $((busy - before))
	done | sort -n | sed -n 1p
}

echo $(($(least ringside record -o "$trace" -- true) - $(least true)))
