# SPDX-License-Identifier: GPL-2.0-only
# libFuzzer on our parsers. make test only replays their seeds, without it.
#
#   make fuzz [FUZZ_TIME=60] [TESTS='trace ipc']

FUZZ_TIME ?= 60
# Real recordings, to seed the reader with too.
FUZZ_TRACES ?= $(wildcard $(BUILD)/demo/*.pftrace)
FUZZ	  := $(BUILD)/selftests/fuzz
FUZZ_SRC  := $(addprefix selftests/fuzz/,module.c records.c sink.c support.c targets.c) \
	$(wildcard selftests/fuzz/targets/*.c)
FUZZ_OBJ  := $(filter-out %/main.o,$(USER_OBJ)) $(FUZZ_SRC:%.c=$(BUILD)/%.o)
FUZZ_MOCKS = $(shell sed -n 's/^MOCK(\(.*\));/-Wl,--wrap=\1/p' $(FUZZ_SRC))
FUZZ_ENV   = env FUZZ_SEEDS=$(abspath $(FUZZ))/seeds

RUN_FUZZ_REPLAY = $(FUZZ_ENV) selftests/unit/run.sh $(BUILD)/sanitized/selftests/fuzz/replay

.PHONY: fuzz fuzzer fuzz-replay

fuzz:
	$(call install-packages,$(BUILD_PACKAGES) clang llvm libclang-rt-dev \
		python3-protobuf python3-zstandard)
	+$(Q)$(SUBMAKE) -s fuzzer
	$(Q)$(FUZZ_ENV) selftests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_TIME) \
		$(or $(TESTS),$(basename $(notdir $(wildcard selftests/fuzz/targets/*.c))))

fuzzer: $(FUZZ)/seeds/made
	$(Q)$(MAKE) BUILD=$(BUILD)/fuzz CC=clang \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link -Wno-missing-field-initializers' \
		$(BUILD)/fuzz/selftests/fuzz/fuzzer

# After the unit tests, whose objects it shares.
fuzz-replay: $(FUZZ)/seeds/made unit-tests
	$(Q)$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' \
		$(BUILD)/sanitized/selftests/fuzz/replay

$(FUZZ)/%.o: selftests/fuzz/%.c | $(PROTO_SRC)
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -c -o $@ $<

$(FUZZ)/fuzzer: DRIVER := -fsanitize=fuzzer
$(FUZZ)/fuzzer: $(FUZZ)/libfuzzer.o $(FUZZ)/mutate.o
$(FUZZ)/replay: $(FUZZ)/replay.o

$(FUZZ)/fuzzer $(FUZZ)/replay: $(FUZZ_OBJ)
	$(call say,LINK,$@)
	$(Q)$(CC) -pthread $(CFLAGS) $(DRIVER) $(LDFLAGS) $(FUZZ_MOCKS) -o $@ $^ $(USER_LIBS)

# A small program to seed the elf target, with no room between its parts.
$(FUZZ)/program.so: selftests/fuzz/program.c
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -O1 -shared -fPIC -nostdlib -fasynchronous-unwind-tables \
		-Wl,--build-id,-z,noseparate-code,-z,norelro -o $@ $<

$(FUZZ)/seeds/made: selftests/fuzz/seeds.py $(wildcard selftests/analysis/lib/*.py) \
	$(FUZZ)/program.so $(KTEST)/trace_pb2.py $(FUZZ_TRACES)
	$(call say,SEEDS,$(@D))
	$(Q)rm -rf $(@D)
	$(Q)PYTHONPATH=selftests/analysis/lib:$(KTEST) $(PYTHON) -B $< $(@D) \
		$(FUZZ)/program.so $(FUZZ_TRACES)
	@touch $@

-include $(wildcard $(FUZZ)/*.d $(FUZZ)/*/*.d)
