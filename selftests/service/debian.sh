#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# usage: debian.sh DIR
# A Debian 12 server's disk in DIR/image: systemd, Redis, PostgreSQL and Podman as
# their packages leave them, and the libraries that the command needs.
set -eu
PATH=$PATH:/usr/sbin:/sbin

rm -rf "$1"
mkdir -p "$1"
cd "$1"

SYSTEM=systemd-sysv,udev,dbus,kmod,procps,sudo,curl,jq,python3-minimal,libpython3-stdlib
WORKLOADS=redis-server,postgresql,podman,runc,busybox-static
LIBRARIES=libdw1,libevent-2.1-7,libevent-extra-2.1-7,libglib2.0-0,libjansson4,libmnl0,libtracefs1

cat >dpkg.cfg <<'END'
path-exclude=/usr/share/doc/*
path-exclude=/usr/share/locale/*
force-unsafe-io
END

# shellcheck disable=SC2016
apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' |
	grep ' bookworm' | sort -u |
	setpriv --bounding-set -sys_module mmdebstrap --quiet --variant=apt \
		--dpkgopt=dpkg.cfg --aptopt='APT::Install-Recommends "false"' \
		--include=$SYSTEM,$WORKLOADS,$LIBRARIES bookworm root -

mkfs.ext4 -q -E lazy_itable_init=0 -d root image 4G >/dev/null
chmod 644 image
rm -r root
touch fetched
