/* The ELF files that samples pass through, each opened once however many processes map it. */
#ifndef PD_UNWIND_IMAGES_H
#define PD_UNWIND_IMAGES_H
#include <gelf.h>

#include "cmd/pd-unwind/machines/machine.h"
#include "common/jit/jit_files.h"
#include "common/runtimes/go_table.h"

/* Owned by `struct images`, and never moved. */
struct image {
	struct binary *binary;
	Elf *elf; /* NULL if there is only a debug file */
	struct code code; /* all of that file */
	const struct machine *machine; /* NULL if it is none that we know */
	uint64_t entry; /* the entry point's place in `code`; 0 if there is none */
	struct go_table *go; /* NULL unless it is a Go program */
	/* Private. */
	Dwarf_CFI *eh_frame;
	Dwarf *debug_info;
	bool opened_eh_frame, opened_debug_info;
	bool has_own_debug_frame;
};

struct images;

/* Borrows both. */
struct images *images_new(struct dictionary *dict, struct finder *finder);
void images_free(struct images *images);

/* NULL if the module has no file, or it was not found, or it is for another machine. */
struct image *images_find(struct images *images, module_id module, const struct machine *machine);
/* The same for whichever machine the file is for, which a chain of frame pointers does not say. */
struct image *images_find_any(struct images *images, module_id module);
/* As jit_files_process(). */
const struct jit_process *images_jit(struct images *images, module_id id);
/* Where an offset in such a module was in its process. */
uint64_t images_jit_address(const struct images *images, module_id module, uint64_t offset);
struct jit_files *images_jit_files(const struct images *images);
/* Why a stack ends in this module, when nothing can unwind it. */
enum stop_reason images_stop_reason(struct images *images, module_id module,
				    const struct machine *machine);

/* Remembers that a stack ended for want of the module's file. */
void images_miss(struct images *images, module_id module);
/* Adds a note for each of those, and drops earlier stages' notes about files that were found. */
void images_update_notes(struct images *images);

/* Each is opened on first use, and is NULL if there is no such table. */
Dwarf_CFI *image_eh_frame(struct image *image);
/* Slow, unless has_own_debug_frame: it searches for a debug file. */
Dwarf_CFI *image_debug_frame(struct image *image);

/* The first program header of a type, in an image that has its file. */
bool image_segment(const struct image *image, uint32_t type, GElf_Phdr *header);

#endif
