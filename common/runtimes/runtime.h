/* What is particular to each language runtime that generates code. A runtime is one file, which
 * defines a `const struct runtime runtime_NAME`, and one row in runtime.c. */
#ifndef PD_RUNTIME_H
#define PD_RUNTIME_H
#include "common/base/cursor.h"

/* A frame record that the frame pointer of some JIT function points at. */
struct frame_record {
	const char *function; /* NULL if it has no name */
	uint64_t sp, address;
	uint64_t below[2]; /* the words under it, nearest first; 0 if they are under `sp` */
};

struct runtime {
	const char *name; /* as streams have it */
	const char *const *files; /* patterns for the names of the files that show it to run */
	/* What a user does to have its code named, to have the times that tell apart code at one
	 * address, and to have stacks that go through it. */
	const char *for_names, *for_times, *for_stacks;
	const char *for_chains; /* optional: the same under perf record -g */
	const char *for_cut_dump; /* optional: if its jitdump ends early for a reason of its own */
	/* Its functions keep frame pointers, but for their first and last instructions. */
	bool keeps_frame_pointers;
	/* Their frames end on a pair of words, so a stack pointer between two shows that there is
	 * none. */
	bool aligns_frames;
	/* Optional: whether the record can be told to be a caller's, and not the function's own. */
	bool (*disowns)(const struct frame_record *record);
	/* Optional: the instructions of a function that is always made the same way, or none. */
	struct cursor (*known_code)(const char *function, uint64_t size, uint16_t elf_machine);
};

/* NULL if the file shows none. */
const struct runtime *runtime_of_file(const char *base_name);
/* Any other name gives one that stands for the runtimes that we do not know. */
const struct runtime *runtime_named(const char *name);
/* Asks them all, since a program may have one linked into it under any name. */
struct cursor runtime_known_code(const char *function, uint64_t size, uint16_t elf_machine);

#endif
