#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# As pid 1 of an ordinary guest: installs what is staged in /out on the server's disk,
# makes that disk the root, and becomes its systemd, which runs the job once it has booted.
set -e

cd /scratch
chmod 755 .
cp -r /out/staged/usr .
chroot . systemd-sysusers
chroot . systemctl -q enable ringside-flight
echo server >etc/hostname
echo '127.0.0.1 localhost server' >etc/hosts
: >etc/resolv.conf

cat >etc/systemd/system/job.service <<'END'
[Unit]
Wants=multi-user.target
After=multi-user.target

[Service]
ExecStart=/bin/sh /job/guest.sh
END
sed -i '1s|^cd |cd /host|' /job/command

# An emulated machine is slow, and this one has no time for chores or logins.
mkdir -p etc/systemd/system.conf.d
printf '%s\n' '[Manager]' DefaultTimeoutStartSec=600 >etc/systemd/system.conf.d/slow.conf
for unit in timers.target getty.target e2scrub_reap.service podman.service podman-restart.service \
	podman-auto-update.service; do
	ln -s /dev/null etc/systemd/system/$unit
done

# systemd mounts the kernel's file systems for itself.
umount /sys/kernel/tracing /sys/fs/cgroup
mkdir host job out
mount --move /job job
mount --move /out out
pivot_root . host
exec chroot . /lib/systemd/systemd --unit=job.service
