#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: run.sh DEBIAN_DIR WORK_DIR [STEP...]
#
# Takes a copy of debian.sh's root through the life of an installation. What
# compiles runs natively, in a chroot; what loads runs in a guest, on a throwaway
# image of that root. TIMEOUT limits each boot, in seconds.
# shellcheck disable=SC2317
set -u
PATH=$PATH:/usr/sbin:/sbin
unset MAKEFLAGS MAKELEVEL

here=$(realpath "$(dirname "$0")")
top=$(realpath "$here/../..")
debian=$(realpath "$1")
mkdir -p "$2"
work=$(realpath "$2")
root=$work/root
shift 2

# shellcheck source=selftests/install/check.sh
. "$here/check.sh"

copy_scripts() {
	install -D -t "$root/opt/tests" "$here"/{check,chroot,guest}.sh
}

in_chroot() {
	copy_scripts
	"$here/enter.sh" "$root" /opt/tests/chroot.sh "$1" || exit
}

make_image() {
	copy_scripts
	rm -f "$work/image"
	mkfs.ext4 -q -O ^has_journal -d "$root" "$work/image" 4G >/dev/null || exit
}

QEMU=(qemu-system-x86_64 -nodefaults -no-user-config -display none -no-reboot
	-accel tcg -cpu "qemu64,-cx16" -m 1G
	-drive "file=$work/image,format=raw,if=virtio,snapshot=on")

command_line() {
	echo "root=/dev/vda rw console=ttyS0 panic=-1 panic_on_warn=1 oops=panic" \
		"cryptomgr.notests systemd.default_timeout_start_sec=600" \
		"systemd.mask=systemd-udev-trigger.service" \
		"systemd.run=\"/opt/tests/guest.sh $1\"" \
		"systemd.run_success_action=poweroff-immediate" \
		"systemd.run_failure_action=poweroff-immediate"
}

# boot STEP QEMU_ARGUMENT...
# Its time is counted in instructions, or a busy host would upset its timers.
boot() {
	timeout "${TIMEOUT:-1800}" "${QEMU[@]}" "${@:2}" -icount shift=2,sleep=off \
		-serial "file:$work/$1.log" -serial "file:$work/$1.tap" </dev/null
	# The firmware writes to both ports.
	tr -d '\r' <"$work/$1.tap" | grep -aE '^(ok|not ok|#)'
	if ! grep -q '^# finished' "$work/$1.tap" || grep -q 'Kernel panic' "$work/$1.log"; then
		echo "not ok the guest finished $1 # see $work/$1.log"
		exit 1
	fi
}

# boot_directly STEP KERNEL
boot_directly() {
	make_image
	boot "$1" -kernel "$root"/boot/vmlinuz-"$2".* -initrd "$root"/boot/initrd.img-"$2".* \
		-append "$(command_line "$1")"
}

# The firmware, with Microsoft's keys, starts shim, which starts GRUB.
FIRMWARE=(-machine "q35,smm=on" -global "driver=cfi.pflash01,property=secure,value=on"
	-drive "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/OVMF_CODE_4M.ms.fd"
	-drive "if=pflash,format=raw,file=$work/variables"
	-drive "if=virtio,format=raw,readonly=on,file=fat:$work/esp")

boot_securely() {
	local loaders=$debian/loaders/usr/lib efi=$work/esp/EFI

	install -D "$loaders/shim/shimx64.efi.signed" "$efi/BOOT/BOOTX64.EFI"
	install "$loaders/shim/mmx64.efi.signed" "$efi/BOOT/mmx64.efi"
	install "$loaders/grub/x86_64-efi-signed/grubx64.efi.signed" "$efi/BOOT/grubx64.efi"
	install -D "$root"/boot/vmlinuz-6.12.* "$efi/debian/vmlinuz"
	install "$root"/boot/initrd.img-6.12.* "$efi/debian/initrd"
	printf '%s\n' "linux /EFI/debian/vmlinuz $(command_line "$1")" \
		'initrd /EFI/debian/initrd' boot >"$efi/debian/grub.cfg"
	boot "$1" "${FIRMWARE[@]}"
}

the_packages_pass_lintian() {
	make -C "$top" BUILD="$work/now" deb
	lintian --allow-root --fail-on error,warning "$work"/now/deb/*.changes
}

# Another version, whose rings this one cannot read.
the_next_packages_build() {
	rm -rf "$work/next"
	mkdir "$work/next"
	cd "$work/next"
	tar -C "$work/now/deb/source" --exclude=./build -c . | tar -x
	sed -i 's/^PACKAGE_VERSION=.*/PACKAGE_VERSION="99.0"/' dkms.conf
	sed -i '1s/(.*)/(99.0)/' debian/changelog
	sed -i 's/\(define RINGSIDE_RING_VERSION\s*\)/\199/' kmod/uapi/ring.h
	make deb
}

make_install_installs_the_same() {
	rm -rf "$work/staged" "$work/unpacked"
	make -C "$work/now/deb/source" DESTDIR="$work/staged" PREFIX=/usr install
	for deb in "$work"/now/deb/ringside{,-dkms}_*.deb; do
		dpkg -x "$deb" "$work/unpacked"
	done
	diff <(files_in "$work/staged") <(files_in "$work/unpacked")
}

files_in() {
	find "$1" -type f ! -path '*/doc/*' ! -path '*/lintian/*' -printf '%P %m\n' |
		sed 's|^usr/||; s|\.gz | |' | sort
}

the_key_is_enrolled() {
	"$here/enrol.py" "${QEMU[@]}" "${FIRMWARE[@]}" -serial stdio >"$work/enrol.log"
}

step() {
	case $1 in
	build)
		check the_packages_pass_lintian
		check make_install_installs_the_same
		check the_next_packages_build
		;;
	install)
		rm -rf "$root"
		cp -a "$debian/root" "$root"
		install -D -t "$root/opt/tests/now" "$work"/now/deb/ringside{,-dkms}_*.deb
		install -D -t "$root/opt/tests/next" "$work"/next/build/deb/ringside{,-dkms}_*.deb
		in_chroot install
		;;
	use) boot_directly packages 6.1 ;;
	secure-boot)
		make_image
		cp /usr/share/OVMF/OVMF_VARS_4M.ms.fd "$work/variables"
		boot_securely unenrolled
		check the_key_is_enrolled
		boot_securely enrolled
		;;
	source)
		git -c safe.directory='*' clone -q --bare "file://$top" "$root/opt/tests/origin"
		chown -R --reference="$root/home/user" "$root/opt/tests/origin"
		in_chroot source
		;;
	use-source) boot_directly source 6.12 ;;
	new-kernel | failed-builds | uninstall) in_chroot "$1" ;;
	*)
		echo "not ok $1 is a step"
		exit 1
		;;
	esac
}

[ $# != 0 ] ||
	set -- build install use new-kernel secure-boot failed-builds source use-source uninstall
for name; do
	step "$name"
done
