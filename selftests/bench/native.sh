#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: native.sh OUT_DIR
# Replays rings on this machine, by its clock: stage by stage, and then as 256
# CPUs that each have $REPLAY_RATE events a second.
set -eu -o pipefail

[ "$REPLAY_RATE" != 0 ] || exit 0
printf '  %-8s%s\n' BENCH 'replayed rings'
jq -n --argjson stages "$(replay stages)" --argjson large "$(replay 256 "$REPLAY_RATE" 10)" \
	'{$stages, $large}' >"$1/native.json"
