# SPDX-License-Identifier: GPL-2.0-only
# make lint. Each check prints its own TAP line.

sources = $(shell find kmod user selftests .ci -type f $1 | sort)
KERNEL_CODE := -name '*.[ch]' \( -path 'kmod/*' -o -path '*/module/*' \)
USER_CODE   := -name '*.[ch]' ! -path 'kmod/*' ! -path '*/module/*'
# That table turns the formatter off, which would still take a minute and 3 GB to read it.
FORMATTED   := $(USER_CODE) ! -path user/calls/table.c

LINTS := checkpatch clang-format clang-tidy shellcheck flake8 eslint tsc netlink-spec \
	werror layers $(foreach lint,sparse probe-calls layers,$(KERNELS:%=$(lint)-%))

# $(call check,COMMAND)
check = $(Q)if $1; then echo 'ok $@'; else echo 'not ok $@'; exit 1; fi

.PHONY: lint format
lint: $(LINTS:%=lint-%)

format:
	clang-format -i $(call sources,$(FORMATTED))

# Loop macros repeat their arguments, and user code lacks __packed.
CHECKPATCH = $(SOURCE)/scripts/checkpatch.pl --no-tree --strict --quiet \
	--show-types --ignore MACRO_ARG_REUSE,PREFER_DEFINED_ATTRIBUTE_MACRO

# The macros that turn tables into declarations are neither expressions nor statements.
TABLE_CODE   := kmod/compat/calls.c kmod/compat/tracepoints.h kmod/compat/vectors.h \
	kmod/probe.h kmod/uapi/events.h kmod/uapi/records.h
TABLE_MACROS := COMPLEX_MACRO,MACRO_ARG_UNUSED,MULTISTATEMENT_MACRO_USE_DO_WHILE,TRAILING_SEMICOLON

# One names the kernel's struct Qdisc, and the other has an asm operand in a macro.
SPELT_CODE := kmod/probes/endings.c kmod/compat/peek.h

lint-checkpatch: $(SOURCE)/fetched
	$(call check,$(CHECKPATCH) -f \
		$(filter-out $(TABLE_CODE) $(SPELT_CODE),$(call sources,$(KERNEL_CODE))) && \
		$(CHECKPATCH) --ignore CAMELCASE,SPACING -f $(SPELT_CODE) && \
		$(CHECKPATCH) --ignore $(TABLE_MACROS) -f $(TABLE_CODE))

lint-clang-format:
	$(call check,clang-format --dry-run -Werror $(call sources,$(FORMATTED)))

# A fifth of the paths that it would follow in a function, for time.
ANALYZER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=45000

BPF_CODE := selftests/bench/bpf/probes.c
# $(call tidy,FILES) FLAGS
tidy = printf '%s\n' $1 | xargs -P $$(nproc) -I {} clang-tidy --quiet {} -- -std=gnu11 \
	-fno-caret-diagnostics $(ANALYZER_BUDGET)

lint-clang-tidy: $(PROTO_SRC) $(SOURCE)/fetched native-headers
	$(call check,$(call tidy,$(BPF_CODE)) $(BPF_FLAGS) && \
		$(call tidy,$(filter-out $(BPF_CODE),$(filter %.c,$(call sources,$(USER_CODE))))) \
		$(USER_CPPFLAGS) $(NATIVE_FLAGS) -Iselftests/unit -isystem $(KSELFTEST))

lint-shellcheck:
	$(call check,shellcheck -x $(call sources,-name '*.sh') selftests/vm/init .ci/run \
		user/dkms/* user/completion/* debian/*.postinst debian/*.p*rm)

lint-flake8:
	$(call check,$(PYTHON) -m flake8 selftests)

# Debian's builds, which find their modules only through its own path.
NODE_TOOL = NODE_PATH=/usr/share/nodejs /usr/bin/$1

lint-eslint:
	$(call check,$(call NODE_TOOL,eslint) -f unix user/web/page)

lint-tsc:
	$(call check,$(call NODE_TOOL,tsc) -p user/web/jsconfig.json)

VALIDATE_SPEC = import jsonschema, yaml; jsonschema.validate( \
	yaml.safe_load(open("kmod/uapi/ringside.yaml")), \
	yaml.safe_load(open("$(SOURCE)/Documentation/netlink/genetlink.yaml")))

lint-netlink-spec: $(SOURCE)/fetched
	$(call check,$(PYTHON) -Bc '$(VALIDATE_SPEC)')

# The tests run the very build that had no warning, which saves compiling twice.
# So only what was compiled since the last such build has to go first.
NO_WARNINGS := $(BUILD)/no-warnings
# $(call make-strictly,ARGUMENTS): its targets must include cli.
make-strictly = for file in $(USER_OBJ) $(BUILD)/ringside $(BUILD)/$(PRELOAD); do \
		[ -e $(NO_WARNINGS) ] && [ ! $$file -nt $(NO_WARNINGS) ] || rm -f $$file; \
	done; $(MAKE) --no-print-directory -s WERROR=1 $1 && touch $(NO_WARNINGS)

# Kbuild itself compiles again when its flags change.
ifdef WERROR
kmod: KBUILD += W=1 KCFLAGS=-Werror
endif

lint-werror: $(PROTO_SRC)
	+$(call check,$(call make-strictly,cli))

lint-layers: lint-werror
	$(call check,selftests/layers.sh user/layers $(BUILD) $(USER_OBJ))

lint-sparse-%: $(CACHE)/%/fetched
	+$(call check,$(MAKE) -s KDIR=$(abspath $(CACHE))/$*/headers WERROR=1 \
		C=2 CF=-Wsparse-error kmod)

# After sparse, which builds the objects.
lint-probe-calls-%: lint-sparse-%
	$(call check,selftests/probe-calls.sh $(BUILD)/kmod/$$(cat $(CACHE)/$*/release))

# Kbuild lists the objects that it linked in ringside.mod.
lint-layers-%: lint-sparse-%
	$(call check,(cd $(BUILD)/kmod/$$(cat $(CACHE)/$*/release) && \
		$(CURDIR)/selftests/layers.sh - $$(pwd -P) $$(realpath $$(cat ringside.mod))))
