# SPDX-License-Identifier: GPL-2.0-only
# make torture and make litmus. The torture's short form is a kselftest.
#
#   TRIALS	which to run and how often, such as "seed=2 kills=100 leaks"
#   THREADS=multi	lets the CPUs run in parallel, and in real time

TOOLS	    := $(abspath $(CACHE))/unstable-tools
TORTURE_OUT := $(BUILD)/torture
TORTURE_OBJ := $(patsubst %.c,$(BUILD)/%.o,$(wildcard selftests/torture/*.c))
TORTURE_PACKAGES := $(VM_PACKAGES) bc bison flex libelf-dev

.PHONY: torture litmus

$(BUILD)/selftests/torture/%.o: selftests/torture/%.c
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -c -o $@ $<

$(KTEST)/torture: $(TORTURE_OBJ) $(addprefix $(BUILD)/user/,base/error.o base/files.o \
	base/spelling.o base/workload.o \
	capture/catalog.o capture/control.o capture/frozen.o capture/netlink.o capture/ring.o \
	capture/syscalls.o sources/calls/layout.o) \
	$(filter $(BUILD)/user/calls/%,$(USER_OBJ))
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $^ $(USER_LIBS)

$(TOOLS)/fetched:
	$(call say,FETCH,QEMU and herd7)
	$(Q)selftests/vm/fetch.sh tools $(@D)

$(CACHE)/torture/fetched: selftests/torture/config $(addprefix selftests/vm/config/,guest x86_64)
	$(call say,BUILD,the debug kernel)
	$(Q)selftests/vm/build-kernel.sh x86_64 $(@D) $<

torture: export PATH := $(TOOLS)/path:$(PATH)
torture: export ICOUNT ?= $(if $(filter multi,$(THREADS)),,1)
torture: export CPUS ?= 3
torture: export MEMORY ?= 4G
torture: export TIMEOUT ?= 21600
torture:
	$(call install-packages,$(TORTURE_PACKAGES))
	+$(Q)$(SUBMAKE) -s $(TOOLS)/fetched kselftests-torture
	$(Q)selftests/tap.sh run $(TORTURE_OUT)/torture.tap \
		selftests/vm/run.sh $(CACHE)/torture $(TORTURE_OUT) \
		'RINGSIDE_BUILD=$(abspath $(BUILD)) $(KTEST)/torture long $(TRIALS)'
	$(Q)selftests/tap.sh count $(TORTURE_OUT)/torture.tap

litmus: export PATH := $(TOOLS)/path:$(PATH)
litmus:
	$(call install-packages,mmdebstrap xz-utils)
	+$(Q)$(SUBMAKE) -s $(TOOLS)/fetched $(SOURCE)/fetched
	$(Q)selftests/litmus/run.sh $(SOURCE)/tools/memory-model

-include $(TORTURE_OBJ:.o=.d)
