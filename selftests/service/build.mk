# SPDX-License-Identifier: GPL-2.0-only
# make test-service [ONLY=reload]: the flight recorder's unit on a Debian 12 server,
# under its systemd and beside its Redis, PostgreSQL and Podman.

SERVER	    := $(CACHE)/server
SERVICE_OUT := $(BUILD)/service

# The guest has this machine's files under /host.
on-server = $(addprefix /host,$(abspath $1))
SERVICE_COMMAND = ONLY=$(ONLY) PYTHONDONTWRITEBYTECODE=1 RINGSIDE_BUILD=/nonexistent \
	RINGSIDE_TESTS=$(call on-server,selftests/kernel) \
	PYTHONPATH=selftests/kernel/lib:$(call on-server,$(KSELFTEST))/kselftest \
	selftests/service/flight.py

.PHONY: test-service stage-service

$(SERVER)/fetched:
	$(call say,FETCH,a Debian 12 server)
	$(Q)$(AS_ROOT) selftests/service/debian.sh $(@D)

# What make install would leave, with the module where DKMS would put it.
stage-service: RELEASE = $(shell cat $(CACHE)/$(KERNEL)/release)
stage-service: MODULES = $(SERVICE_OUT)/staged/usr/lib/modules/$(RELEASE)
stage-service: guest-$(KERNEL)
	$(Q)rm -rf $(SERVICE_OUT)
	+$(Q)$(MAKE) -s install-cli DESTDIR=$(SERVICE_OUT)/staged PREFIX=/usr >/dev/null
	$(Q)install -D -m 644 -t $(MODULES)/updates/dkms $(BUILD)/kmod/$(RELEASE)/ringside.ko
	$(Q)cp $(CACHE)/$(KERNEL)/modules/modules.builtin* $(MODULES) && touch $(MODULES)/modules.order
	$(Q)PATH=$$PATH:/usr/sbin depmod -b $(SERVICE_OUT)/staged/usr $(RELEASE)

test-service: export TIMEOUT ?= 2700
test-service: export CPUS ?= 2
test-service:
	$(call install-packages,$(VM_PACKAGES))
	+$(Q)$(SUBMAKE) -s $(SERVER)/fetched $(SOURCE)/fetched stage-service
	$(Q)DISK=$(SERVER)/image INIT=selftests/service/init.sh \
		selftests/tap.sh run $(SERVICE_OUT)/service.tap \
		selftests/vm/run.sh $(CACHE)/$(KERNEL) $(SERVICE_OUT) '$(SERVICE_COMMAND)'
	$(Q)selftests/tap.sh count $(SERVICE_OUT)/service.tap
