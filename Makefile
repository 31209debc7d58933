# `make` builds the tools into build/bin, and nothing is written outside build/.
# CC, CPPFLAGS, CFLAGS, LDFLAGS and LDLIBS are honoured. tests/tests.mk has the other targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

PD_CPPFLAGS = -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPD_VERSION='"$(VERSION)"'
PD_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
COMPILE = $(CC) $(PD_CPPFLAGS) $(CPPFLAGS) $(PD_CFLAGS) $(CFLAGS)
# --as-needed keeps each executable to the libraries that it uses.
LINK = $(CC) $(CFLAGS) -Wl,--as-needed $(LDFLAGS)

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

TOOLS := $(patsubst cmd/%/main.c,%,$(wildcard cmd/*/main.c))
COMMON := $(BUILD)/lib/common.a

.PHONY: all clean
all: $(TOOLS:%=$(BUILD)/bin/%)

# Each sets pd-NAME_LIBS to the libraries of one tool.
include $(wildcard cmd/*/libs.mk)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) rcs $@ $^

$(COMMON): $(call objects,$(call sources,common))

# All of a tool but main.c is an archive, which its unit tests and fuzz targets link too.
define tool_rules
$(BUILD)/lib/$(1).a: $(call objects,$(filter-out %/main.c,$(call sources,cmd/$(1))))
$(BUILD)/bin/$(1): $(BUILD)/obj/cmd/$(1)/main.o $(BUILD)/lib/$(1).a $(COMMON)
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^ $$($(1)_LIBS) $$(LDLIBS)
endef
$(foreach tool,$(TOOLS),$(eval $(call tool_rules,$(tool))))

clean:
	rm -rf $(BUILD)

include tests/tests.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
