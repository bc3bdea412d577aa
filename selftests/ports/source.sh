#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: source.sh PACKAGE SUITE DIR [TAR_OPTION...]
# Unpacks the oldest upstream source of PACKAGE that a Debian suite still has into
# DIR/source. A suite keeps the releases that other packages were built from.
set -eu

package=$1 suite=$2
rm -rf "$3"
mkdir -p "$3/apt/lists/partial" "$3/source"
cd "$3"
shift 3

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
echo "deb-src [check-valid-until=no] $mirror $suite main" >apt/sources.list

suite_apt() {
	"$@" -o Dir::State="$PWD/apt" -o Dir::Cache="$PWD/apt" -o APT::Sandbox::User="$(id -un)" \
		-o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null
}

suite_apt apt-get -qq update
oldest=$(suite_apt apt-cache showsrc --only-source "$package" | sed -n 's/^Version: //p' |
	sort -V | head -n 1)

# Only the tarball, which a mirror may keep after Debian's patches to it are gone.
suite_apt apt-get -qq source --print-uris --only-source "$package=$oldest" |
	grep '\.orig\.tar\.[a-z]* ' | tr -d "'" >apt/tarball
read -r address tarball _ checksum <apt/tarball
suite_apt /usr/lib/apt/apt-helper -qq download-file "$address" "$PWD/$tarball" "$checksum"

tar -xf "$tarball" -C source --strip-components=1 "$@"
rm -r apt "$tarball"
touch fetched
