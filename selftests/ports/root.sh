#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: root.sh SUITE DIR
# A clean Debian in DIR/root, with apt and nothing else.
set -eu

rm -rf "$2"
mkdir -p "$2"

# A mirror's copy of a suite may be out of date; its signature is still checked.
# shellcheck disable=SC2016
mmdebstrap --quiet --variant=apt --skip=cleanup/apt/lists --dpkgopt=force-unsafe-io \
	--dpkgopt='path-exclude=/usr/share/locale/*' \
	--aptopt='Acquire::Check-Valid-Until "false"' --aptopt='APT::Get::Assume-Yes "true"' \
	--aptopt='APT::Install-Recommends "false"' "$1" "$2/root" \
	"$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)"
touch "$2/fetched"
