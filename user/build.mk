# SPDX-License-Identifier: GPL-2.0-only
# The ringside command, and the nanopb code generated from protos/.

LIBRARIES := capstone glib-2.0 jansson libacl libdw libevent_core libevent_extra libkmod libmnl \
	libseccomp libsystemd libtraceevent libtracefs libzstd mount ncursesw sqlite3 zlib

include user/nanopb.mk

PRELOAD	  := libringside-heap.so
USER_SRC  := $(filter-out user/preload/%,$(sort $(wildcard user/*/*.c user/*/*/*.c)))
PROTOS	  := $(wildcard protos/*.proto protos/*/*.proto)
PROTO_SRC := $(PROTOS:protos/%.proto=$(BUILD)/protos/%.pb.c)
USER_OBJ  := $(USER_SRC:%.c=$(BUILD)/%.o) $(PROTO_SRC:.c=.o)

# Recursive, so that "make kmod" never asks for pkg-config.
USER_CPPFLAGS = -D_GNU_SOURCE -DRINGSIDE_VERSION='"$(VERSION)"' \
	-Iuser -Ikmod -isystem $(BUILD)/protos $(NANOPB_CPPFLAGS) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
USER_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wformat=2 \
	-Wmissing-prototypes -Wno-unused-parameter $(if $(WERROR),-Werror)
USER_LIBS = $(NANOPB_LIBS) -liberty $(shell pkg-config --libs $(LIBRARIES)) -lm
COMPILE = $(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) $(CFLAGS) -MD -MP

cli: $(BUILD)/ringside $(BUILD)/$(PRELOAD)

# It runs inside other people's programs, so it needs libc alone. It is bound at
# once, as a lazy binding could allocate.
$(BUILD)/$(PRELOAD): $(wildcard user/preload/*) $(wildcard kmod/uapi/*.h)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -D_GNU_SOURCE -Iuser -Ikmod $(CPPFLAGS) $(USER_CFLAGS) $(CFLAGS) \
		-U_FILE_OFFSET_BITS -fno-builtin -fPIC -fvisibility=hidden -shared \
		$(LDFLAGS) -Wl,-z,now -o $@ $(filter %.c,$^) -ldl

$(BUILD)/ringside: $(USER_OBJ)
	$(call say,LINK,$@)
	$(Q)$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

$(PROTO_SRC) $(PROTO_SRC:.c=.h) &: $(wildcard protos/*.* protos/*/*)
	$(call say,PROTOC,$(BUILD)/protos)
	@mkdir -p $(BUILD)/protos
	$(link-nanopb-plugin)
	$(Q)protoc -Iprotos --plugin=$(NANOPB_PLUGIN) \
		--nanopb_opt=-Iprotos,-smangle_names:M_STRIP_PACKAGE \
		--nanopb_out=$(BUILD)/protos $(PROTOS)

$(BUILD)/protos/%.o: $(BUILD)/protos/%.c
	$(call say,CC,$@)
	$(Q)$(COMPILE) -c -o $@ $<

$(BUILD)/user/%.o: user/%.c dkms.conf | $(PROTO_SRC)
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(COMPILE) -c -o $@ $<

$(BUILD)/user/web/assets.o: $(wildcard user/web/page/*)

-include $(USER_OBJ:.o=.d)
