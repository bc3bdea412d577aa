# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154

options=(-b "${ring_mib}M" "${events[@]/#/-e}")
# Block events would bring slices with them, which no peer records.
[ "$workload" != block ] || options+=(--exclude ringside/block_requests)

setup() { need ringside jq; }

record() { ringside record -o "$trace" "${options[@]}" --json="$work/result.json" -- "$@"; }

count() { jq -r '"\(.events) \(.lost)"' "$work/result.json"; }
