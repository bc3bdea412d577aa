# SPDX-License-Identifier: GPL-2.0-only
# make test, and its parts. Each part leaves TAP in $(RESULTS).

KERNELS	  ?= 6.1 6.12
RESULTS	  := $(BUILD)/results
SOURCE	  := $(CACHE)/source
KSELFTEST ?= $(SOURCE)/tools/testing/selftests
PYTHON	  := /usr/bin/python3

TEST_PACKAGES := $(VM_PACKAGES) libcmocka-dev python3-protobuf python3-yaml \
	python3-jsonschema sudo binutils util-linux procps perl f2fs-tools xfsprogs btrfs-progs \
	clang-format clang-tidy sparse shellcheck flake8 eslint node-typescript \
	dmsetup python3-zstandard python3-selenium chromium chromium-driver fonts-dejavu-core \
	mandoc bash-completion jq libbpf-dev

include selftests/lint.mk
include selftests/unit/build.mk
include selftests/kernel/build.mk
include selftests/torture/build.mk
include selftests/analysis/build.mk
include selftests/fuzz/build.mk
include selftests/races/build.mk

# To stay short, make test runs these on one kernel, and the slowest on none.
ONLY_6.1  := cli.py clock.py doctor.py filters.py heaps.py identity.py long.py markers.py \
	privilege.py producer.py typed_storage.py typed_system.py
ONLY_6.12 := answers.py files.py flight.py generic.py packets.py profiles.py symbols.py
SLOWEST	  := with_everything.py
KTESTS	  := load.sh abi $(sort $(notdir $(wildcard selftests/kernel/*.py))) torture
# $(call tests-of,KERNEL)
tests-of = $(or $(TESTS),$(TESTS_$1),$(filter-out \
	$(if $(SHARE),$(SLOWEST) $(foreach other,$(filter-out $1,$(KERNELS)),$(ONLY_$(other)))),$(KTESTS)))

# $(call part,NAME) COMMAND: a part that dies is a failure, whatever it printed.
part = selftests/tap.sh run $(RESULTS)/$1.tap

# Where Perfetto's programs cannot be had, the tests that need them are skipped.
FETCH_PEERS = $(if $(filter producer.py profiles.py,$(or $(TESTS),producer.py)), \
	$(SUBMAKE) -s $(PEERS)/fetched || :,:)

.PHONY: test test-all kselftest

test: export SHARE := 1
# A guest's share takes ten minutes under emulation, and thrice that on a slow host.
test kselftest: export TIMEOUT ?= 2700
test-all: export TIMEOUT ?= 5400
test test-all:
	$(call install-packages,$(TEST_PACKAGES))
	$(Q)rm -rf $(RESULTS)
	+$(Q)$(FETCH_PEERS)
	+$(Q)$(SUBMAKE) -s $(KERNELS:%=kselftests-%) analysis-tests fuzz-replay
	+$(Q)$(call part,lint) $(SUBMAKE) -s -k -O lint
	$(Q)$(call part,unit) $(RUN_UNIT_TESTS)
	$(Q)$(call part,fuzz) $(RUN_FUZZ_REPLAY)
	$(Q)$(call part,analysis) $(RUN_ANALYSIS_TESTS)
	$(Q)$(call part,schema) $(PYTHON) selftests/schema.py $(PROTOS)
	$(Q)$(call part,builds) selftests/builds.py $(CACHE)/$(KERNEL) $(BUILD) quick
	$(Q)$(call part,install) selftests/install/staged.py BUILD=$(BUILD)
	+$(Q)$(SUBMAKE) -s -O $(KERNELS:%=run-kselftests-%) run-counted-tests
	$(Q)selftests/tap.sh count $(RESULTS)/*.tap

# One kernel's guest alone, for daily work: make kselftest TESTS=cli.py
kselftest:
	$(call install-packages,$(TEST_PACKAGES))
	$(Q)rm -rf $(RESULTS)
	+$(Q)$(FETCH_PEERS)
	+$(Q)$(SUBMAKE) -s kselftests-$(KERNEL)
	+$(Q)$(SUBMAKE) -s run-kselftests-$(KERNEL)
	$(Q)selftests/tap.sh count $(RESULTS)/*.tap

# The importer is much faster out here, so the guest leaves it its questions.
run-kselftests-%: RUN_NAME = $*$(PREEMPT:%=-%)
run-kselftests-%:
	$(Q)$(call part,kernel-$(RUN_NAME)) selftests/vm/run.sh $(CACHE)/$* $(RESULTS)/$(RUN_NAME) \
		'RINGSIDE_KEEP=/out RINGSIDE_PEERS=$(PEERS) ONLY=$(ONLY) \
		make -s -C selftests run_tests PREBUILT=1 \
		BUILD=$(BUILD) CACHE=$(CACHE) TESTS="$(call tests-of,$*)"'
	$(Q)$(call part,importer-$(RUN_NAME)) selftests/importer.sh $(RESULTS)/$(RUN_NAME)

# What needs a clock that the host cannot disturb: in this guest, it counts instructions.
run-counted-tests: $(abspath $(BUILD))/selftests/bench/workload
	$(Q)ICOUNT=1 $(call part,counted) env $(call run-guest,$(KERNEL),$(RESULTS)/counted) \
		'PATH=$(<D):$$PATH selftests/bench/lead.sh && RINGSIDE_COUNTED=1 \
		make -s -C selftests run_tests PREBUILT=1 BUILD=$(BUILD) CACHE=$(CACHE) TESTS=clock.py'

include selftests/vm/matrix.mk
