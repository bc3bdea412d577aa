# SPDX-License-Identifier: GPL-2.0-only
# Kbuild writes beside its sources, so each kernel gets a tree of links to them.

KRELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		$(KDIR)/include/generated/utsrelease.h 2>/dev/null)
KMOD_DIR = $(abspath $(BUILD))/kmod/$(KRELEASE)
# Module BTF would need pahole and the kernel's image.
KBUILD	 = $(MAKE) --no-print-directory -C $(KDIR) CONFIG_DEBUG_INFO_BTF_MODULES=

kmod:
	@test -n '$(KRELEASE)' || { \
		echo 'no kernel headers in $(KDIR): install them, or name them with KDIR=' >&2; \
		exit 1; }
	@mkdir -p $(KMOD_DIR)
	@find $(KMOD_DIR) -xtype l -delete
	@cp -rsf $(CURDIR)/kmod/. $(KMOD_DIR)
	+$(Q)$(KBUILD) M=$(KMOD_DIR) RINGSIDE_VERSION=$(VERSION) modules
