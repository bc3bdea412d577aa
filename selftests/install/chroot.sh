#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: chroot.sh STEP
# The steps that compile, which run.sh runs natively in the guest's root.
# shellcheck disable=SC2317

# shellcheck source=selftests/install/check.sh
. /opt/tests/check.sh

kernel() {
	basename /lib/modules/"$1".*
}

has_module() {
	says "$(kernel "$1"), x86_64: installed" dkms status ringside
	says 'DKMS module signing key' modinfo -k "$(kernel "$1")" -F signer ringside
}

apt_is_content() {
	[ -z "$(dpkg --audit)" ]
	apt-get check
}

the_chroot_may_not_load_modules() {
	local bounding

	bounding=$(awk '/^CapBnd/ { print $2 }' /proc/self/status)
	[ $((0x$bounding >> 16 & 1)) = 0 ]
}

the_packages_install() {
	apt-get -y install /opt/tests/now/*.deb
	has_module 6.1
	[ -z "$(getent group ringside | cut -d : -f 4)" ]
	[ "$(id -gn ringside)" = ringside ]
	fails_with disabled systemctl is-enabled ringside-flight ringside-producer
}

# The guest's DKMS will take this for its own work.
the_next_module_builds() {
	dpkg -x /opt/tests/next/ringside-dkms_*.deb /tmp/next
	make -j"$(nproc)" -C "/lib/modules/$(kernel 6.1)/build" \
		M="$(echo /tmp/next/usr/src/*/kmod)" CONFIG_DEBUG_INFO_BTF_MODULES= modules
	strip -g -o /opt/tests/next/module /tmp/next/usr/src/*/kmod/ringside.ko
	rm -r /tmp/next
}

a_new_kernel_gets_the_module() {
	apt-get -y install linux-image-6.12-amd64 linux-headers-6.12-amd64
	has_module 6.12
}

a_failed_build_fails_no_kernel() {
	local new source

	new=$(kernel 6.12)
	source=$(echo /usr/src/ringside-*)
	dkms remove "ringside/${source##*-}" -k "$new"
	sed -i '1i #error a kernel has changed' "$source"/kmod/*.c

	says "did not build for Linux $new" dpkg-reconfigure "linux-image-$new"
	says "did not build for Linux $new" dpkg-reconfigure "linux-headers-$new"
	apt_is_content

	# Without our hook, DKMS's takes the module over, and does fail it.
	chmod -x /etc/kernel/header_postinst.d/ringside
	fails_with 'failed to install' dpkg-reconfigure "linux-headers-$new"
	chmod +x /etc/kernel/header_postinst.d/ringside
}

a_failed_build_fails_no_package() {
	says 'did not build' dpkg-reconfigure ringside-dkms
	apt_is_content
}

# Debian 12 has no such kernel, so its hooks are run for a name.
an_old_kernel_is_passed_over() {
	local old

	for old in 4.19.0-1-amd64 5.9.0-1-amd64; do
		mkdir /lib/modules/$old
		ln -s "../$(kernel 6.1)/build" /lib/modules/$old/build
		says 'needs 5.10' run-parts --exit-on-error --arg=$old /etc/kernel/header_postinst.d
		says 'needs 5.10' run-parts --exit-on-error --arg=$old \
			--regex='dkms|ringside' /etc/kernel/postinst.d
		rm -r /lib/modules/$old
	done
}

the_packages_purge() {
	apt-get -y purge ringside ringside-dkms
	nothing_is_left
}

a_clone_installs() {
	apt-get -y purge "linux-image-$(kernel 6.1)" "linux-headers-$(kernel 6.1)"
	apt-get -y install git
	runuser -u user -- git -c safe.directory='*' clone file:///opt/tests/origin /tmp/clone
	cd /tmp/clone
	apt-get -y build-dep .
	runuser -u user -- make -j"$(nproc)" KDIR="/lib/modules/$(kernel 6.12)/build" cli
	make install
	has_module 6.12
	mv /tmp/clone /opt/tests/clone
}

the_clone_uninstalls() {
	make -C /opt/tests/clone uninstall
	nothing_is_left
}

check the_chroot_may_not_load_modules
case $1 in
install)
	check the_packages_install
	check the_next_module_builds
	;;
new-kernel)
	check a_new_kernel_gets_the_module
	;;
failed-builds)
	check a_failed_build_fails_no_kernel
	check a_failed_build_fails_no_package
	check an_old_kernel_is_passed_over
	check the_packages_purge
	;;
source)
	check a_clone_installs
	;;
uninstall)
	check the_clone_uninstalls
	;;
esac
