# SPDX-License-Identifier: GPL-2.0-only
# make test-install: the packages and the source, on a clean Debian 12.
#
#   STEPS	which of run.sh's steps to run again, on the root as it was left

INSTALL_PACKAGES := mmdebstrap lintian git ovmf python3-pexpect
# Lockdown is last, as nothing lifts it.
INSTALL_KTESTS := recipes.py causes.py loading.py lockdown.py
AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: test-install

$(CACHE)/debian/fetched:
	$(call say,FETCH,Debian 12)
	$(Q)$(AS_ROOT) selftests/install/debian.sh $(@D)

test-install:
	$(call install-packages,$(TEST_PACKAGES) $(INSTALL_PACKAGES))
	$(Q)rm -rf $(RESULTS)
	+$(Q)$(SUBMAKE) -s $(CACHE)/debian/fetched
ifeq ($(STEPS),)
	+$(Q)$(SUBMAKE) -s kselftests-$(KERNEL)
	+$(Q)$(SUBMAKE) -s run-kselftests-$(KERNEL) TESTS='$(INSTALL_KTESTS:%=../install/%)'
endif
	$(Q)$(call part,install) $(AS_ROOT) selftests/install/run.sh \
		$(CACHE)/debian $(BUILD)/install $(STEPS)
	$(Q)selftests/tap.sh count $(RESULTS)/*.tap
