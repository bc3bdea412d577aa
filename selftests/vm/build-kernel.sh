#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: build-kernel.sh x86_64|arm64 DIR [FRAGMENT...]
# Builds a small kernel from Debian's source, and leaves DIR as fetch.sh does.
# It has only what config/ and the fragments ask for. DIR/source is fetched
# unless it is there, and a second run rebuilds only what changed.
set -eu
PATH=$PATH:/usr/sbin:/sbin

arch=$1
mkdir -p "$2"
dir=$(realpath "$2")
config=$(dirname "$0")/config
shift 2

case $arch in
x86_64) triple=x86_64-linux-gnu image=arch/x86/boot/bzImage ;;
arm64) triple=aarch64-linux-gnu image=arch/arm64/boot/Image ;;
*)
	echo "cannot build a kernel for $arch" >&2
	exit 2
	;;
esac

kbuild() {
	MAKEFLAGS='' make -s -j"$(nproc)" -C "$dir/source" O="$dir/headers" \
		ARCH="$arch" CROSS_COMPILE=$triple- "$@"
}

fetch_source() {
	rm -rf unpacked
	mkdir unpacked
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download linux-source-6.12
	dpkg --fsys-tarfile linux-source-6.12_*.deb |
		tar -xO ./usr/src/linux-source-6.12.tar.xz |
		tar -xJ -C unpacked --strip-components=1 --exclude='*/drm/amd/include'
	rm linux-source-6.12_*.deb
	mv unpacked source
}

cat "$config/guest" "$config/$arch" "$@" >"$dir/wanted"
cd "$dir"
rm -f fetched
[ -e source ] || fetch_source

# Kconfig silently drops an option whose dependencies are not met.
kbuild KCONFIG_ALLCONFIG="$dir/wanted" allnoconfig
if grep ^CONFIG_ wanted | grep -vxFf headers/.config >&2; then
	echo 'The kernel did not take these options.' >&2
	exit 1
fi

# Without INET that file is unused, and links only if it is optimised away.
# shellcheck disable=SC2016
kbuild 'CFLAGS_request_sock.o=$(if $(CONFIG_INET),,-fwhole-program)' "${image##*/}" modules
kbuild INSTALL_MOD_PATH="$dir/root" modules_install

cp headers/include/config/kernel.release release
ln -sf "headers/$image" vmlinuz
ln -sfn "root/lib/modules/$(cat release)" modules
touch fetched
