#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: family.sh OBJECT SOURCE SYMVERS NM COMPILER [FLAG...] SOURCE
# Compiles a family of probes. If it does not fit this kernel, OBJECT only says
# so to modinfo, and OBJECT.left-out says why.
set -eu
export LC_ALL=C

object=$1 source=$2 symvers=$3 nm=$4
family=$(basename "$source" .c)
why=$object.left-out
shift 4

# Kbuild also runs the compiler to try its options.
for last; do :; done
[ "$last" = "$source" ] || exec "$@"

is_exported() {
	[ -s "$symvers" ] || return 0
	"$nm" -u "$object" | awk '
		NR == FNR { exported[$2]; next }
		$1 == "U" && !($2 in exported) && $2 !~ /^(rs_|__this_module|_GLOBAL_)/ {
			print "error: this kernel does not export " $2
			failed = 1
		}
		END { exit failed }' "$symvers" -
}

if "$@" 2>"$why"; then
	is_exported >>"$why" && outcome=built || outcome=unfit
elif grep -Eq ':[0-9]+:[0-9]+: .*error: ' "$why" &&
	! grep -Eq 'internal compiler error|No space left' "$why"; then
	outcome=unfit
else
	outcome=broken
fi

cat "$why" >&2
case $outcome in
built) exec rm "$why" ;;
broken) exit 1 ;;
esac

echo "ringside: the $family probes do not fit this kernel, and are left out" >&2
for argument; do
	shift
	[ "$argument" = "$source" ] || set -- "$@" "$argument"
done
exec "$@" -DRS_FAMILY="\"$family\"" "$(dirname "$0")/left_out.c"
