#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: features.sh VERSION.PATCHLEVEL SYMVERS COMPILER [FLAG...]
# Prints a header that defines HAVE_NAME for each features/name.c that compiles.
#
# Reading the kernel's headers is most of the work, so the probes are compiled
# together, again and again without those that the errors name. An error that
# names none, such as a crash, is no missing feature and ends the build.
set -eu
export LC_ALL=C

REQUIRED='BLOCK CGROUPS EVENT_TRACING MODULES NET PERF_EVENTS'

dir=$(dirname "$0")/features
kernel=$1 symvers=$2
shift 2

if ! printf '5.10\n%s\n' "$kernel" | sort -CV; then
	echo "ringside: needs Linux 5.10 or later, and these headers are of $kernel" >&2
	exit 1
fi

broken() {
	[ -z "$errors" ] || printf '%s\n' "$errors" >&2
	echo "ringside: cannot probe this kernel's features: $1" >&2
	exit 1
}

# The macro takes arguments, so that it spares what the kernel calls "feature".
compile() {
	for name in $present; do
		printf '#define feature(...) feature_%s(__VA_ARGS__)\n' "$name"
		printf '#include "%s"\n#undef feature\n' "$dir/$name.c"
	done | "$@" -fsyntax-only -fdiagnostics-color=never -x c - 2>&1
}

errors=
macros=$("$@" -E -dM -x c /dev/null) || broken 'this compiler cannot read these headers'

is_set() {
	printf '%s\n' "$macros" | grep -q "^#define CONFIG_$1 "
}

if ! is_set X86_64 && ! is_set ARM64; then
	echo 'ringside: needs a kernel with CONFIG_X86_64 or CONFIG_ARM64' >&2
	exit 1
fi

unset_options=
for option in $REQUIRED; do
	is_set "$option" || unset_options="$unset_options CONFIG_$option"
done
if [ -n "$unset_options" ]; then
	echo "ringside: needs options that this kernel was built without:$unset_options" >&2
	exit 1
fi

present=$(basename -s .c "$dir"/*.c)
until errors=$(compile "$@"); do
	missing=$(printf '%s\n' "$errors" | sed -En \
		's,.*/features/(\w+)\.c:[0-9:]+ (error|fatal error|note: in expansion).*,\1,p')
	if [ -z "$missing" ] || echo "$missing" | grep -qx baseline; then
		broken 'this compiler cannot build against these headers'
	fi
	present=$(echo "$present" | grep -vxF "$missing")
done
if echo "$present" | grep -qx absent; then
	broken 'this compiler accepts a call to an undeclared function'
fi

# A header declares a function whether or not modules may call it.
for name in find_ge_pid mmput_async; do
	if grep -qsw $name "$symvers"; then
		present="$present $name"
	fi
done

for name in $present; do
	echo "#define HAVE_$(echo "$name" | tr '[:lower:]' '[:upper:]')"
done
