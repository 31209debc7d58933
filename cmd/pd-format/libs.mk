pd-format_LIBS = -ldeflate

# The assembler copies these in, which the compiler's dependency files do not show.
$(BUILD)/obj/cmd/pd-format/flame/svg.o: cmd/pd-format/flame/viewer.js cmd/pd-format/flame/style.css
