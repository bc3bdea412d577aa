#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# usage: module.sh KERNEL_DIR x86_64|arm64 least|most WORK_DIR
# Builds the module, with no warning, against the source in KERNEL_DIR. The kernel
# itself is only prepared, and what it exports is read from its source.
# shellcheck disable=SC2317
unset MAKEFLAGS MAKELEVEL

here=$(realpath "$(dirname "$0")")
kernel=$(realpath "$1") arch=$2 config=$3
headers=$kernel/$arch-$config
work=$(realpath -m "$4")/$arch-$config

export ARCH=$arch
[ "$arch" = x86_64 ] && folder=x86 || folder=$arch
[ "$arch" = x86_64 ] || export CROSS_COMPILE=aarch64-linux-gnu-

# shellcheck source=selftests/install/check.sh
. "$here/../install/check.sh"

# WERROR is for the kernel's own tools, in which a newer compiler finds fault.
kbuild() {
	make -s -j"$(nproc)" -C "$kernel/source" O="$headers" WERROR=0 "$@"
}

# A line of config/ may begin with the one architecture that it is for.
options() {
	[ "$config" = least ] || cat "$here/config/most"
	cat "$here/config/least"
}

# With no regard to #ifdef, or to whether this configuration builds the file.
exports() {
	cd "$kernel/source" || return
	grep -rhE --include='*.[chS]' '^\s*EXPORT_\w+\(' "arch/$folder" block \
		drivers/{base,char,clocksource,irqchip} fs init kernel lib mm net security | sed -En '
		s/^\s*EXPORT_(PER_CPU_)?SYMBOL(_GPL)?\((\w+)\).*/\3/p
		s/^\s*EXPORT_SYMBOL\((get_random_) *##.*/\1u8\n\1u16\n\1u32\n\1u64/p
		s/^\s*EXPORT_STATIC_CALL\w*\((\w+)\).*/__SCK__\1\n__SCT__\1/p
		s/^\s*EXPORT_TRACEPOINT_SYMBOL\w*\((\w+)\).*/__tracepoint_\1/p' | sort -u
}

the_kernel_is_prepared() {
	mkdir -p "$headers"
	options | sed -n "s/^$arch: //; /^CONFIG_/p" >"$headers/wanted"
	kbuild KCONFIG_ALLCONFIG="$headers/wanted" allnoconfig
	# Kconfig silently drops an option whose dependencies are not met.
	[ "$(grep -vxFf "$headers/.config" "$headers/wanted")" = '' ]
	kbuild modules_prepare
	exports | sed 's/.*/0x00000000\t&\tvmlinux\tEXPORT_SYMBOL_GPL\t/' >"$headers/Module.symvers"
}

# Any output is a failure, as modpost and objtool only warn.
the_module_builds() {
	mkdir -p "$work"
	make -s -k -j"$(nproc)" -C "$here/../.." kmod BUILD="$work" KDIR="$headers" \
		KCFLAGS=-Werror >"$work/log" 2>&1 || echo 'make failed' >>"$work/log"
	head -n 40 "$work/log"
	[ ! -s "$work/log" ]
}

echo "# Linux $(make -s -C "$kernel/source" kernelversion), $arch, with the $config options"
check the_kernel_is_prepared
check the_module_builds
