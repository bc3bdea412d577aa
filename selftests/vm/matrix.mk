# SPDX-License-Identifier: GPL-2.0-only
# make test-kernels: the kselftests on each KERNEL or KERNEL:PREEMPT of MATRIX.

MATRIX ?= 5.10 6.1-old:full 6.1-old:voluntary 6.1:none 6.1:full 6.12-old:full 6.12 6.12:none \
	6.12:full 6.12-rt 6.12-rt:full unstable unstable:full 6.12-arm64 6.12-arm64-16k \
	6.12-arm64-64k

# What the tests run in a guest, which on arm64 cannot be the host's.
GUEST_PACKAGES := $(filter lib% zlib%,$(BUILD_PACKAGES)) bash binutils btrfs-progs \
	busybox-static coreutils dash diffutils dmsetup e2fsprogs f2fs-tools findutils gawk \
	gcc grep gzip kmod libc-bin make mawk mount perl procps protobuf-compiler python3 \
	python3-jsonschema python3-protobuf python3-yaml python3-zstandard sed sudo tar \
	util-linux xfsprogs zstd

$(CACHE)/arm64/fetched:
	$(call say,FETCH,programs for arm64)
	$(Q)selftests/vm/fetch.sh programs arm64 '$(GUEST_PACKAGES)' $(@D)

# Debian builds none with these pages. Ours is small, and serves only these tests.
TESTS_6.12-arm64-64k := load.sh abi netlink.py events.py loss.py
$(CACHE)/6.12-arm64-64k/fetched: $(addprefix selftests/vm/config/,guest arm64 64k)
	$(call say,MAKE,a kernel with 64K pages (several minutes))
	$(Q)selftests/vm/build-kernel.sh arm64 $(@D) $(lastword $^)

ifdef SYSROOT
$(CACHE)/$(KERNEL)/initramfs $(USER_OBJ) $(BUILD)/$(PRELOAD) $(KTEST_BIN): | $(CACHE)/arm64/fetched
endif

.PHONY: test-kernels test-builds matrix-row latency

# $(call row,KERNEL [PREEMPT])
row = $(SUBMAKE) -s matrix-row KERNEL=$(word 1,$1) PREEMPT=$(word 2,$1) RESULTS=$(RESULTS)

test-kernels: export TIMEOUT ?= 7200
test-kernels:
	$(call install-packages,$(TEST_PACKAGES))
	$(Q)rm -rf $(RESULTS)
	+$(Q)$(FETCH_PEERS)
	+$(Q)$(call part,builds) $(SUBMAKE) -s test-builds
	+$(Q)$(foreach name,$(MATRIX),$(call row,$(subst :, ,$(name))) &&) :
	$(Q)selftests/tap.sh count $(RESULTS)/*.tap

# A row that does not build is a failure, and the others still run.
matrix-row:
	$(call install-packages,$(VM_PACKAGES))
	+$(Q)$(call part,build-$(KERNEL)) $(SUBMAKE) -s kselftests-$(KERNEL)
	+$(Q)grep -q '^not ok' $(RESULTS)/build-$(KERNEL).tap || \
		$(SUBMAKE) -s run-kselftests-$(KERNEL)

test-builds: $(CACHE)/$(KERNEL)/fetched
	@mkdir -p $(BUILD)
	$(Q)selftests/builds.py $(CACHE)/$(KERNEL) $(BUILD) '$(ONLY)'

latency: export TIMEOUT ?= 3600
latency:
	$(call install-packages,$(VM_PACKAGES) rt-tests)
	+$(Q)$(SUBMAKE) -s guest-6.12-rt $(KTEST)/workload
	$(Q)ICOUNT=1 $(call run-guest,6.12-rt,$(BUILD)/latency) \
		'PATH=$(abspath $(KTEST)):$$PATH selftests/vm/latency.sh'
