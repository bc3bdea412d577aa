# SPDX-License-Identifier: GPL-2.0-only
# Builds on systems other than this one. Each target takes too long for make test.
#
#   make test-debian	the packages and DKMS, in a clean root of each of SUITES
#   make test-nanopb	the unit tests, on a nanopb that is configured unlike Debian's
#   make test-oldest	the module, for each SERIES:ARCHITECTURE:CONFIG of OLDEST

SUITES ?= bullseye bookworm trixie unstable
OLDEST ?= $(foreach series,5.10 6.1 6.12,$(foreach arch,x86_64 arm64, \
	$(series):$(arch):least $(series):$(arch):most))

SUITE_5.10 := bullseye
SUITE_6.1  := bookworm
SUITE_6.12 := trixie

.PHONY: test-debian test-nanopb test-oldest

$(CACHE)/root-%/fetched:
	$(call say,FETCH,Debian $*)
	$(Q)$(AS_ROOT) selftests/ports/root.sh $* $(@D)

$(CACHE)/nanopb/fetched:
	$(call say,FETCH,the source of nanopb)
	$(Q)selftests/ports/source.sh nanopb bookworm $(@D)

# Of most drivers, only the Kconfig files are read.
$(CACHE)/oldest-%/fetched:
	$(call say,FETCH,the oldest Linux $*)
	$(Q)selftests/ports/source.sh linux $(SUITE_$*) $(@D) --exclude='*.rst' \
		--exclude='*.dts*' --exclude='*/drivers/[d-hj-z]*.[ch]' --exclude='*/sound/*.[ch]'

test-debian:
	$(call install-packages,mmdebstrap git)
	$(Q)rm -rf $(RESULTS)
	+$(Q)$(SUBMAKE) -s $(SUITES:%=$(CACHE)/root-%/fetched)
	$(Q)$(foreach suite,$(SUITES),$(call part,$(suite)) $(AS_ROOT) selftests/ports/debian.sh \
		$(CACHE)/root-$(suite)/root $(BUILD)/ports/$(suite) '$(DEB_BUILD_OPTIONS)' &&) :
	$(Q)selftests/tap.sh count $(RESULTS)/*.tap

test-nanopb: OTHER = $(abspath $(BUILD))/ports/nanopb
test-nanopb:
	$(call install-packages,$(BUILD_PACKAGES) libcmocka-dev)
	+$(Q)$(SUBMAKE) -s $(CACHE)/nanopb/fetched
	$(Q)selftests/ports/nanopb.sh $(CACHE)/nanopb/source $(OTHER)
	+$(Q)$(SUBMAKE) unit BUILD=$(OTHER) NANOPB=nanopb_generator.py \
		CPPFLAGS='-isystem $(OTHER)/include' LDFLAGS=-L$(OTHER)

# $(call oldest,SERIES ARCHITECTURE CONFIG)
oldest = $(SUBMAKE) -s $(CACHE)/oldest-$(word 1,$1)/fetched && \
	$(call part,oldest-$(word 1,$1)-$(word 2,$1)-$(word 3,$1)) \
	selftests/ports/module.sh $(CACHE)/oldest-$(word 1,$1) $(wordlist 2,3,$1) $(BUILD)/ports

test-oldest:
	$(call install-packages,gcc gcc-aarch64-linux-gnu bc bison flex libelf-dev xz-utils)
	$(Q)rm -rf $(RESULTS)
	+$(Q)$(foreach row,$(OLDEST),$(call oldest,$(subst :, ,$(row))) &&) :
	$(Q)selftests/tap.sh count $(RESULTS)/*.tap
