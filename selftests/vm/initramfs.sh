#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: initramfs.sh KERNEL_DIR [PROGRAMS_DIR] >initramfs
# Busybox, our init, and the modules that reach the host's files.
set -eu
PATH=$PATH:/usr/sbin:/sbin

tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT

mkdir "$tree/bin" "$tree/modules"
cp "${2-}/bin/busybox" "$tree/bin"
cp "$(dirname "$0")/init" "$tree"

# Newer kernels have no crc32c_generic, and need none.
modprobe -d "$1/root" -S "$(cat "$1/release")" -C /dev/null --show-depends -qa \
	virtio_pci virtio_console virtio_blk 9pnet_virtio 9p overlay \
	crc32c_generic ext4 |
	awk '$1 == "insmod" && !/crc32c-intel/ && !seen[$2]++ { print $2 }' |
	while read -r module; do
		name=$(basename "$module" .xz)
		xz -dcf "$module" >"$tree/modules/$name"
		echo "$name" >>"$tree/modules/order"
	done

cd "$tree"
find . | cpio --quiet -o -H newc -R 0:0
