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

an_upgrade_leaves_a_recorder_running() {
	local pid

	systemctl start ringside-flight
	until says '"running"' ringside status --json; do sleep 1; done
	pid=$(systemctl show -P MainPID ringside-flight)

	cat >/etc/dkms/ringside.conf <<-END
		MAKE[0]="cp /opt/tests/next/module kmod/ringside.ko"
		CLEAN=true
	END
	says 'not loaded yet' dpkg -i /opt/tests/next/*.deb
	rm /etc/dkms/ringside.conf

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

a_purge_leaves_nothing() {
	systemctl enable --now ringside-flight
	until says '"running"' ringside status --json; do sleep 1; done
	dpkg --purge ringside ringside-dkms

	[ ! -e /sys/module/ringside ]
	[ ! -e /dev/ringside ]
	[ -z "$(getent group ringside)" ]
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

secure_boot_loads_it_once_enrolled() {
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
	check a_purge_leaves_nothing
	;;
unenrolled)
	check secure_boot_rejects_an_unknown_key
	;;
enrolled)
	check secure_boot_rejects_an_unsigned_module
	check secure_boot_loads_it_once_enrolled
	;;
source)
	check it_records_without_its_source
	check the_group_records_once_joined
	;;
esac
echo "# finished on Linux $(uname -r)"
