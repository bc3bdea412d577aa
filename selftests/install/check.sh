# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the steps share. A check is a function, which ends at its first failure.

# A failure shows the check's trace, and ends the step: later ones lean on it.
check() {
	local log status

	log=$(mktemp)
	(
		set -ex -o pipefail
		"$1"
	) >"$log" 2>&1 </dev/null
	status=$?

	if [ $status != 0 ]; then
		tail -n 60 "$log" | sed 's/^/#   /'
		echo "not ok ${1//_/ }"
		exit 1
	fi
	rm "$log"
	echo "ok ${1//_/ }"
}

# says WORDS COMMAND..., and the same of one that has to fail.
says() {
	local output status=0

	output=$("${@:2}" 2>&1) || status=$?
	[[ $output == *"$1"* && $((status != 0)) == "${must_fail-0}" ]]
}

fails_with() {
	must_fail=1 says "$@"
}

nothing_is_left() {
	local left

	left=$(
		find / -xdev -path /opt/tests -prune -o -iname '*ringside*' -print
		grep -ls ringside /lib/modules/*/modules.dep /var/lib/dpkg/status || :
		dkms status
	)
	[ -z "$left" ]
}
