#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: guest.sh STEP
# The steps that need the guest's own kernel. systemd runs one at each boot.
# shellcheck disable=SC2317

# shellcheck source=selftests/install/check.sh
. /opt/tests/check.sh

as_user() {
	setpriv --reuid=user --regid=user --init-groups "$@"
}

# records [PREFIX...]: a trace that names what ran.
records() {
	rm -f ringside.pftrace
	"$@" ringside record -- sleep 0.123
	says 'sleep' ringside dump --comm sleep -e sched_switch
}

# finds CAUSE [PREFIX...]: leaves the doctor's commands in the file remedy.
finds() {
	"${@:2}" ringside doctor --json >diagnosis || :
	jq -er --arg cause "$1" '.checks[] | select(.cause == $cause) | .commands[]' \
		diagnosis >remedy
}

record_loads_the_module() {
	[ ! -e /sys/module/ringside ]
	records
	says 'can record here' ringside doctor
}

the_group_records_once_joined() {
	udevadm settle
	fails_with 'no permission' as_user ringside status
	finds permission as_user
	grep -v newgrp remedy | sh -e
	records as_user
}

# builds_by COMMAND: what DKMS runs in place of the compiler.
builds_by() {
	printf '%s\n' "MAKE[0]='$1'" CLEAN=true >/etc/dkms/ringside.conf
}

COPY='cp /opt/tests/next/module kmod/ringside.ko'

an_upgrade_leaves_a_recorder_running() {
	local pid

	systemctl start ringside-flight
	pid=$(systemctl show -P MainPID ringside-flight)

	builds_by "$COPY"
	dpkg -i /opt/tests/next/*.deb 2>&1 | tee upgrade
	grep -q 'not loaded yet' upgrade

	[ "$(systemctl show -P MainPID ringside-flight)" = "$pid" ]
	says sched_switch ringside dump -e sched_switch "$(ringside snapshot 2>/dev/null)"
}

the_old_module_is_named_and_then_replaced() {
	fails_with 'the loaded module is version' ringside record -t 1ms
	finds version-mismatch
	says 'ringside stop' cat remedy

	systemctl stop ringside-flight
	/var/lib/dpkg/info/ringside-dkms.postinst configure
	[ "ringside $(cat /sys/module/ringside/version)" = "$(ringside version)" ]
	udevadm settle
	records as_user
}

a_failed_build_is_named_and_then_mended() {
	rmmod ringside
	dkms unbuild ringside/99.0
	builds_by false
	fails_with 'did not build' /usr/lib/ringside/build-module
	finds build-failed

	builds_by "$COPY"
	sh -e remedy
	records
}

# In the order that keeps the module busy for longest.
a_purge_leaves_nothing() {
	rm /etc/dkms/ringside.conf
	systemctl enable --now ringside-flight
	dpkg --remove ringside-dkms ringside
	dpkg --purge ringside-dkms ringside

	[ ! -e /sys/module/ringside ]
	[ ! -e /dev/ringside ]
	[ -z "$(getent passwd ringside)$(getent group ringside)" ]
	nothing_is_left
}

secure_boot_rejects_an_unknown_key() {
	says 'SecureBoot enabled' mokutil --sb-state
	fails_with 'Key was rejected' ringside record -t 1ms
	finds key-not-enrolled
	printf 'password\npassword\n' | sh -ec "$(grep mokutil remedy)"
	says 'DKMS module signing key' mokutil --list-new
}

secure_boot_rejects_an_unsigned_module() {
	says 'SecureBoot enabled' mokutil --sb-state
	xz -dcf "$(modinfo -n ringside)" >signed.ko
	strip -g -o unsigned.ko signed.ko
	fails_with 'Key was rejected' insmod unsigned.ko
}

the_new_kernel_records_once_the_key_is_enrolled() {
	says 6.12. uname -r
	record_loads_the_module
	says '[integrity]' cat /sys/kernel/security/lockdown
}

it_records_without_its_source() {
	[ ! -e /tmp/clone ]
	[ "$(command -v ringside)" = /usr/local/bin/ringside ]
	record_loads_the_module
	ringside record -e cpu_idle --heap user -- sleep 0.1
	systemd-analyze verify --man=no ringside-flight.service ringside-producer.service
}

# The serial port is a terminal, which the checks' commands never see.
exec >/dev/ttyS1 2>&1
mkdir -m 777 /run/work
cd /run/work || exit

case $1 in
packages)
	check record_loads_the_module
	check the_group_records_once_joined
	check an_upgrade_leaves_a_recorder_running
	check the_old_module_is_named_and_then_replaced
	check a_failed_build_is_named_and_then_mended
	check a_purge_leaves_nothing
	;;
unenrolled)
	check secure_boot_rejects_an_unknown_key
	;;
enrolled)
	check secure_boot_rejects_an_unsigned_module
	check the_new_kernel_records_once_the_key_is_enrolled
	;;
source)
	check it_records_without_its_source
	check the_group_records_once_joined
	;;
esac
echo "# finished on Linux $(uname -r)"
