#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: run.sh MEMORY_MODEL_DIR
# Each test's outcome must be forbidden, and become possible when any one of its
# lettered barriers is taken out. The code must have the barriers that they do.
set -eu

here=$(realpath "$(dirname "$0")")
top=$here/../..
weakened=$(mktemp --suffix=.litmus)
trap 'rm "$weakened"' EXIT
cd "$1"
count=0
status=0

# check NAME COMMAND...
check() {
	if "${@:2}"; then
		echo "ok $((++count)) $1"
	else
		echo "not ok $((++count)) $1"
		status=1
	fi
}

# Prints Never or Sometimes, after the name of any race that the model flags.
verdict() {
	herd7 -conf linux-kernel.cfg "$1" |
		awk '$1 == "Flag" { printf "%s ", $2 } $1 == "Observation" { print $3 }'
}

is_forbidden() {
	[ "$(verdict "$1")" = Never ]
}

# needs TEST LETTER
needs() {
	sed -E "/\/\/ \($2\)/{
		s/smp_store_release\(/WRITE_ONCE(*/
		s/smp_load_acquire\(/READ_ONCE(*/
		/smp_[rw]mb/d
	}" "$1" >"$weakened"
	[[ $(verdict "$weakened") = *Sometimes ]]
}

letters() {
	grep -ho '([A-Z])' "$@" | tr -d '()' | sort -u
}

# The reader spells the same barriers as C11 does.
is_in_code() {
	local barrier

	barrier=$(grep -h "// ($1)" "$here"/*.litmus | grep -o 'smp_[a-z_]*' | sort -u)
	case $barrier in
	'') return 1 ;;
	smp_load_acquire) barrier+='|__atomic_load_n.*ACQUIRE' ;;
	smp_store_release) barrier+='|__atomic_store_n.*RELEASE' ;;
	smp_rmb) barrier+='|__atomic_thread_fence.*ACQUIRE' ;;
	esac
	grep -rh -A1 "/\* ($1), pairs with" "$top/kmod" "$top/user" | grep -qE "$barrier"
}

echo 'TAP version 13'
for test in "$here"/*.litmus; do
	name=$(basename "$test" .litmus)
	check "$name is forbidden" is_forbidden "$test"
	for letter in $(letters "$test"); do
		check "$name happens without ($letter)" needs "$test" "$letter"
	done
done
for letter in $(letters "$top/kmod/uapi/ring.h"); do
	check "the code has ($letter) as it is tested" is_in_code "$letter"
done
echo "1..$count"
[ $status = 0 ]
