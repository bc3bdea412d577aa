#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: layers.sh LAYERS ROOT OBJECT...
# Reads the objects' symbols. Fails if files call each other in a circle, or if a
# folder calls one that the file LAYERS does not put below it. An object's folder is
# its path after ROOT, less any "user/". With "-" for LAYERS, only circles count.
set -eu -o pipefail

layers=$1 root=$2
shift 2

# A line for each use of another file's symbol: user, owner, symbol.
uses=$(nm --portability --print-file-name --extern-only "$@" | awk -v root="$root/" '
	{ file = substr($1, length(root) + 1); sub(/^user\//, "", file); sub(/\.o:$/, ".c", file) }
	$3 ~ /^[Uvw]$/ { used[file " " $2]; next }
	{ owner[$2] = file }
	END {
		for (use in used)
			if (split(use, part) && part[2] in owner)
				print part[1], owner[part[2]], part[2]
	}' | sort)

upward_calls() {
	awk '
	function check(depth,    pattern, from, to) {
		pattern = depth == 1 ? "^[^/]+/" : "^[^/]+/[^/]+/"
		from = substr($1, 1, match($1, pattern) * RLENGTH - 1)
		to = substr($2, 1, match($2, pattern) * RLENGTH - 1)
		if (from != to && !((from, to) in may_call) &&
		    (depth == 1 || from in listed && to in listed))
			print $1 " uses " $3 " of " $2 ", but " to " is not below " from
	}
	NR == FNR {
		for (i = 1; i <= NF && !/^#/; i++) {
			listed[$i]
			for (j = 1; j < i; j++)
				may_call[$i, $j]
		}
		next
	}
	{ check(1); check(2) }' "$layers" - <<<"$uses"
}

# tsort names the files of each circle that it meets, under a line of its own.
circles() {
	cut -d ' ' -f 1,2 <<<"$uses" | uniq | LC_ALL=C tsort 2>&1 >/dev/null | awk '
	NR == FNR { symbols[$1, $2] = symbols[$1, $2] " " $3; next }
	/contains a loop/ { count++; next }
	{ file[count, size[count]++] = $2 }
	END {
		for (c = 1; c <= count; c++) {
			print "these files call each other in a circle:"
			for (i = 0; i < size[c]; i++)
				for (j = 0; j < size[c]; j++)
					if ((file[c, i], file[c, j]) in symbols)
						print "  " file[c, i] " uses, of " file[c, j] ":" \
							symbols[file[c, i], file[c, j]]
		}
	}' <(echo "$uses") -
}

faults=$([ "$layers" = - ] || upward_calls; circles || :)
[ -z "$faults" ] || { echo "$faults" >&2; exit 1; }
