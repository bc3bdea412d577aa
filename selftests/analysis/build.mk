# SPDX-License-Identifier: GPL-2.0-only
# The verbs that read a trace need no kernel, so they are tested here, sanitised.
#
#   make analysis [TESTS=view.py] [ONLY=loss]

ANALYSIS_TESTS = $(or $(TESTS),$(notdir $(wildcard selftests/analysis/*.py)))

ANALYSIS_ENV = env RINGSIDE_ON_HOST=1 ONLY=$(ONLY) SCREENSHOTS=$(abspath $(RESULTS)) \
	RINGSIDE_BUILD=$(abspath $(BUILD))/sanitized RINGSIDE_TESTS=$(CURDIR)/selftests/kernel \
	PYTHONPATH=selftests/analysis/lib:selftests/programs/lib:selftests/kernel/lib:$(KTEST):$(KSELFTEST)/kselftest \
	PYTHONDONTWRITEBYTECODE=1 G_SLICE=always-malloc G_DEBUG=fatal-warnings
RUN_ANALYSIS_TESTS = $(ANALYSIS_ENV) selftests/unit/run.sh $(ANALYSIS_TESTS:%=selftests/analysis/%)

.PHONY: analysis analysis-tests picture

analysis:
	$(call install-packages,$(TEST_PACKAGES))
	+$(Q)$(SUBMAKE) -s analysis-tests
	@mkdir -p $(RESULTS)
	$(Q)$(RUN_ANALYSIS_TESTS)

picture:
	$(call install-packages,$(TEST_PACKAGES))
	+$(Q)$(SUBMAKE) -s analysis-tests
	$(Q)$(ANALYSIS_ENV) SCREENSHOTS=$(CURDIR)/docs selftests/programs/picture.py

analysis-tests: unit-tests $(abspath $(BUILD))/selftests/bench/generate $(KTEST)/trace_pb2.py $(SOURCE)/fetched
	$(Q)$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' $(BUILD)/sanitized/selftests/analysis/redact

$(BUILD)/selftests/analysis/redact: selftests/analysis/redact.c $(call objects-of,base wire calls protos redact)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $(LDFLAGS) -o $@ $(filter %.c %.o,$^) $(USER_LIBS)
