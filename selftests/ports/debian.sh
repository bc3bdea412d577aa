#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: debian.sh CLEAN_ROOT WORK_DIR [DEB_BUILD_OPTIONS]
# Runs chroot.sh in a copy of a clean root, on the files that git tracks.
set -eu

top=$(realpath "$(dirname "$0")/../..")
rm -rf "$2"
mkdir -p "$(dirname "$2")"
cp -a "$1" "$2"
mkdir "$2/source"
git -C "$top" -c safe.directory="$top" ls-files -z | tar -C "$top" --null -T - -c |
	tar -C "$2/source" -x

exec "$top/selftests/install/enter.sh" "$2" \
	env DEB_BUILD_OPTIONS="${3-}" /source/selftests/ports/chroot.sh
