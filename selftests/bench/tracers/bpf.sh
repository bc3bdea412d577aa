# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# The scheduler's events from a tp_btf program, through a BPF ring buffer.

setup() { need bpf-record; }

record() {
	bpf-record "$(command -v bpf-record).bpf.o" "$ring_mib" "$trace" "$@" 4>"$work/counts"
}

count() { cat "$work/counts"; }
