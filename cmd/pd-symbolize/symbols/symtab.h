/* The functions, or the variables, of one module by address, from any kind of list. Aliases are all
 * kept, and one is chosen only for addresses that are asked about. A zeroed table is empty. */
#ifndef PD_SYMTAB_H
#define PD_SYMTAB_H
#include "cmd/pd-symbolize/symbols/aliases.h"
#include "cmd/pd-symbolize/symbols/lookup_result.h"
#include "cmd/pd-symbolize/symbols/naming.h"
#include "common/base/ranges.h"

/* The table borrows the strings. */
struct symtab_entry {
	const char *name; /* may end in @VERSION */
	const char *source_file; /* or NULL */
	uint8_t binding; /* enum binding */
	bool sized;
	bool ifunc, plt_stub;
	uint32_t name_hash; /* private; 0 until it is needed */
};

struct symtab_names {
	string_id shown, linkage, twin;
};

struct symtab {
	VEC(struct symtab_entry) entries;
	struct ranges ranges;
	/* Private. */
	bool has_locals, has_sizes, has_sizeless;
	uint32_t *buckets; /* by hash of the name: 1 + an index in ranges */
	uint32_t *next_in_bucket; /* by index in ranges: the same */
	size_t bucket_count;
	struct pairmap named; /* entry -> 1 + an index in names */
	VEC(struct symtab_names) names;
};

/* Makes room for so many more entries. */
void symtab_expect(struct symtab *table, size_t count);
/* Unless the entry is sized, `end` is only how far it may reach: the next symbol ends it sooner. */
void symtab_add(struct symtab *table, uint64_t start, uint64_t end, struct symtab_entry entry);
/* Call after the last addition. */
void symtab_finish(struct symtab *table);
void symtab_release(struct symtab *table);

/* Whether the symbol that covers an address says so itself, by its size. */
bool symtab_is_certain(const struct symtab *table, uint64_t address);
/* The name of the indirect function whose resolver starts at `address`, or NULL. */
const char *symtab_ifunc_name(const struct symtab *table, uint64_t address);
/* The name of the function that starts at `address`, or NULL. */
const char *symtab_name_starting_at(const struct symtab *table, uint64_t address);
/* See listing.local_rank. */
uint32_t symtab_local_rank(const struct symtab *table, uint64_t address);
/* Names an address, without lines or inlined calls. False if no symbol covers it. */
bool symtab_resolve(struct symtab *table, const struct naming *naming, uint64_t address,
		    struct lookup_result *out);

#endif
