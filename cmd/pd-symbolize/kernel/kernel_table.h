/* The symbols of a kernel or of one module, as kallsyms lists them: without sizes, so that each
 * reaches to the next. A table is three flat arrays that hold no pointers, so a saved one is used
 * where it lies. Every number in them is checked when it is followed. A zeroed table is empty. */
#ifndef PD_KERNEL_TABLE_H
#define PD_KERNEL_TABLE_H
#include "cmd/pd-symbolize/symbols/aliases.h"
#include "cmd/pd-symbolize/symbols/lookup_result.h"
#include "cmd/pd-symbolize/symbols/naming.h"
#include "common/base/cursor.h"

struct kernel_symbol {
	uint64_t address;
	uint32_t name; /* an offset in the names, of a byte for the binding and then the text */
	uint32_t previous; /* 1 + the index of an earlier symbol in the same bucket, or 0 */
};

struct kernel_table {
	uint64_t lowest, highest; /* where its first and last function start; the caller's to set */
	size_t count;
	const struct kernel_symbol *symbols; /* by address, once it is finished */
	/* Private. */
	bool has_locals, is_unsorted;
	const uint32_t *buckets; /* by hash of the name: 1 + an index; NULL until it is finished */
	const char *names;
	size_t bucket_count, names_size;
	struct {
		VEC(struct kernel_symbol) symbols;
		uint32_t *buckets;
		struct buffer names;
	} owned;
};

/* Copies the name. Does nothing to a finished table. */
void kernel_table_add(struct kernel_table *table, uint64_t address, const char *name,
		      enum binding binding);
/* Call before any of the functions below. It may be called again. */
void kernel_table_finish(struct kernel_table *table);
void kernel_table_release(struct kernel_table *table);

/* The name and binding of symbols[index]. */
struct alias kernel_table_alias(const struct kernel_table *table, size_t index);
/* The lowest address that has the name. */
bool kernel_table_address_of(const struct kernel_table *table, const char *name, uint64_t *address);
/* Names an address. False if no function covers it. */
bool kernel_table_resolve(const struct kernel_table *table, const struct naming *naming,
			  uint64_t address, struct lookup_result *out);

/* Writes the table and a title over zeros, and gives their size, a multiple of 8. With `out` NULL,
 * only measures. */
size_t kernel_table_save(const struct kernel_table *table, const char *title, char *out);
/* Borrows a saved table, which is aligned to 8, and gives its title. NULL if it is malformed. */
const char *kernel_table_view(struct kernel_table *table, struct cursor *in);

#endif
