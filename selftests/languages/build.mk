# SPDX-License-Identifier: GPL-2.0-only
# make test-languages [ONLY=java]: profiles and probes of real programs beyond C.

LANGUAGES      := selftests/languages
LANGUAGES_BIN  := $(abspath $(BUILD))/$(LANGUAGES)
LANGUAGES_OUT  := $(BUILD)/languages
# Debian 12's Python is too old for -X perf, so this one is conda-forge's.
NEW_PYTHON     := $(abspath $(CACHE))/python-3.12

LANGUAGE_PACKAGES := $(SCENE_PACKAGES) g++ rustc default-jdk-headless nodejs libjemalloc2

.PHONY: test-languages language-tools

language-tools: $(addprefix $(LANGUAGES_BIN)/,till crunch-rust crunch-go crunch-go-stripped \
	Crunch.class) $(NEW_PYTHON)/bin/python3 $(PREPARED)/postgres.tar

$(LANGUAGES_BIN)/till: $(LANGUAGES)/actors/till.cc
	$(call say,CXX,$@)
	@mkdir -p $(@D)
	$(Q)$(CXX) -O2 -g -Wall -o $@ $<

$(LANGUAGES_BIN)/crunch-rust: $(LANGUAGES)/actors/crunch.rs
	$(call say,RUSTC,$@)
	@mkdir -p $(@D)
	$(Q)MAKEFLAGS= rustc -O -g -o $@ $<

$(LANGUAGES_BIN)/crunch-go-stripped: FORM := -ldflags='-s -w'
$(LANGUAGES_BIN)/crunch-go $(LANGUAGES_BIN)/crunch-go-stripped: $(LANGUAGES)/actors/crunch.go
	$(call say,GO,$@)
	$(Q)CGO_ENABLED=0 GOCACHE=$(@D)/go go build $(FORM) -o $@ $<

$(LANGUAGES_BIN)/Crunch.class: $(LANGUAGES)/actors/Crunch.java
	$(call say,JAVAC,$@)
	$(Q)javac -d $(@D) $<

$(NEW_PYTHON)/bin/python3:
	$(call say,FETCH,Python 3.12)
	$(Q)micromamba create -y -q -p $(NEW_PYTHON) --override-channels -c conda-forge python=3.12

test-languages: export TIMEOUT ?= 2700
test-languages: export CPUS ?= 2
test-languages:
	$(call install-packages,$(LANGUAGE_PACKAGES))
	+$(Q)$(SUBMAKE) -s kselftests-$(KERNEL) language-tools $(SOURCE)/fetched
	$(Q)rm -rf $(LANGUAGES_OUT)
	$(Q)selftests/tap.sh run $(LANGUAGES_OUT)/languages.tap env \
		$(call run-guest,$(KERNEL),$(LANGUAGES_OUT)) \
		'$(SCENES_ENV) RINGSIDE_KEEP=/out NEW_PYTHON=$(NEW_PYTHON) $(LANGUAGES)/languages.py'
	$(Q)selftests/tap.sh run $(LANGUAGES_OUT)/importer.tap selftests/importer.sh $(LANGUAGES_OUT)
	$(Q)selftests/tap.sh count $(LANGUAGES_OUT)/*.tap
