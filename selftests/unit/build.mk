# SPDX-License-Identifier: GPL-2.0-only
# Unit tests: one program for each FOLDER/test_*.c, over a sanitised build of user/.
# It links only user/FOLDER/, the folders below that one, and their tests' shared code.

SANITIZE  := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
UNITS	  := $(patsubst %.c,%,$(wildcard selftests/unit/*/test_*.c))
UNIT_CODE := $(filter-out $(UNITS:=.c),$(wildcard selftests/unit/*/*.c))
UNIT_OBJ  := $(filter-out %/main.o,$(USER_OBJ)) $(UNIT_CODE:%.c=$(BUILD)/%.o)

# $(call up-to,FOLDER): that folder, and those below it.
up-to = $1 $(shell sed -n '/^base /s/ $1\( .*\)\?$$//p' user/layers)
# $(call objects-of,FOLDERS)
objects-of = $(filter $(foreach folder,$1,$(addsuffix /$(folder)/%, \
	$(BUILD) $(BUILD)/user $(BUILD)/selftests/unit)),$(UNIT_OBJ))

RUN_UNIT_TESTS = selftests/unit/run.sh $(UNITS:%=$(BUILD)/sanitized/%)

.PHONY: unit unit-tests

unit:
	+$(Q)$(SUBMAKE) -s unit-tests
	$(Q)$(RUN_UNIT_TESTS)

unit-tests:
	$(Q)$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' \
		$(UNITS:%=$(BUILD)/sanitized/%) $(BUILD)/sanitized/ringside

$(BUILD)/selftests/unit/%.o: selftests/unit/%.c | $(PROTO_SRC)
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -Iselftests/unit -c -o $@ $<

$(foreach folder,$(sort $(notdir $(patsubst %/,%,$(dir $(UNITS))))),$(eval \
	$(filter $(BUILD)/selftests/unit/$(folder)/%,$(UNITS:%=$(BUILD)/%)): \
		$(call objects-of,$(call up-to,$(folder)))))

# The recorder runs on the fuzzers' stand-in for the module, and on a made-up clock.
RIG := selftests/fuzz/module.c selftests/unit/recorder/rig/rig.c selftests/unit/recorder/rig/trace.c
$(BUILD)/selftests/unit/recorder/test_recorder: $(RIG:%.c=$(BUILD)/%.o)
$(BUILD)/selftests/unit/recorder/test_recorder: \
	private USER_LIBS += $(shell sed -n 's/^MOCK(\(.*\));/-Wl,--wrap=\1/p' $(RIG))

$(UNITS:%=$(BUILD)/%): %: %.o $(BUILD)/selftests/unit/support.o
	$(call say,LINK,$@)
	$(Q)$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS) -lcmocka

-include $(wildcard $(BUILD)/selftests/unit/*.d $(BUILD)/selftests/unit/*/*.d \
	$(BUILD)/selftests/unit/*/*/*.d)
