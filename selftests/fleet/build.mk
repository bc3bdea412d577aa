# SPDX-License-Identifier: GPL-2.0-only
# make test-fleet [ONLY=relay]: guests with a network, beside a real Prometheus and
# behind Perfetto's relay. Debian lacks that, so TRACED_RELAY names one.

FLEET_OUT := $(abspath $(BUILD))/fleet

.PHONY: test-fleet

test-fleet:
	$(call install-packages,$(TEST_PACKAGES) prometheus)
	+$(Q)$(SUBMAKE) -s $(PEERS)/fetched $(SOURCE)/fetched kselftests-$(KERNEL)
	$(Q)rm -rf $(FLEET_OUT) && mkdir -p $(FLEET_OUT)
	$(Q)selftests/tap.sh run $(FLEET_OUT)/fleet.tap env ONLY=$(ONLY) PYTHONDONTWRITEBYTECODE=1 \
		GUEST=$(abspath $(CACHE))/$(KERNEL) RINGSIDE_PEERS=$(PEERS) FLEET_OUT=$(FLEET_OUT) \
		RINGSIDE_BUILD=$(abspath $(BUILD)) RINGSIDE_TESTS=$(CURDIR)/selftests/kernel \
		PYTHONPATH=$(CURDIR)/selftests/kernel/lib:$(abspath $(KTEST)):$(abspath $(KSELFTEST))/kselftest \
		selftests/fleet/fleet.py
	$(Q)selftests/tap.sh count $(FLEET_OUT)/fleet.tap
