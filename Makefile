# SPDX-License-Identifier: GPL-2.0-only

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)

BUILD	?= build
KDIR	?= /lib/modules/$(shell uname -r)/build
CFLAGS	?= -O2 -g
PREFIX	?= /usr/local

Q := $(if $(filter 1,$(V)),,@)
say = $(if $(Q),@printf '  %-8s%s\n' '$1' '$2')

.DELETE_ON_ERROR:
.PHONY: all cli kmod clean

all: cli kmod

include selftests/vm/cross.mk
include user/build.mk
include kmod/build.mk
include user/install.mk
include selftests/vm/build.mk
include selftests/build.mk
include selftests/install/build.mk
include selftests/service/build.mk
include selftests/ports/build.mk
include selftests/bench/build.mk

clean:
	rm -rf $(BUILD)
