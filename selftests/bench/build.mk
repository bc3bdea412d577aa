# SPDX-License-Identifier: GPL-2.0-only
# What an event costs, beside the other tracers: in a guest, or on this machine.
#
#   TRACERS, WORKLOADS	which to measure
#   SERVERS		which to run under the flight recorders
#   PROFILES		0 leaves the profilers out, and "calls" all but strace's peers
#   READ_EVENTS		the sizes of the generated traces, which are read on this machine
#   REPORT_EVENTS	the size of those on which the whole report is timed
#   REPLAY_RATE		events a second of each replayed CPU; 0 leaves the replays out
#   SOAK		seconds of the shorter soak; 0 leaves the soak out
#   UNIT=ns		time the guest, which makes sense only under KVM
#   EVENTS, REPEATS	how much longer the long run is, and how often all are run

TRACERS	  ?= ringside generic producer ringside-z no-reasons defaults no-waits \
	ftrace perf lttng perfetto perfetto-z bpf
WORKLOADS ?= sched sched-hpet sched-acpi_pm tcp tcp-pairs syscalls irq softirq workqueue \
	block faults hackbench compile fsync
PROFILES  ?= 1
SERVERS	  ?= idle redis postgres
SOAK	  ?= 2
READ_EVENTS ?= 5000000 50000000
REPORT_EVENTS ?= $(if $(READ_EVENTS),10000000)
REPLAY_RATE ?= 100000
UNIT	  ?= instructions

BENCH	    := selftests/bench
BENCH_OUT   := $(BUILD)/bench
BENCH_BIN   := $(abspath $(BUILD))/$(BENCH)
BENCH_TOOLS := $(addprefix $(BENCH_BIN)/,workload profiled pftrace-count small-pages \
	generate read-trace replay bpf-record bpf-record.bpf.o)
PEERS	    := $(abspath $(CACHE))/peers
LTTNG	    := $(abspath $(CACHE))/$(KERNEL)/lttng
POSTGRES_TAR = $(abspath $(PREPARED))/postgres.tar

BENCH_PACKAGES := jq time procps python3-protobuf rt-tests clang libbpf-dev
BENCH_PEERS = $(if $(filter-out ringside generic ringside-z no-reasons defaults no-waits bpf 0, \
	$(TRACERS) $(PROFILES) $(SERVERS)),$(PEERS)/fetched) $(if $(filter lttng,$(TRACERS)),$(LTTNG)/built)
BENCH_SOAKS = $(and $(filter ringside,$(TRACERS)),$(filter-out 0,$(SOAK)))
BENCH_ENV = export LC_ALL=C PATH=$(BENCH_BIN):$(abspath $(BUILD)):$$PATH PYTHONPATH=$(KTEST) \
	$(foreach name,TRACERS WORKLOADS PROFILES SERVERS POSTGRES_TAR READ_EVENTS REPORT_EVENTS \
	REPLAY_RATE SOAK UNIT EVENTS REPEATS,$(name)="$($(name))")
BENCH_SCALES = $(and $(filter ringside,$(TRACERS)),$(filter sched,$(WORKLOADS)), \
	$(filter instructions,$(UNIT)))
BENCH_REPORT = $(BENCH_ENV); \
	$(foreach step,native reading explaining report,$(BENCH)/$(step).sh $(BENCH_OUT) &&) :

.PHONY: bench bench-lead bench-host bench-tools native-headers

bench-tools: $(BENCH_TOOLS) $(KTEST)/trace_pb2.py

# With every frame and its pointer, so that perf record -g sees whole stacks.
$(BENCH_BIN)/profiled: override CFLAGS += -O0

$(BENCH_BIN)/%: $(BENCH)/%.c
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -D_GNU_SOURCE $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $<

$(BENCH_BIN)/generate: $(wildcard $(BENCH)/generate/*)
$(BENCH_BIN)/read-trace: $(BENCH)/read-trace.c

$(addprefix $(BENCH_BIN)/,generate read-trace): $(filter-out %/main.o,$(USER_OBJ))
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(LDFLAGS) -o $@ $(filter %.c %.o,$^) $(USER_LIBS)

BPF_FLAGS = -target bpf -idirafter /usr/include/$(shell $(CC) -dumpmachine)

$(BENCH_BIN)/bpf-record.bpf.o: $(addprefix $(BENCH)/bpf/,probes.c event.h)
	$(call say,BPF,$@)
	@mkdir -p $(@D)
	$(Q)clang $(BPF_FLAGS) -Wall -O2 -g -c -o $@ $<

$(BENCH_BIN)/bpf-record: $(addprefix $(BENCH)/bpf/,record.c event.h)
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -D_GNU_SOURCE $(USER_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -lbpf

# The ring's writer names these, and native/kernel.h stands in for them all.
NATIVE_HEADERS := $(addprefix $(BUILD)/native/,asm/local.h asm/timex.h $(addprefix linux/, \
	clocksource.h cpumask.h irq_work.h percpu.h ktime.h preempt.h seqlock.h))
NATIVE_FLAGS := -fno-strict-aliasing -idirafter $(BUILD)/native

native-headers: $(NATIVE_HEADERS)

$(NATIVE_HEADERS):
	@mkdir -p $(@D) && touch $@

$(BENCH_BIN)/ring.o: kmod/ring.c $(wildcard kmod/*.h kmod/*/*.h) $(BENCH)/native/kernel.h \
	| $(NATIVE_HEADERS)
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(NATIVE_FLAGS) -include $(BENCH)/native/kernel.h -c -o $@ $<

$(BENCH_BIN)/replay: $(wildcard $(BENCH)/native/*) $(BENCH_BIN)/ring.o \
	$(filter-out %/main.o,$(USER_OBJ))
	$(call say,CC,$@)
	$(Q)$(COMPILE) $(NATIVE_FLAGS) $(LDFLAGS) -o $@ $(filter %.c %.o,$^) $(USER_LIBS)

$(PEERS)/fetched:
	$(call say,FETCH,the other tracers)
	$(Q)rm -rf $(@D) && mkdir -p $(@D)
	$(Q)$(BENCH)/peers.sh root $(@D)
	@touch $@

$(LTTNG)/built: $(PEERS)/fetched $(CACHE)/$(KERNEL)/fetched
	$(call say,MAKE,LTTng modules (a few minutes))
	$(Q)rm -rf $(@D) && mkdir -p $(@D)
	$(Q)$(BENCH)/peers.sh lttng $(PEERS) $(CACHE)/$(KERNEL) $(@D) >$(@D)/log 2>&1 || \
		{ tail $(@D)/log >&2; exit 1; }
	@touch $@

# A peer that cannot be had is a row in the table, not the end of the run.
bench:
	$(call install-packages,$(VM_PACKAGES) $(BENCH_PACKAGES) mmdebstrap heaptrack strace \
		redis-server postgresql-15)
	+$(Q)$(SUBMAKE) -s guest-$(KERNEL) bench-tools $(PREPARED)/postgres.tar
	+-$(if $(strip $(BENCH_PEERS)),$(Q)$(SUBMAKE) -s $(BENCH_PEERS),@:)
	$(Q)rm -rf $(BENCH_OUT)
	$(Q)ICOUNT=$(filter instructions,$(UNIT)) $(if $(filter instructions,$(UNIT)),CPUS=1) \
		TIMEOUT=$${TIMEOUT:-7200} \
		$(call run-guest,$(KERNEL),$(BENCH_OUT)) '$(BENCH_ENV); . $(BENCH)/steady.sh; . $(BENCH)/files.sh; \
		. $(BENCH)/use-peers.sh; use_peers $(PEERS) $(LTTNG); $(BENCH)/measure.sh /out'
	$(if $(BENCH_SCALES),$(Q)ICOUNT=1 CPUS=8 $(call run-guest,$(KERNEL),$(BENCH_OUT)) \
		'$(BENCH_ENV); . $(BENCH)/files.sh; $(BENCH)/scaling.sh /out')
	$(if $(BENCH_SOAKS),$(Q)ICOUNT= $(call run-guest,$(KERNEL),$(BENCH_OUT)) \
		'$(BENCH_ENV); $(BENCH)/soak.sh /out /scratch; $(BENCH)/churn.sh /out /scratch')
	$(Q)$(BENCH_REPORT)

# Only the probes' cost in the kernel against ftrace's, which is much quicker.
bench-lead: WORKLOADS := $(filter sched tcp tcp-pairs syscalls,$(WORKLOADS))
bench-lead:
	$(call install-packages,$(VM_PACKAGES) jq)
	+$(Q)$(SUBMAKE) -s guest-$(KERNEL) $(BENCH_BIN)/workload
	$(Q)ICOUNT=1 CPUS=1 $(call part,lead) env $(call run-guest,$(KERNEL),$(RESULTS)/lead) \
		'PATH=$(BENCH_BIN):$$PATH $(BENCH)/lead.sh $(WORKLOADS)'
	$(Q)selftests/tap.sh count $(RESULTS)/lead.tap

# As root, with the module loaded. It takes the peers that are installed.
bench-host: override UNIT = ns
# These need the guest's devices, its single CPU, or a change of clocksource.
bench-host: override WORKLOADS := $(filter-out sched-% irq workqueue block,$(WORKLOADS))
bench-host:
	@test "$$(id -u)" = 0 -a -e /dev/ringside || \
		{ echo 'make bench-host needs root, and the ringside module loaded' >&2; exit 1; }
	$(call install-packages,$(BUILD_PACKAGES) $(BENCH_PACKAGES))
	+$(Q)$(SUBMAKE) -s cli bench-tools
	$(Q)rm -rf $(BENCH_OUT) && mkdir -p $(BENCH_OUT)
	$(Q)$(BENCH_ENV); $(BENCH)/measure.sh $(BENCH_OUT)
	$(if $(BENCH_SOAKS),$(Q)$(BENCH_ENV); $(BENCH)/soak.sh $(BENCH_OUT) $(BENCH_OUT); \
		$(BENCH)/churn.sh $(BENCH_OUT) $(BENCH_OUT))
	$(Q)$(BENCH_REPORT)
