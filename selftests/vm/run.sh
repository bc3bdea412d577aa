#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: run.sh KERNEL_DIR OUT_DIR [COMMAND]
#
# Runs COMMAND, or a shell, as root in a throwaway guest, and exits as it did.
# The guest sees the host's files but changes only OUT_DIR, as /out; /scratch is
# an ext4 disk. A warning, a panic or a hang leaves no status, and exits with 99.
# An arm64 guest finds the programs in KERNEL_DIR/../arm64 laid over the host's.
#
#   CPUS, MEMORY, TIMEOUT	of the guest; the last in seconds
#   MODEL			of an emulated x86 CPU
#   ICOUNT=1			one guest nanosecond is one instruction
#   THREADS=multi|single	whether emulated CPUs run in parallel or take turns
#   STALE_MODULE		for parallel ones, the guest's path to ringside_stale.ko
#   PREEMPT			the preemption model, on a kernel that has a choice
#   BOOT			more of the kernel's command line
#   SETUP			shell text to run first
#   DISK			an ext4 image for /scratch, which the guest cannot change
#   INIT			a script that becomes pid 1, and has to run /job/guest.sh
#   NETWORK			a back end for QEMU's -netdev; the guest's card needs virtio_net
set -eu
PATH=$PATH:/usr/sbin:/sbin

here=$(dirname "$0")
kernel=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
command=${3-}

job=$(mktemp -d)
trap 'rm -r "$job"' EXIT

share() {
	qemu+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3-}")
}

if grep -qsx CONFIG_ARM64=y "$kernel/headers/.config"; then
	# This CPU has all three sizes of page, and flushes a range from its TLB at once:
	# CPUs that take turns lose one at each flush. What is off is slow to emulate.
	qemu=(qemu-system-aarch64 -machine "virt,gic-version=3"
		-cpu "max,pauth=off,sve=off,sme=off,lpa2=off,pmu=off")
	share programs "$(realpath "$1/../arm64")" ,readonly=on
	append="console=ttyAMA0 ringside_programs=1"
else
	# QEMU 7.2's cmpxchg16b can corrupt the flags, which flags.c shows.
	qemu=(qemu-system-x86_64 -cpu "${MODEL:-qemu64},-cx16")
	# A busy host can stall an emulated CPU within the kernel's checks of its timers.
	append="console=ttyS0 tsc=reliable no_timer_check"
fi

qemu+=(-nodefaults -no-user-config -display none -no-reboot
	-kernel "$kernel/vmlinuz" -initrd "$kernel/initramfs" -m "${MEMORY:-2G}")
append+=" loglevel=5 panic=-1 panic_on_warn=1 oops=panic"
append+=" softlockup_panic=1 sysctl.kernel.hung_task_panic=1"
append+=" sysctl.kernel.panic_on_rcu_stall=1 cryptomgr.notests no_console_suspend"
append+=${PREEMPT:+ preempt=$PREEMPT ringside_preempt=$PREEMPT}
append+=${BOOT:+ $BOOT}

# /dev/kvm can exist and still not work, so try it once for each kernel.
kvm_works() {
	[ -e "$kernel/kvm" ] ||
		timeout 5 "${qemu[@]}" -accel kvm -cpu host -serial stdio \
			-append "$append ringside_probe=1" \
			</dev/null >"$kernel/kvm" 2>&1 || :
	[ -w /dev/kvm ] && grep -q ringside-booted "$kernel/kvm"
}

if [ -n "${ICOUNT-}" ]; then
	qemu+=(-accel tcg -icount "shift=0,sleep=off" -smp "${CPUS:-1}")
	append+=" mitigations=off"
elif kvm_works; then
	qemu+=(-accel kvm -cpu host -smp "${CPUS:-4}")
else
	qemu+=(-accel "tcg,thread=${THREADS:-single}" -smp "${CPUS:-4}")
	# In parallel, one CPU can go on running code that another has since patched,
	# and the kernel patches itself whenever a tracepoint is switched on or off.
	if [ "${THREADS-}" = multi ] && [ -n "${STALE_MODULE-}" ]; then
		SETUP="insmod $STALE_MODULE || exit; ${SETUP-}"
	fi
fi

share host / ,readonly=on
share modules "$(realpath "$kernel/modules")" ,readonly=on
share out "$out"
share job "$job"

if [ -n "${DISK-}" ]; then
	disk=${DISK//,/,,},snapshot=on
else
	disk=$job/disk
	mkfs.ext4 -q -E lazy_itable_init=0 "$disk" 4G >/dev/null
fi
# With an interrupt for each CPU, a disk that a test keeps awake through a suspend
# makes older kernels warn.
qemu+=(-drive "file=$disk,format=raw,if=virtio,cache=unsafe" -global virtio-blk-pci.vectors=2
	-serial "file:$out/kernel.log" -device virtio-serial)

[ -z "${NETWORK-}" ] ||
	qemu+=(-netdev "$NETWORK,id=net" -device "virtio-net-pci,netdev=net,romfile=")

cp "$here/guest.sh" "$job"
[ -z "${INIT-}" ] || cp "$INIT" "$job/init"
printf 'cd %q || exit\n%s\n%s\n' "$PWD" "${SETUP-}" "${command:-exec bash}" >"$job/command"

if [ -n "$command" ]; then
	timeout --foreground "${TIMEOUT:-900}" "${qemu[@]}" -append "$append" \
		-chardev file,id=io,path=/dev/stdout \
		-device virtserialport,chardev=io,nr=1 </dev/null | cat
else
	touch "$job/interactive"
	"${qemu[@]}" -append "$append" \
		-chardev stdio,id=io,signal=off -device virtconsole,chardev=io
fi

if [ ! -s "$job/status" ] || grep -q 'Kernel panic' "$out/kernel.log"; then
	echo "The guest died or hung. The end of $out/kernel.log:" >&2
	tail -n 60 "$out/kernel.log" >&2
	exit 99
fi
exit "$(cat "$job/status")"
