# SPDX-License-Identifier: GPL-2.0-only
# Finds nanopb, which each distribution packages in its own way. Nothing here runs
# until the command is compiled.

# $(call once,NAME,VALUE): the variable NAME keeps its first value.
once = $(eval $1 := $2)$($1)

NANOPB ?= $(firstword $(foreach name,protoc-gen-nanopb nanopb_generator nanopb_generator.py, \
	$(shell command -v $(name))))

NANOPB_LIBS := -lprotobuf-nanopb

# Generated code includes <pb.h>, which may be in a folder named nanopb.
NANOPB_INCLUDE = $(call once,NANOPB_INCLUDE,$(patsubst %/pb.h,-isystem %,$(filter %/nanopb/pb.h, \
	$(shell $(CC) $(CPPFLAGS) -M -include nanopb/pb.h -x c /dev/null 2>/dev/null))))

# A cross build cannot run this program, and so believes the header.
NANOPB_WIDTH = $(call once,NANOPB_WIDTH,$(shell mkdir -p $(BUILD) && \
	$(CC) $(NANOPB_INCLUDE) $(CPPFLAGS) $(LDFLAGS) -o $(BUILD)/nanopb-width \
		user/nanopb-width.c $(NANOPB_LIBS) 2>/dev/null && \
	$(BUILD)/nanopb-width 2>/dev/null))

NANOPB_CPPFLAGS = $(NANOPB_INCLUDE) $(NANOPB_WIDTH)

# The generator acts as protoc's plugin when it is run by this name.
NANOPB_PLUGIN := $(BUILD)/protos/protoc-gen-nanopb

define link-nanopb-plugin
@command -v '$(NANOPB)' >/dev/null || { \
	echo "nanopb's generator is missing: install it, or name it with NANOPB=" >&2; exit 1; }
@ln -sf "$$(realpath "$$(command -v '$(NANOPB)')")" $(NANOPB_PLUGIN)
endef
