# SPDX-License-Identifier: GPL-2.0-only
# make test-faults: the suite must notice each fault that faults.py plants.
#
#   ONLY	a word in the names of the faults to plant

.PHONY: test-faults

test-faults: export TIMEOUT ?= 2700
test-faults:
	$(call install-packages,$(TEST_PACKAGES) rsync)
	+$(Q)$(call part,faults) $(PYTHON) -B selftests/faults/plant.py \
		$(BUILD)/faults $(CACHE) $(KERNEL) '$(ONLY)' $(JOBS)
	$(Q)selftests/tap.sh count $(RESULTS)/faults.tap
