# SPDX-License-Identifier: GPL-2.0-only
# Throwaway guests on Debian's stock kernels.

KERNEL	?= 6.12
OUT	?= $(BUILD)/vm
JOBS	:= $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

BUILD_PACKAGES := gcc libc6-dev pkgconf protobuf-compiler nanopb libnanopb-dev \
	libmnl-dev libglib2.0-dev libjansson-dev libmount-dev libseccomp-dev \
	libtraceevent-dev libtracefs-dev zlib1g-dev libdw-dev libiberty-dev \
	libevent-dev libkmod-dev libzstd-dev libacl1-dev libsystemd-dev libcapstone-dev \
	libncurses-dev libsqlite3-dev systemtap-sdt-dev
VM_PACKAGES := $(BUILD_PACKAGES) qemu-system-x86 busybox-static cpio kmod \
	xz-utils e2fsprogs libelf1 mmdebstrap patchelf $(CROSS_PACKAGES)

# A target that installs packages builds in a second make, which can see them.
install-packages = $(if $(filter skip,$(PACKAGES)),@:,@selftests/vm/packages.sh $1)
SUBMAKE = $(MAKE) --no-print-directory $(JOBS)

# $(call run-guest,KERNEL,OUT) COMMAND: the module is loaded, ringside on PATH.
run-guest = SETUP='PATH=$(abspath $(BUILD)):$$PATH; \
	insmod $(BUILD)/kmod/$$(uname -r)/ringside.ko || exit' \
	selftests/vm/run.sh $(CACHE)/$1 $2

.PHONY: vm
.SECONDARY:

$(CACHE)/%/fetched:
	$(call say,FETCH,kernel $*)
	$(Q)selftests/vm/fetch.sh kernel $* $(@D)

$(CACHE)/source/fetched:
	$(call say,FETCH,kernel source)
	$(Q)selftests/vm/fetch.sh source $(@D)

$(CACHE)/%/initramfs: $(CACHE)/%/fetched selftests/vm/init selftests/vm/initramfs.sh
	$(Q)selftests/vm/initramfs.sh $(@D) $(SYSROOT) >$@

# Everything that a guest on kernel % needs.
guest-%: $(CACHE)/%/initramfs cli
	$(Q)$(MAKE) -s kmod KDIR=$(abspath $(CACHE))/$*/headers

vm: export VM_COMMAND = $(value RUN)
vm:
	$(call install-packages,$(VM_PACKAGES))
	+$(Q)$(SUBMAKE) -s guest-$(KERNEL)
	$(Q)$(call run-guest,$(KERNEL),$(OUT)) "$$VM_COMMAND"
