#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: tap.sh run LOG COMMAND...   show and keep its output; never fails
#        tap.sh count LOG...         print the totals; fails if any test did, or was
#                                    skipped when expected-skips does not say so
set -u

here=$(dirname "$0")

run() {
	local log=$1 status
	shift

	mkdir -p "$(dirname "$log")"
	"$@" 2>&1 | tee "$log"
	status=${PIPESTATUS[0]}
	if [ "$status" != 0 ] && ! grep -q '^not ok' "$log"; then
		echo "not ok $(basename "$log" .tap) # exit=$status" | tee -a "$log"
	fi
}

# Prints "pass", "fail" or "skip", the log and the name of each test, with tabs.
# kselftest's runner puts "# " before a program's results, then adds its own
# verdict. That counts only where it says something that the results did not.
results() {
	awk '
	function verdict(line) {
		return line ~ /^not/ ? "fail" : toupper(line) ~ /# SKIP/ ? "skip" : "pass"
	}
	function name(line) {
		sub(/^(not )?ok ([0-9]+ )?(- )?/, "", line)
		sub(/^selftests: [^ ]*: |^unit: /, "", line)
		# cmocka puts the name after the word.
		if (!sub(/^# SKIP /, "", line))
			sub(/ *# [Ss][Kk][Ii][Pp].*/, "", line)
		sub(/ +$/, "", line)
		return line
	}
	function tell(what, test) {
		printf "%s\t%s\t%s\n", what, file, test
	}
	function end_program(line,    i, failed, program) {
		program = name(line)
		sub(/ #.*/, "", program)
		for (i = 0; i < count; i++) {
			tell(verdict(inner[i]), program ": " name(inner[i]))
			failed += verdict(inner[i]) == "fail"
		}
		if (verdict(line) == "pass" && count < planned)
			tell("fail", program " ran " count " of its " planned " tests")
		else if (verdict(line) == "fail" ? !failed : !count &&
			 (verdict(line) == "skip" || !has_plan))
			tell(verdict(line), name(line))
		count = planned = has_plan = 0
	}
	function end_log() {
		if (count || planned)
			end_program("not ok a program that never ended")
	}
	BEGIN { count = 0 }
	FNR == 1 { end_log(); file = FILENAME }
	/^# 1\.\.[0-9]+/ { planned += substr($2, 4); has_plan = 1 }
	/^# (not )?ok / { inner[count++] = substr($0, 3) }
	/^(not )?ok / { end_program($0) }
	END { end_log() }' "$@"
}

# The conditions of the list.
without() { [ -z "${!1-}" ]; }
missing() { [ ! -e "$here/../$1" ]; }
fewer_cpus_than() { ((${CPUS:-4} < $1)); }
# shellcheck disable=SC2053
on() { [[ $(basename "$log" .tap) == *-$1 ]]; }

# Whether the list expects $test of $log to be skipped in this run.
is_expected() {
	local pattern when why

	while IFS='|' read -r pattern when why; do
		read -r pattern <<<"$pattern"
		# shellcheck disable=SC2053
		[[ $why && $test == $pattern ]] && eval "$when" && return
	done < <(grep -v '^#' "$here/expected-skips")
	return 1
}

count() {
	local passed=0 failed=0 skipped=0 all verdict log test

	all=$(results "$@") || return
	echo
	while IFS=$'\t' read -r verdict log test; do
		if [ "$verdict" = pass ]; then
			((++passed))
		elif [ "$verdict" = skip ] && is_expected; then
			((++skipped))
		elif [ -n "$verdict" ]; then
			[ "$verdict" = fail ] || test+=" was skipped, and that is not expected"
			echo "$log: not ok $test"
			((++failed))
		fi
	done <<<"$all"
	echo "$passed passed, $failed failed, $skipped skipped"
	((passed && !failed))
}

verb=$1
shift
case $verb in
run) run "$@" ;;
count) count "$@" ;;
*) echo "tap.sh: no verb '$verb'" >&2; exit 2 ;;
esac
