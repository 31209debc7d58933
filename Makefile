# `make` builds the tools into build/bin, and nothing is written outside build/.
# CC, CPPFLAGS, CFLAGS, LDFLAGS and LDLIBS are honoured. `make help` lists the other targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/pd
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions

PD_CPPFLAGS = -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPD_VERSION='"$(VERSION)"'
PD_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
COMPILE = $(CC) $(PD_CPPFLAGS) $(CPPFLAGS) $(PD_CFLAGS) $(CFLAGS)
# --as-needed keeps each executable to the libraries that it uses.
LINK = $(CC) $(CFLAGS) -Wl,--as-needed $(LDFLAGS)

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
quoted = '$(subst ','\'',$(1))'

TOOLS := $(patsubst cmd/%/main.c,%,$(sort $(wildcard cmd/*/main.c)))
COMMANDS := $(TOOLS) $(notdir $(wildcard cmd/pd-report))
COMMON := $(BUILD)/lib/common.a
# In `make -j deps test`, everything else waits for the packages.
DEPS_FIRST := $(filter deps deps-%,$(MAKECMDGOALS))

.PHONY: all clean deb dist help install uninstall
.DELETE_ON_ERROR:
all: $(COMMANDS:%=$(BUILD)/bin/%)

COMMON_LIBS = -lzstd -llzma -lz
NEEDS = zstd.h:zstd:libzstd-dev lzma.h:lzma:liblzma-dev zlib.h:z:zlib1g-dev
# Each sets pd-NAME_LIBS to the further libraries of one tool, and adds HEADER:LIBRARY:PACKAGE to
# NEEDS for those that no other has added.
include $(wildcard cmd/*/libs.mk)

# $(BUILD)/settings/NAME holds the variable NAME and is rewritten when that changes, so other flags
# or a deleted source rebuild what they affect.
COMPILE_SETTING = $(COMPILE)
LINK_SETTING = $(LINK) $(COMMON_LIBS) $(LDLIBS) $(foreach tool,$(TOOLS),$($(tool)_LIBS)) \
	$(call sources,common $(wildcard cmd tests/support tests/recorder))
define setting_rules
ifneq ($$(strip $$(file <$(BUILD)/settings/$(1))),$$(strip $$($(1))))
.PHONY: $(BUILD)/settings/$(1)
endif
$(BUILD)/settings/$(1): | $(DEPS_FIRST)
	@mkdir -p $$(@D)
	@printf '%s\n' $$(call quoted,$$($(1))) >$$@
endef
$(foreach name,COMPILE_SETTING LINK_SETTING,$(eval $(call setting_rules,$(name))))

# Names every missing library at once, before anything is compiled.
LIBRARIES_FOUND = $(BUILD)/settings/libraries-found
$(LIBRARIES_FOUND): $(BUILD)/settings/COMPILE_SETTING $(BUILD)/settings/LINK_SETTING
	@echo 'int main(void) { return 0; }' >$@.c
	@$(COMPILE) $(LDFLAGS) -o $@.out $@.c $(LDLIBS)
	@missing=; for need in $(NEEDS); do \
		set -- $$(echo $$need | tr : ' '); \
		$(COMPILE) -include $$1 $(LDFLAGS) -o $@.out $@.c -l$$2 $(LDLIBS) 2>/dev/null && continue; \
		echo "lib$$2 or its header is missing; Debian has them in $$3" >&2; \
		missing=yes; \
	done; \
	[ -z "$$missing" ] || { echo "Run 'make deps', or set CPPFLAGS and LDFLAGS." >&2; exit 1; }
	@touch $@

$(BUILD)/obj/%.o: %.c $(BUILD)/settings/COMPILE_SETTING | $(DEPS_FIRST) $(LIBRARIES_FOUND)
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

# Every executable links an archive, so this relinks them all.
$(BUILD)/lib/%.a: $(BUILD)/settings/LINK_SETTING
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) qcs $@ $(filter %.o,$^)

$(COMMON): $(call objects,$(call sources,common) $(if $(wildcard common/cli),$(BUILD)/stages.c))

$(BUILD)/stages.c: common/cli/list-stages.sh $(call sources,cmd) $(BUILD)/settings/LINK_SETTING
	$< $(TOOLS) >$@

# All of a tool but main.c is an archive, which its unit tests and fuzz targets link too.
define tool_rules
$(BUILD)/lib/$(1).a: $(call objects,$(filter-out %/main.c,$(call sources,cmd/$(1))))
$(BUILD)/bin/$(1): $(BUILD)/obj/cmd/$(1)/main.o $(BUILD)/lib/$(1).a $(COMMON)
	@mkdir -p $$(@D)
	$$(LINK) -o $$@ $$^ $$($(1)_LIBS) $$(COMMON_LIBS) $$(LDLIBS)
endef
$(foreach tool,$(TOOLS),$(eval $(call tool_rules,$(tool))))

$(BUILD)/bin/pd-report: $(wildcard cmd/pd-report/*) $(TOOLS:%=$(BUILD)/bin/%)
	cmd/pd-report/assemble.sh $(VERSION) $(TOOLS:%=$(@D)/%) >$@
	@chmod +x $@

MAN_SECTIONS = 1 5 7
man_pages = $(notdir $(wildcard man/*.$(1)))
EXAMPLES = $(shell find examples -name debian -prune -o -type f -print)

# bash-completion loads a file when the command of the same name is first completed.
install: all
	install -D -t "$(DESTDIR)$(BINDIR)" $(COMMANDS:%=$(BUILD)/bin/%)
	$(foreach n,$(MAN_SECTIONS),install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man$(n)" man/*.$(n) &&) :
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" README.md LICENSE
	@for file in $(EXAMPLES); do \
		if [ -x $$file ]; then mode=755; else mode=644; fi; \
		install -D -m $$mode $$file "$(DESTDIR)$(DOCDIR)/$$file" || exit; \
	done
	@for tool in $(COMMANDS); do \
		install -D -m 644 examples/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/$$tool" || exit; \
	done
	install -D -m 644 examples/completion.zsh "$(DESTDIR)$(ZSHDIR)/_pd"

uninstall:
	rm -f $(foreach tool,$(COMMANDS),"$(DESTDIR)$(BINDIR)/$(tool)" "$(DESTDIR)$(COMPLETIONDIR)/$(tool)")
	rm -f "$(DESTDIR)$(ZSHDIR)/_pd"
	rm -f $(foreach n,$(MAN_SECTIONS),$(foreach page,$(call man_pages,$(n)),"$(DESTDIR)$(MANDIR)/man$(n)/$(page)"))
	rm -f $(foreach file,README.md LICENSE $(EXAMPLES),"$(DESTDIR)$(DOCDIR)/$(file)")
	if [ -d "$(DESTDIR)$(DOCDIR)" ]; then find "$(DESTDIR)$(DOCDIR)" -type d -empty -delete; fi

# Equal sources give an equal archive. It is dated by the manual.
RELEASE = pd-$(VERSION)
RELEASE_DATE = $(shell date -uR -d "$$(sed -n 's/^\.Dd //p' man/pd.7)")
dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(RELEASE).tar.gz --transform 's,^,$(RELEASE)/,' --sort=name --owner=0 --group=0 \
		--numeric-owner --mode=go=u-w --mtime='$(RELEASE_DATE)' --exclude=__pycache__ --exclude=node_modules \
		Makefile LICENSE README.md .ci .clang-format .clang-tidy .gitignore cmd common examples man tests

# From the archive, and with none of this make's settings. A package needs a changelog, so it gets one entry.
deb: dist | $(DEPS_FIRST)
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb && tar -xzf $(BUILD)/$(RELEASE).tar.gz -C $(BUILD)/deb
	cd $(BUILD)/deb/$(RELEASE) && cp -R examples/debian . && \
	printf 'perf-pd (%s) unstable; urgency=medium\n\n  * Version %s of pd.\n\n -- %s  %s\n' $(VERSION) $(VERSION) \
		"$$(sed -n 's/^Maintainer: //p' debian/control)" '$(RELEASE_DATE)' >debian/changelog && \
	env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage --build=binary --no-sign
	@ls $(BUILD)/deb/*.deb

clean:
	rm -rf $(BUILD)

define HELP
make                the tools, into $(BUILD)/bin
make deps           the packages for building, demo and test; the other sets are
                    deps-deb, deps-test-all, deps-lint, deps-fuzz, deps-bench and deps-all
make demo           record an example and show its report
make install        under PREFIX ($(PREFIX)) and DESTDIR; uninstall takes it away
make dist           the source archive, $(BUILD)/$(RELEASE).tar.gz
make deb            a package for the Debian release that this is, in $(BUILD)/deb
make test           unit and command-line tests; TESTS='decode stream' picks by name
make test-all       those, then test-consumers: exports in the programs that read them
make test-sanitize  the tests under AddressSanitizer and UBSan
make lint           formatting, static analysis, warnings, scripts, man pages, layering
make fuzz           FUZZ_SECONDS ($(FUZZ_SECONDS)) a target; FUZZ_SEED; FUZZ=NAME picks by name
make bench          race against perf; `make bench BENCH=help` lists its settings
endef
help: export PD_HELP = $(HELP)
help:
	@printf '%s\n' "$$PD_HELP"

include tests/tests.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
