# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the files in tracers/ call when they cannot run.

die() {
	echo "$*" >&2
	exit 1
}

need() {
	for program; do
		command -v "$program" >/dev/null || die "$program is not installed"
	done
}

# ftrace has one top-level buffer, and its users reset it.
need_idle_ftrace() {
	[ -e /sys/kernel/tracing/set_event ] || die 'tracefs is not mounted'
	! grep -q . /sys/kernel/tracing/set_event || die 'something else is using ftrace'
}
