# SPDX-License-Identifier: GPL-2.0-only
# make test-races: the drain's threads and the output's, under ThreadSanitizer.

RACE_UNITS := $(addprefix $(BUILD)/races/selftests/unit/,sources/test_pool service/test_service)

.PHONY: test-races

test-races:
	$(call install-packages,$(BUILD_PACKAGES) libcmocka-dev)
	+$(Q)$(SUBMAKE) -s RACES=1 BUILD=$(BUILD)/races CFLAGS='-O1 -g -fsanitize=thread -Wno-tsan' \
		$(RACE_UNITS)
	$(Q)selftests/unit/run.sh $(RACE_UNITS)

ifdef RACES
USER_LIBS += $(shell sed -n 's/^WRAP(\(.*\));/-Wl,--wrap=\1/p' selftests/races/glib.c)
$(UNITS:%=$(BUILD)/%): $(BUILD)/glib.o

$(BUILD)/glib.o: selftests/races/glib.c | $(PROTO_SRC)
	$(call say,CC,$@)
	$(Q)$(COMPILE) -c -o $@ $<
endif
