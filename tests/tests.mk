# Packages, the demo, tests, linters, fuzz targets and the benchmark. Included by the Makefile.

JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
# 0 lets libFuzzer choose.
FUZZ_SEED ?= 0
# A make inside make shares the jobs of `make -j`, and otherwise takes one for each core.
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
SANITIZE = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

DEPS_SETS = deb test-all lint fuzz bench all
.PHONY: deps $(DEPS_SETS:%=deps-%)
# One run for all the sets asked for: two of apt-get would fight over its lock.
deps:
	@tests/scripts/deps.sh $(patsubst deps-%,%,$(filter deps-%,$(DEPS_FIRST)))
$(DEPS_SETS:%=deps-%): deps
	@:

# tests/unit/OWNER/*.c and tests/fuzz/OWNER/*.c are one program each. OWNER is a tool, whose
# modules they may call, or "common".
UNIT_SOURCES := $(wildcard tests/unit/*/*.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/*/*.c)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
FUZZ_TARGETS := $(FUZZ_SOURCES:%.c=$(BUILD)/%)
SUPPORT := $(BUILD)/lib/test-support.a
# The recorder builds only on x86-64. Elsewhere, the tests that need it are skipped.
RECORDER := $(if $(filter x86_64,$(shell uname -m)),$(if $(wildcard tests/recorder),$(BUILD)/tests/recorder))

$(SUPPORT): $(call objects,$(wildcard tests/support/*.c))

define test_rules
$(BUILD)/tests/$(2)/$(1)/%: $(BUILD)/obj/tests/$(2)/$(1)/%.o $(SUPPORT) $(BUILD)/lib/$(1).a $(COMMON)
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^ $$($(1)_LIBS) $$(COMMON_LIBS) $(3) $$(LDLIBS)
endef
$(foreach owner,common $(TOOLS),$(eval $(call test_rules,$(owner),unit,-lcmocka)))
$(foreach owner,common $(TOOLS),$(eval $(call test_rules,$(owner),fuzz,-fsanitize=fuzzer)))
.SECONDARY: $(call objects,$(UNIT_SOURCES) $(FUZZ_SOURCES))

$(BUILD)/tests/recorder: $(call objects,$(wildcard tests/recorder/*.c)) $(SUPPORT) $(COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lelf $(COMMON_LIBS) $(LDLIBS)

.PHONY: test-programs fuzz-targets demo test test-consumers test-all test-sanitize fuzz bench
test-programs: all $(UNIT_TESTS) $(RECORDER)
fuzz-targets: $(FUZZ_TARGETS)

WITH_TOOLS = PD_BUILD="$(abspath $(BUILD))" PATH="$(abspath $(BUILD))/bin:$$PATH" \
	RECORDER="$(abspath $(RECORDER))"
RUN_TESTS = $(WITH_TOOLS) JOBS=$(JOBS) tests/scripts/run-tests.sh
# $(call named,WORDS,PATHS): the paths that hold one of the words; all, if there are no words.
named = $(if $(1),$(foreach path,$(2),$(if $(strip $(foreach word,$(1),\
	$(findstring $(word),$(path)))),$(path))),$(2))
OWN_TESTS = $(call named,$(TESTS),$(wildcard tests/cli/*.bats) $(UNIT_TESTS))
CONSUMER_TESTS = $(call named,$(TESTS),$(wildcard tests/consumers/*.bats))

demo: all $(RECORDER)
	@$(WITH_TOOLS) examples/demo.sh $(BUILD)/demo

test: test-programs
	@$(RUN_TESTS) $(OWN_TESTS)

test-consumers test-all: test-programs
	@$(WITH_TOOLS) tests/consumers/install.sh
	@$(WITH_TOOLS) tests/consumers/install-conda.sh
	@$(RUN_TESTS) $(CONSUMER_TESTS) $(if $(filter test-all,$@),$(OWN_TESTS))

test-sanitize: | $(DEPS_FIRST)
	@$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(BUILD)/san CFLAGS='$(SANITIZE)' test

# Seeds are written by the ordinary build.
FUZZED = $(call named,$(FUZZ),$(FUZZ_SOURCES:%.c=$(BUILD)/fuzz/%))
fuzz: all $(RECORDER)
	@$(MAKE) $(SUBMAKE_FLAGS) BUILD=$(BUILD)/fuzz CC=clang \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(or $(strip $(FUZZED)),fuzz-targets)
	@FUZZ_SECONDS=$(FUZZ_SECONDS) FUZZ_SEED=$(FUZZ_SEED) $(RUN_TESTS) $(FUZZED)

bench: all $(RECORDER)
	@$(WITH_TOOLS) python3 -B tests/bench/bench.py $(BENCH)

LINT_PARTS = layers format scripts man gcc clang musl
C_FILES = $(call sources,common tests $(wildcard cmd examples))
.PHONY: lint $(LINT_PARTS:%=lint-%) every-object tidy-every-file
$(LINT_PARTS:%=lint-%): | $(DEPS_FIRST)

lint: | $(DEPS_FIRST)
	@$(MAKE) $(SUBMAKE_FLAGS) --silent --keep-going --output-sync=target $(LINT_PARTS:%=lint-%)
	@echo 'lint: clean'

lint-layers:
	tests/scripts/check-layers.sh

lint-format:
	clang-format --dry-run -Werror $(C_FILES) \
		$(shell find common tests $(wildcard cmd examples) -name '*.h' -o -name '*.cc')

lint-scripts:
	grep -rlIZE -m 1 '^#!.*\b(ba)?sh$$' .ci examples tests $(wildcard cmd common) | xargs -0 shellcheck -a -x -P SCRIPTDIR \
		$(shell find examples tests -name '*.bash' -o -name '*.bats')

# Which pages are installed on this machine is no fault of ours.
lint-man:
	! stdbuf -oL mandoc -Tlint -Wstyle man/*.[1-9] 2>&1 | grep -v -e 'referenced manual not found' -e 'outdated mandoc.db'

lint-gcc:
	$(MAKE) BUILD=$(BUILD)/lint/gcc CC=gcc CFLAGS='-O2 -Werror' every-object

lint-clang:
	$(MAKE) BUILD=$(BUILD)/lint/clang CC=clang CFLAGS='-O0 -Werror' every-object tidy-every-file

# The libraries here are built for glibc, so this proves only that our own code compiles and links.
lint-musl:
	$(MAKE) BUILD=$(BUILD)/lint/musl CC=musl-gcc CFLAGS='-O0 -Werror' NEEDS= \
		CPPFLAGS="-idirafter /usr/include -idirafter /usr/include/$$(gcc -print-multiarch)" \
		COMMON_LIBS="-Wl,--allow-shlib-undefined $(foreach library,$(COMMON_LIBS:-l%=lib%.so),$$(gcc -print-file-name=$(library)))" \
		$(patsubst %.c,$(BUILD)/lint/musl/obj/%.o,$(call sources,cmd)) \
		$(BUILD)/lint/musl/bin/pd-aggregate $(BUILD)/lint/musl/bin/pd-blockdiff

every-object: $(call objects,$(C_FILES))
tidy-every-file: $(C_FILES:%.c=$(BUILD)/obj/%.tidy)

# A file is analysed again only when its object was rebuilt, which follows its headers too.
$(BUILD)/obj/%.tidy: $(BUILD)/obj/%.o .clang-tidy
	clang-tidy --quiet $*.c -- $(PD_CPPFLAGS) -std=gnu11 >$@ 2>&1 || { cat $@; false; }

# Programs that are there to be recorded have outside functions and odd frames on purpose.
$(BUILD)/obj/tests/programs/%.o $(BUILD)/obj/examples/%.o: private PD_CFLAGS = -std=gnu11 -Wall -Wextra
