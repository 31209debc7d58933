/* The ELF files that samples pass through, each opened once however many processes map it. */
#ifndef PD_UNWIND_IMAGES_H
#define PD_UNWIND_IMAGES_H
#include <gelf.h>

#include "cmd/pd-unwind/machines/machine.h"
#include "common/binaries/finder.h"

/* Owned by `struct images`, and never moved. */
struct image {
	struct binary *binary;
	Elf *elf; /* NULL if there is only a debug file */
	struct code code; /* all of that file */
	uint16_t elf_machine;
	uint64_t entry; /* the entry point's place in `code`; 0 if there is none */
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
/* The file's bytes from an ELF address to the end of its segment; none if it is in no segment. */
struct cursor image_bytes_at(const struct image *image, uint64_t address);

#endif
