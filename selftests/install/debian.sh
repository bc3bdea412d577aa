#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: debian.sh DIR
# A clean Debian 12 in DIR/root, with its 6.1 kernel and nothing of ours, and
# Debian's signed boot loaders in DIR/loaders.
set -eu

rm -rf "$1"
mkdir -p "$1"
cd "$1"

# A guest needs few drivers, and depmod reads each one that is there.
cat >dpkg.cfg <<'END'
path-exclude=/lib/modules/*/kernel/drivers/*
path-exclude=/lib/modules/*/kernel/fs/*
path-exclude=/lib/modules/*/kernel/net/*
path-exclude=/lib/modules/*/kernel/sound/*
path-include=/lib/modules/*/kernel/drivers/block/virtio_blk.*
path-include=/lib/modules/*/kernel/drivers/virtio/*
path-include=/lib/modules/*/kernel/fs/efivarfs/*
path-include=/lib/modules/*/kernel/fs/ext4/*
path-include=/lib/modules/*/kernel/fs/jbd2/*
path-include=/lib/modules/*/kernel/fs/mbcache.*
force-unsafe-io
END

# shellcheck disable=SC2016
apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
	grep ' bookworm' | sort -u |
	setpriv --bounding-set -sys_module mmdebstrap --quiet --variant=apt \
		--dpkgopt=dpkg.cfg --aptopt='APT::Install-Recommends "false"' \
		--skip=cleanup/apt/lists \
		--include=systemd-sysv,udev,sudo,zstd,jq,mokutil,linux-image-amd64,linux-headers-amd64 \
		--customize-hook='chroot "$1" useradd -m user' \
		bookworm root -

apt-get -qq -o APT::Sandbox::User=root download \
	shim-signed shim-helpers-amd64-signed grub-efi-amd64-signed
for deb in ./*.deb; do
	dpkg -x "$deb" loaders
	rm "$deb"
done
touch fetched
