# SPDX-License-Identifier: GPL-2.0-only
# make install, uninstall and deb. With a DESTDIR, files are only staged.

UNITDIR	?= $(PREFIX)/lib/systemd/system
UDEVDIR	?= $(PREFIX)/lib/udev/rules.d

COMMAND	   := $(PREFIX)/bin/ringside
LIBDIR	   := $(PREFIX)/lib/ringside
MANUAL	   := $(PREFIX)/share/man/man1/ringside.1
DEVICE_MAN := $(PREFIX)/share/man/man4/ringside.4
COMPLETION := $(PREFIX)/share/bash-completion/completions/ringside
SYSUSERS   := $(PREFIX)/lib/sysusers.d/ringside.conf
UDEV_RULE  := $(UDEVDIR)/70-ringside.rules
SERVICES   := $(patsubst user/systemd/%,$(UNITDIR)/%,$(wildcard user/systemd/*.service))
# These two are looked for in one place, whatever the PREFIX.
DKMS_SOURCE  := /usr/src/ringside-$(VERSION)
KERNEL_HOOKS := /etc/kernel/postinst.d/ringside /etc/kernel/header_postinst.d/ringside

# $(call put,MODE,FROM,TO), and the same for text with @NAMES@ to fill in.
define put
$(call say,INSTALL,$(DESTDIR)$3)
$(Q)install -D -m $1 $2 $(DESTDIR)$3

endef
define put-text
$(call put,$1,$2,$3)
$(Q)sed -i 's|@BINDIR@|$(PREFIX)/bin|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' $(DESTDIR)$3

endef
# $(call live,COMMAND) acts on this machine, so not while staging.
live = $(if $(DESTDIR),@:,$(Q)$1)
remove-libdir = $(Q)test ! -d $(DESTDIR)$(LIBDIR) || \
	rmdir --ignore-fail-on-non-empty $(DESTDIR)$(LIBDIR)

.PHONY: install install-cli install-dkms uninstall uninstall-cli uninstall-dkms deb

install: install-cli install-dkms
uninstall: uninstall-cli uninstall-dkms

install-cli: cli
	$(call put,755,$(BUILD)/ringside,$(COMMAND))
	$(call put,644,$(BUILD)/$(PRELOAD),$(LIBDIR)/$(PRELOAD))
	$(call put-text,644,user/man/ringside.1,$(MANUAL))
	$(call put-text,644,user/man/ringside.4,$(DEVICE_MAN))
	$(call put,644,user/completion/ringside.bash,$(COMPLETION))
	$(call put,644,user/systemd/ringside.sysusers,$(SYSUSERS))
	$(call put,644,user/systemd/70-ringside.rules,$(UDEV_RULE))
	$(foreach unit,$(SERVICES),$(call put-text,644,user/systemd/$(notdir $(unit)),$(unit)))
	$(call live,systemd-sysusers $(SYSUSERS) || echo 'the user and group ringside were not made' >&2)
	$(call live,test ! -e /run/udev/control || udevadm control --reload)

uninstall-cli:
	$(Q)rm -f $(addprefix $(DESTDIR),$(COMMAND) $(LIBDIR)/$(PRELOAD) $(MANUAL) \
		$(DEVICE_MAN) $(COMPLETION) $(SYSUSERS) $(UDEV_RULE) $(SERVICES))
	$(remove-libdir)

install-dkms: uninstall-dkms
	$(call live,dkms --version >/dev/null || { \
		echo 'the module is installed by dkms: install that first' >&2; exit 1; })
	$(call put,644,dkms.conf,$(DKMS_SOURCE)/dkms.conf)
	@# For the "make clean" that DKMS runs up here until 3.2, which deprecates CLEAN.
	$(call put,644,/dev/null,$(DKMS_SOURCE)/Kbuild)
	$(Q)find kmod -type f ! -name build.mk \
		-exec install -D -m 644 {} $(DESTDIR)$(DKMS_SOURCE)/{} ';'
	$(call put-text,755,user/dkms/build-module,$(LIBDIR)/build-module)
	$(foreach hook,$(KERNEL_HOOKS),$(call put-text,755,user/dkms/kernel-hook,$(hook)))
	$(call live,$(LIBDIR)/build-module)

# Earlier versions too, or their modules would outlive them.
DKMS_VERSIONS = $(notdir $(wildcard /var/lib/dkms/ringside/[0-9]*))

uninstall-dkms:
	$(call live,! dpkg -S '/usr/src/ringside-*/dkms.conf' 2>/dev/null || { \
		echo 'the package ringside-dkms is installed: purge that first' >&2; exit 1; })
	$(call live,for version in $(DKMS_VERSIONS); do \
		dkms remove --all ringside/$$version && rm -rf /usr/src/ringside-$$version || exit; \
	done)
	$(Q)rm -rf $(DESTDIR)$(DKMS_SOURCE)
	$(Q)rm -f $(addprefix $(DESTDIR),$(LIBDIR)/build-module $(KERNEL_HOOKS))
	$(remove-libdir)

# In a copy, since dpkg-buildpackage writes in the source and beside it.
DEB_DIR := $(BUILD)/deb

deb:
	$(call install-packages,$(BUILD_PACKAGES) build-essential debhelper)
	$(Q)rm -rf $(DEB_DIR) && mkdir -p $(DEB_DIR)/source
	$(Q)cp -r Makefile dkms.conf README.md debian docs kmod protos selftests user \
		$(DEB_DIR)/source
	$(Q)cd $(DEB_DIR)/source && env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage -b -uc
	@ls $(DEB_DIR)/*.deb
