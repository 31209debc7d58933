pd-format_LIBS = -ldeflate

# The assembler copies these in, which the compiler's dependency files do not show.
$(call objects,$(shell grep -rl --include='*.c' '^EMBED' cmd/pd-format)): \
	$(wildcard cmd/pd-format/*/*.js cmd/pd-format/*/*.css)
