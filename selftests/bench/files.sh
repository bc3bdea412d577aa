# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# In a guest, opening a file of the host's is a wait of any length. This touches those
# that the workloads use, which copies them to memory.

programs=$(gcc -print-prog-name=cc1
	for name in as awk bash date gcc hackbench make mktemp ringside rm seq setarch sh sleep \
		small-pages workload xargs; do
		command -v $name
	done)
# shellcheck disable=SC2086
for file in $programs $(ldd $programs | grep -o '/[^ ]*\.so[^ ]*' | sort -u) /bin /lib /lib64 \
	/etc/ld.so.cache /usr/include/stdc-predef.h selftests/bench/*.sh; do
	while touch -ch "$file" && [ -L "$file" ]; do
		file=$(cd "${file%/*}/" && realpath -s "$(readlink "$file")")
	done
done
