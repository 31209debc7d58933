# Tests, linters and fuzz targets. Included by the Makefile.

# tests/unit/OWNER/*.c and tests/fuzz/OWNER/*.c are one program each. OWNER is a tool, whose
# modules they may call, or "common".
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*/*.c))
FUZZ_TARGETS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/*/*.c))
SUPPORT := $(BUILD)/lib/test-support.a
RECORDER := $(if $(wildcard tests/recorder/*.c),$(BUILD)/tests/recorder)

$(SUPPORT): $(call objects,$(wildcard tests/support/*.c))

define test_rules
$(BUILD)/tests/$(2)/$(1)/%: $(BUILD)/obj/tests/$(2)/$(1)/%.o $(SUPPORT) $(BUILD)/lib/$(1).a $(COMMON)
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^ $$($(1)_LIBS) $(3) $$(LDLIBS)
endef
$(foreach owner,common $(TOOLS),$(eval $(call test_rules,$(owner),unit,-lcmocka)))
$(foreach owner,common $(TOOLS),$(eval $(call test_rules,$(owner),fuzz,-fsanitize=fuzzer)))
.SECONDARY:

$(BUILD)/tests/recorder: $(call objects,$(wildcard tests/recorder/*.c)) $(SUPPORT) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lelf $(LDLIBS)

.PHONY: test-programs fuzz-targets
test-programs: all $(UNIT_TESTS) $(RECORDER)
fuzz-targets: $(FUZZ_TARGETS)
