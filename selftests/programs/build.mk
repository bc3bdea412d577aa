# Real programs with planted causes. Guests record them, and the host judges the traces.
#
#   make test-programs [ONLY=redis]
#   make keep-programs [ONLY=redis]	also renews the traces in traces/
#   make demo

SCENES	   := selftests/programs
PREPARED   := $(BUILD)/$(SCENES)
SCENES_OUT := $(BUILD)/programs

DEMO_PACKAGES  := curl strace python3 libpcre2-8-0 libssl3
SCENE_PACKAGES := $(VM_PACKAGES) $(DEMO_PACKAGES) redis-server postgresql-15 golang-go \
	python3-protobuf python3-zstandard

SCENES_ENV = ONLY=$(ONLY) PYTHONDONTWRITEBYTECODE=1 \
	RINGSIDE_BUILD=$(abspath $(BUILD)) RINGSIDE_TESTS=$(CURDIR)/selftests/kernel \
	PYTHONPATH=$(SCENES)/lib:selftests/kernel/lib:$(KTEST):$(KSELFTEST)/kselftest

# $(call record-scenes,FILE,CPUS), if ONLY lets any of its scenes through.
record-scenes = ! grep -q '^def test_.*$(ONLY)' $(SCENES)/$1.py || \
	ICOUNT=1 CPUS=$2 selftests/tap.sh run $(SCENES_OUT)/$1.tap \
	env $(call run-guest,$(KERNEL),$(SCENES_OUT)) '$(SCENES_ENV) $(SCENES)/$1.py'

.PHONY: demo test-programs keep-programs record-programs scene-tools

scene-tools: $(addprefix $(PREPARED)/,bank gateway nginx postgres.tar) \
	$(KTEST)/trace_pb2.py $(SOURCE)/fetched

$(PREPARED)/bank: $(SCENES)/actors/bank.c
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -D_GNU_SOURCE $(USER_CFLAGS) $(CFLAGS) -pthread -o $@ $<

$(PREPARED)/gateway: $(SCENES)/actors/gateway.go
	$(call say,GO,$@)
	$(Q)CGO_ENABLED=0 GOCACHE=$(abspath $(@D))/go go build -trimpath -o $@ $<

# Only unpacked: installing it would start a web server on this machine.
$(PREPARED)/nginx:
	$(call say,FETCH,nginx)
	@mkdir -p $(@D)
	$(Q)cd $(@D) && apt-get -qq -o APT::Sandbox::User="$$(id -un)" download nginx && \
		dpkg-deb --fsys-tarfile nginx_*.deb | tar -xm --strip-components 3 ./usr/sbin/nginx && \
		rm nginx_*.deb

$(PREPARED)/postgres.tar: $(SCENES)/initdb.sh
	$(call say,INITDB,$@)
	@mkdir -p $(@D)
	$(Q)$< >$@

record-programs:
	$(call install-packages,$(SCENE_PACKAGES))
	+$(Q)$(SUBMAKE) -s guest-$(KERNEL) scene-tools
	$(Q)rm -rf $(SCENES_OUT)
	$(Q)$(call record-scenes,services,1)
	$(Q)$(call record-scenes,jobs,1)
	$(Q)$(call record-scenes,parallel,4)

test-programs: record-programs
	$(Q)selftests/tap.sh run $(SCENES_OUT)/findings.tap env $(SCENES_ENV) \
		RINGSIDE_KEEP=$(abspath $(SCENES_OUT))/questions $(SCENES)/findings.py $(SCENES_OUT)
	$(Q)selftests/tap.sh run $(SCENES_OUT)/importer.tap selftests/importer.sh $(SCENES_OUT)/questions
	$(Q)selftests/tap.sh count $(SCENES_OUT)/*.tap

# The small ones, on which make analysis tests the findings with no guest.
KEPT_SCENES := redis-command redis-fsync postgres-lock postgres-commit nginx nginx-healthy go \
	dns make make-healthy oom deadlock

keep-programs: test-programs
	$(Q)for scene in $(KEPT_SCENES); do \
		trace=$(SCENES_OUT)/$$scene.pftrace; \
		[ -e $$trace ] || continue; \
		! grep -qF -e $(CURDIR) -e $(abspath $(BUILD)) -e $(abspath $(CACHE)) $$trace || \
			{ echo "$$trace has a path of this machine" >&2; exit 1; }; \
		gzip -9n <$$trace >$(SCENES)/traces/$$scene.pftrace.gz; \
	done

demo:
	$(call install-packages,$(VM_PACKAGES) $(DEMO_PACKAGES))
	+$(Q)$(SUBMAKE) guest-$(KERNEL) $(PREPARED)/nginx
	$(call say,BOOT,Linux $(KERNEL))
	$(Q)ICOUNT=1 CPUS=1 $(call run-guest,$(KERNEL),$(BUILD)/demo) \
		'$(SCENES)/demo.sh $(PREPARED)/nginx /out/demo.pftrace'
	$(Q)$(BUILD)/ringside report $(BUILD)/demo/demo.pftrace
	@echo; echo 'For its timeline: $(BUILD)/ringside view $(BUILD)/demo/demo.pftrace'
