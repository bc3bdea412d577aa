# SPDX-License-Identifier: GPL-2.0-only
# With an arm64 KERNEL, everything is cross-built in a folder of its own, against
# the libraries that the guest will run.

CACHE := $(or $(CACHE),$(BUILD)/cache)

ifneq ($(findstring arm64,$(KERNEL)),)
override BUILD := $(BUILD:%/arm64=%)/arm64
SYSROOT	       := $(abspath $(CACHE))/arm64
CROSS_PACKAGES := gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-system-arm \
	bc bison flex

export ARCH		      := arm64
export CROSS_COMPILE	      := aarch64-linux-gnu-
export PKG_CONFIG_SYSROOT_DIR := $(SYSROOT)
export PKG_CONFIG_LIBDIR      := $(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig:$(SYSROOT)/usr/share/pkgconfig
CC := $(CROSS_COMPILE)gcc --sysroot=$(SYSROOT)
endif
