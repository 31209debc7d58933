/* Chooses where the names of a kernel and its modules come from, and corrects for relocation. */
#ifndef PD_KERNEL_H
#define PD_KERNEL_H
#include "cmd/pd-symbolize/symbols/symtab.h"
#include "common/binaries/finder.h"

struct kernel_options {
	const char *kallsyms, *vmlinux; /* or NULL */
	bool want_lines;
	bool read_ahead; /* start on /proc/kallsyms at once */
};

/* Exactly one of the pointers is set. */
struct kernel_source {
	struct symtab *table;
	struct binary *binary;
	char *why_not; /* the text of a note, which the caller frees */
	uint64_t shift; /* added to a frame's offset, gives an address in the table or binary */
};

struct kernel;

/* Borrows the dictionary and the finder. Fails if a file in the options cannot be used. */
struct kernel *kernel_new(struct dictionary *dict, struct finder *finder,
			  const struct kernel_options *options, struct error *err);
void kernel_free(struct kernel *kernel);

void kernel_stop_reading_ahead(struct kernel *kernel);

/* For a module of kind MODULE_KERNEL or MODULE_KERNEL_MODULE. */
struct kernel_source kernel_find(struct kernel *kernel, module_id module);

#endif
