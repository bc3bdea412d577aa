#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: run.sh BUILD SECONDS TARGET...
# Each target's corpus, log and findings stay in BUILD/TARGET, for the next run.
set -u

build=$1 seconds=$2 status=0
shift 2

export G_SLICE=always-malloc G_DEBUG=fatal-warnings
export UBSAN_OPTIONS=print_stacktrace=1
# Half of the time would go to noting stacks and to faulting in fresh pages.
quick=malloc_context_size=5:quarantine_size_mb=32:allocator_release_to_os_interval_ms=-1

for target; do
	work=$build/$target verdict=ok
	# libelf itself leaks on damaged notes. libdw allocates whatever a file asks
	# for, which only the sandbox limits.
	leaks=1 options=$quick
	[ "$target" = elf ] && leaks=0 \
		options=$quick:allocator_may_return_null=1:max_allocation_size_mb=64
	mkdir -p "$work/corpus" "$FUZZ_SEEDS/$target"
	ASAN_OPTIONS=$options:detect_leaks=$leaks FUZZ_TARGET=$target \
		"$build/selftests/fuzz/fuzzer" \
		-max_total_time="$seconds" -max_len=8192 -timeout=20 \
		-detect_leaks="$leaks" -entropic=0 -close_fd_mask=1 \
		-print_final_stats=1 -print_funcs=0 \
		-artifact_prefix="$work/" "$work/corpus" "$FUZZ_SEEDS/$target" \
		2>"$work/log" || verdict="not ok" status=1
	awk -v head="$verdict fuzz: $target" '
		/^stat::number_of_executed_units/ { inputs = $2 }
		/ cov: / { sub(/.* cov: /, ""); edges = $1 }
		/^SUMMARY|Test unit written/ { print "# " $0 }
		END { printf "%s # %d inputs, %d edges\n", head, inputs, edges }
	' "$work/log"
done
exit $status
