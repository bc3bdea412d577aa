# SPDX-License-Identifier: GPL-2.0-only
# make test, and its parts. Each part leaves TAP in $(RESULTS).

KERNELS	  ?= 6.1-old 6.12
RESULTS	  := $(BUILD)/results
SOURCE	  := $(CACHE)/source
KSELFTEST ?= $(SOURCE)/tools/testing/selftests
PYTHON	  := /usr/bin/python3

TEST_PACKAGES := $(VM_PACKAGES) libcmocka-dev python3-protobuf python3-yaml \
	python3-jsonschema sudo binutils util-linux procps perl f2fs-tools xfsprogs btrfs-progs \
	clang-format clang-tidy sparse shellcheck flake8 eslint node-typescript \
	dmsetup python3-zstandard python3-selenium chromium chromium-driver fonts-dejavu-core \
	mandoc bash-completion jq libbpf-dev iproute2 curl strace time runc python3-pyte

include selftests/lint.mk
include selftests/unit/build.mk
include selftests/kernel/build.mk
include selftests/torture/build.mk
include selftests/analysis/build.mk
include selftests/fuzz/build.mk
include selftests/races/build.mk
include selftests/faults/build.mk
include selftests/programs/build.mk
include selftests/languages/build.mk
include selftests/fleet/build.mk

# To stay short, make test runs these on one kernel, and the slowest on none.
ONLY_6.1-old := cli.py clock.py doctor.py ending.py heaps.py identity.py limits.py long.py \
	loss.py markers.py names.py privilege.py producer.py syscalls.py top.py \
	typed_storage.py typed_system.py withheld.py
ONLY_6.12 := answers.py bystanders.py detours.py files.py filters.py flight.py functions.py \
	generic.py incidents.py launch.py mounts.py packets.py profiles.py saving.py spans.py \
	stalled_programs.py stalls.py symbols.py workloads.py
SLOWEST	  := with_everything.py
KTESTS	  := load.sh abi $(sort $(notdir $(wildcard selftests/kernel/*.py))) torture
# $(call tests-of,KERNEL)
tests-of = $(or $(TESTS),$(TESTS_$1),$(filter-out \
	$(if $(SHARE),$(SLOWEST) $(foreach other,$(filter-out $1,$(KERNELS)),$(ONLY_$(other)))),$(KTESTS)))

# $(call part,NAME) COMMAND: a part that dies is a failure, whatever it printed.
part = selftests/tap.sh run $(RESULTS)/$1.tap

# Those of the tests that have a @counted one, which ONLY lets through.
counted-of = $(foreach test,$1,$(if $(shell grep -sA1 '^@counted' selftests/kernel/$(test) | \
	grep '^def test_.*$(ONLY)'),$(test)))

# Without Perfetto's programs the other tests still run. Theirs are skipped, which fails.
FETCH_PEERS = $(if $(filter producer.py profiles.py waits.py,$(or $(TESTS),producer.py)), \
	$(SUBMAKE) -s $(PEERS)/fetched || :,:)

# Downloads and guests often wait, so make test runs more jobs than there are cores.
MORE_JOBS = $(if $(JOBS),-j$(shell expr $$(nproc) + 2))
GUESTS	  = $(KERNELS:%=run-guest-tests-%)

.PHONY: test test-all kselftest fetch-peers run-host-tests run-lint run-counted-tests

test: export SHARE := 1
# A guest's share takes minutes under emulation, and thrice that on a slow host.
test kselftest: export TIMEOUT ?= 2700
test-all: export TIMEOUT ?= 5400
test test-all:
	$(call install-packages,$(TEST_PACKAGES))
	$(Q)rm -rf $(RESULTS)
	+$(Q)$(call make-strictly,$(MORE_JOBS) fetch-peers $(KERNELS:%=$(CACHE)/%/fetched) \
		$(SOURCE)/fetched $(KERNELS:%=kselftests-%))
	+$(Q)$(MAKE) --no-print-directory -s -O $(MORE_JOBS) $(GUESTS) run-host-tests \
		run-counted-tests run-lint
	$(Q)selftests/tap.sh count $(RESULTS)/*.tap

# One kernel alone, for daily work: make kselftest TESTS=cli.py
kselftest:
	$(call install-packages,$(TEST_PACKAGES))
	$(Q)rm -rf $(RESULTS)
	+$(Q)$(FETCH_PEERS)
	+$(Q)$(SUBMAKE) -s kselftests-$(KERNEL)
	+$(Q)$(SUBMAKE) -s run-kselftests-$(KERNEL)
	$(Q)selftests/tap.sh count $(RESULTS)/*.tap

fetch-peers:
	+$(Q)$(FETCH_PEERS)

run-host-tests:
	+$(Q)$(call part,sanitized) $(MAKE) -s analysis-tests fuzz-replay
	$(Q)$(call part,unit) $(RUN_UNIT_TESTS)
	$(Q)$(call part,fuzz) $(RUN_FUZZ_REPLAY)
	$(Q)$(call part,analysis) $(RUN_ANALYSIS_TESTS)
	$(Q)$(call part,schema) $(PYTHON) selftests/schema.py $(PROTOS)
	$(Q)$(call part,builds) selftests/builds.py $(CACHE)/$(KERNEL) $(BUILD) quick
	$(Q)$(call part,install) selftests/install/staged.py BUILD=$(BUILD)

# It has no timeout, so it can live on the time that the guests leave.
run-lint:
	+$(Q)$(call part,lint) nice -n 19 $(MAKE) -s -k -O lint

# $(call run-tests,TESTS,COUNTING): the command for a guest.
run-tests = RINGSIDE_COUNTING=$2 RINGSIDE_KEEP=/out RINGSIDE_PEERS=$(PEERS) ONLY=$(ONLY) \
	SHARE=$(SHARE) make -s -C selftests run_tests PREBUILT=1 BUILD=$(BUILD) CACHE=$(CACHE) TESTS="$1"

# The importer is much faster out here, so a guest leaves it its questions.
# $(call run-importer,FOLDER)
run-importer = $(call part,importer-$1) selftests/importer.sh $(RESULTS)/$1

RUN_NAME = $*$(PREEMPT:%=-%)

# Newer kernels hide a probe that re-enters through RCU, and so do other models.
run-guest-tests-6.1-old: export PREEMPT ?= full

run-guest-tests-%:
	$(Q)$(call part,kernel-$(RUN_NAME)) selftests/vm/run.sh $(CACHE)/$* $(RESULTS)/$(RUN_NAME) \
		'$(call run-tests,$(call tests-of,$*),0)'
	$(Q)$(call run-importer,$(RUN_NAME))

# $(call run-counted,KERNEL,NAME,TESTS[,COMMAND &&]): in a guest whose clock counts
# instructions, which the host cannot disturb.
run-counted = ICOUNT=1 CPUS=1 $(call part,$2) env $(call run-guest,$1,$(RESULTS)/$2) \
	'$4 $(call run-tests,$3,1)' && $(call run-importer,$2)

run-kselftests-%: COUNTED = $(strip $(call counted-of,$(call tests-of,$*)))
run-kselftests-%: run-guest-tests-%
	$(Q)$(if $(COUNTED),$(call run-counted,$*,counted-$(RUN_NAME),$(COUNTED)),:)

# For make test: those of every file, and the probes' lead on ftrace.
run-counted-tests: $(abspath $(BUILD))/selftests/bench/workload
	$(Q)$(call run-counted,$(KERNEL),counted-$(KERNEL),$(call counted-of,$(KTESTS)), \
		PATH=$(<D):$$PATH selftests/bench/lead.sh &&)

include selftests/vm/matrix.mk
