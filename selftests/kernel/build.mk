# SPDX-License-Identifier: GPL-2.0-only
# What the kselftests run: their programs, their module and the Python schema.

KTEST	  := $(BUILD)/selftests/kernel
KTEST_MOD  = $(abspath $(KTEST))/$(KRELEASE)
PROGRAMS  := $(patsubst selftests/kernel/programs/%.c,$(KTEST)/%, \
	$(wildcard selftests/kernel/programs/*.c))
SUBJECTS  := $(addprefix $(KTEST)/,subject subject-static subject-other subject-no-id \
	subject-lines)
KTEST_BIN := $(KTEST)/abi $(KTEST)/torture $(PROGRAMS) $(SUBJECTS) $(KTEST)/trace_pb2.py

# For parallel emulated CPUs. Only the guest's shell knows its kernel's release.
ifndef SYSROOT
STALE := $(abspath $(KTEST))/$$(uname -r)/ringside_stale.ko
run-guest-tests-%: export STALE_MODULE = $(STALE)
torture: export STALE_MODULE = $(STALE)
endif

.PHONY: kselftests test-module

kselftests: cli $(KTEST_BIN) test-module

kselftests-%: $(CACHE)/%/initramfs cli $(KTEST_BIN) $(BUILD)/selftests/programs/nginx
	$(Q)$(MAKE) test-module KDIR=$(abspath $(CACHE))/$*/headers

test-module: kmod
	@mkdir -p $(KTEST_MOD)
	@cp -rsf $(CURDIR)/selftests/kernel/module/. $(KTEST_MOD)
	+$(Q)$(KBUILD) M=$(KTEST_MOD) modules

$(KSELFTEST)/kselftest_harness.h: | $(SOURCE)/fetched ;

$(KTEST)/abi: selftests/kernel/abi.c $(KSELFTEST)/kselftest_harness.h \
	$(addprefix $(BUILD)/user/,base/error.o base/spelling.o base/workload.o \
		capture/control.o capture/netlink.o capture/ring.o)
$(PROGRAMS): $(KTEST)/%: selftests/kernel/programs/%.c

$(KTEST)/abi $(PROGRAMS):
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(USER_CPPFLAGS) $(USER_CFLAGS) $(CFLAGS) -isystem $(KSELFTEST) \
		-Wno-missing-prototypes -o $@ $(filter %.c %.o,$^) $(USER_LIBS)

# The program that is profiled: with no frame pointers, and in several forms.
$(KTEST)/subject-static: FORM := -static
$(KTEST)/subject-other: FORM := -Dspin_long=impostor
$(KTEST)/subject-lines: FORM := -g
$(KTEST)/subject-no-id: FORM := -Wl,--build-id=none

$(SUBJECTS): selftests/kernel/subject.c
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -D_GNU_SOURCE $(USER_CFLAGS) -O2 -fomit-frame-pointer \
		-fno-optimize-sibling-calls -fno-builtin $(FORM) -o $@ $<

$(KTEST)/trace_pb2.py: $(PROTOS)
	$(call say,PROTOC,$@)
	@mkdir -p $(@D)
	$(Q)protoc -Iprotos --python_out=$(@D) $(PROTOS)
