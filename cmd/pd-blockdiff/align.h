/* Aligns the branches of two builds of a function. Either side may lack some, because the code
 * changed or because no sample caught them. */
#ifndef PD_BLOCKDIFF_ALIGN_H
#define PD_BLOCKDIFF_ALIGN_H
#include "common/base/alloc.h"

/* Levels of inlining past this are told apart by name, but not by line. */
#define ALIGN_LEVELS 8

struct branch_site {
	/* Only sites with the same signature pair. The loose one is for those left over. */
	uint64_t signature, loose_signature;
	uint32_t offset;
	uint32_t discriminator;
	uint32_t lines[ALIGN_LEVELS]; /* counted from each level's declaration, modulo 2^32 */
	/* The result. */
	struct branch_site *partner;
	bool doubtful;
};

struct site_list {
	struct branch_site *sites; /* by rising offset */
	size_t count;
};

void align_sites(struct site_list old, struct site_list new);

/* Stands for how far each level's line has moved; 0 if none has. */
uint64_t line_shift(const uint32_t old[ALIGN_LEVELS], const uint32_t new[ALIGN_LEVELS]);

#endif
