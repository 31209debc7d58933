/* Checks a kernel's symbols against the addresses that a recording gives, for when no build-id can
 * vouch for them, and finds where a module's symbols lay. */
#ifndef PD_LAYOUT_H
#define PD_LAYOUT_H
#include <gelf.h>

#include "cmd/pd-symbolize/kernel/kallsyms.h"

/* The distances from the anchor to _etext, _edata and _end; 0 for one that is not known. */
struct kernel_extent {
	uint64_t text, data, all;
};

/* `anchor` is the anchor's address in the list or file. */
struct kernel_extent extent_of_list(struct kallsyms *list, uint64_t anchor);
struct kernel_extent extent_of_image(Elf *elf, uint64_t anchor);

enum kernel_fit {
	KERNEL_FITS, /* or nothing says otherwise */
	KERNEL_IN_DOUBT,
	KERNEL_DIFFERS,
};

enum kernel_fit kernel_fit(const struct module *recorded, struct kernel_extent extent);

/* Sets `shift` to the address that the start of a module has in the list. False if that is a guess.
 * `other_boot` says that the list is known not to be from the boot that was recorded. */
bool place_module(const struct module *recorded, const struct kernel_table *symbols,
		  bool other_boot, uint64_t *shift);

/* Whether the kernel puts stubs, of a size that the file does not give, before a module's code. */
bool module_starts_with_stubs(Elf *elf);

#endif
