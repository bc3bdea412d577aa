# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Ringside's default set without the blocked reasons, which no peer has.

# shellcheck source=/dev/null
. "$here/tracers/ringside.sh"
options+=(--exclude sched_blocked_reason)
