/* Chooses where the names of a kernel and its modules come from, and corrects for relocation. */
#ifndef PD_KERNEL_SYMBOLS_H
#define PD_KERNEL_SYMBOLS_H
#include "cmd/pd-symbolize/kernel/kernel_table.h"
#include "common/binaries/finder.h"

struct kernel_options {
	const char *kallsyms, *vmlinux; /* or NULL */
	bool want_lines;
	bool read_ahead; /* start on /proc/kallsyms at once */
};

/* Exactly one of the pointers is set. */
struct kernel_names {
	const struct kernel_table *table;
	struct binary *binary;
	char *why_not; /* the text of a note, which the caller frees */
	uint64_t shift; /* added to a frame's offset, gives an address in the table or binary */
};

struct kernel_symbols;

/* Borrows the dictionary and the finder. Fails if a file in the options cannot be used. */
struct kernel_symbols *kernel_symbols_new(struct dictionary *dict, struct finder *finder,
					  const struct kernel_options *options, struct error *err);
void kernel_symbols_free(struct kernel_symbols *kernel);

void kernel_symbols_stop_reading_ahead(struct kernel_symbols *kernel);
bool kernel_symbols_are_being_read(const struct kernel_symbols *kernel);

/* For a module of kind MODULE_KERNEL or MODULE_KERNEL_MODULE. */
struct kernel_names kernel_symbols_find(struct kernel_symbols *kernel, module_id module);

#endif
