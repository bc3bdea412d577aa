# SPDX-License-Identifier: GPL-2.0-only
# The kselftests. They load modules, so run them as root inside a VM:
#
#   make -C selftests run_tests
#
#   KSELFTEST	tools/testing/selftests of a kernel's source; else Debian's
#   KDIR	the running kernel's headers
#   PREBUILT=1	the top Makefile has built everything for this kernel
#   TESTS	which of kernel/ to run

TOP	  := $(abspath ..)
BUILD	  ?= build
CACHE	  ?= $(BUILD)/cache
from-top   = $(abspath $(if $(filter /%,$1),$1,$(TOP)/$1))
KSELFTEST ?= $(call from-top,$(CACHE))/source/tools/testing/selftests
TOP_MAKE   = $(MAKE) -C $(TOP) BUILD=$(BUILD) KSELFTEST=$(KSELFTEST)

override OUTPUT := $(call from-top,$(BUILD))/selftests/kernel
TESTS ?= load.sh abi $(notdir $(wildcard kernel/*.py)) torture
TEST_PROGS := $(foreach test,$(TESTS),$(or $(wildcard kernel/$(test)),$(OUTPUT)/$(test)))

export RINGSIDE_BUILD := $(call from-top,$(BUILD))
export RINGSIDE_TESTS := $(CURDIR)/kernel
export PYTHONPATH := $(CURDIR)/kernel/lib:$(OUTPUT):$(KSELFTEST)/kselftest:$(KSELFTEST)/../../net
# It hides the compiled standard library, which is slow to make under emulation.
ifndef PREBUILT
export PYTHONPYCACHEPREFIX := /tmp/ringside-pycache
endif
# The runner looks for settings only inside the kernel's tree.
export kselftest_override_timeout ?= $(shell sed -n 's/^timeout=//p' settings)

.PHONY: programs
all: $(if $(PREBUILT),,programs)

programs:
	$(TOP_MAKE) kselftests

$(KSELFTEST)/lib.mk:
	$(TOP_MAKE) $(CACHE)/source/fetched

include $(KSELFTEST)/lib.mk
