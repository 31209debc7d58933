/* Makes the listing of one function at a time, whether its code is in a file or was made by a JIT.
 */
#ifndef PD_LISTER_H
#define PD_LISTER_H
#include "cmd/pd-symbolize/code/disassembler.h"
#include "cmd/pd-symbolize/code/source_files.h"
#include "cmd/pd-symbolize/symbols/lookup_result.h"

/* A function or variable, or a slot of the GOT by the name of what it points to. */
struct named_address {
	string_id name; /* 0 if nothing is known */
	uint64_t start;
	bool is_slot;
};

/* One function, and how to ask about the addresses in and around it. */
struct function_source {
	struct function_code code;
	uint32_t local_rank; /* see struct listing */
	void *context;
	/* Fills in the levels, outermost first, or none. */
	void (*locate)(void *context, uint64_t address, locations *levels);
	struct named_address (*name_code)(void *context, uint64_t address);
	/* These two may be NULL. */
	struct named_address (*name_data)(void *context, uint64_t address);
	struct source_witness (*witness)(void *context, uint64_t address, string_id file);
};

struct lister;

/* Borrows both. */
struct lister *lister_new(const struct dictionary *dict, const source_maps *maps);
void lister_free(struct lister *lister);
DEFINE_AUTO(lister)

/* Fills an empty listing. */
bool lister_list(struct lister *lister, const struct function_source *source,
		 struct listing *listing, struct error *err);

#endif
