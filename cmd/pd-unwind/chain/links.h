/* What its binary says about one frame of a chain of frame pointers, worked out once for each. */
#ifndef PD_UNWIND_LINKS_H
#define PD_UNWIND_LINKS_H
#include "cmd/pd-unwind/chain/functions.h"

/* What the frame pointer is, at one address. */
enum pointer {
	POINTER_UNSEEN,
	POINTER_OWN, /* so the next frame is true */
	POINTER_INHERITED, /* from a caller, so the next frame is further up, if it is anything */
	POINTER_NOT_SET, /* likewise, but in a prologue or an epilogue, which no build can help */
	POINTER_LEFT_BEHIND, /* on a stack that a runtime has switched from */
	POINTER_REUSED, /* as an ordinary register */
	POINTER_UNKNOWN, /* so only the next address itself can tell */
	POINTER_UNNEEDED, /* this is the outermost function */
	POINTER_NOT_CODE,
};

/* What is known about one frame, whichever stack it is in. */
struct link {
	uint8_t pointer; /* enum pointer */
	bool in_kernel : 1, has_binary : 1, is_jit : 1;
	bool can_be_returned_to : 1;
	bool is_described : 1; /* by a row of .eh_frame, or by Go's table */
	uint8_t role; /* enum role; only for frameless code, and for Go */
	/* Offsets in the module, or 0: of its function, if frameless, and of what it has called. */
	uint32_t entry, callee;
};

enum role {
	ROLE_ORDINARY,
	ROLE_STARTER, /* of a program or a thread */
	ROLE_NEVER_RETURNS, /* as those do not */
	ROLE_LEAF_OF_FRAMELESS_PROGRAM,
	ROLE_SWITCH, /* to another stack, which the chain leads back from */
	ROLE_INJECTED, /* by a signal, so the next frame follows no call */
};

/* A frame in a binary that was found. */
struct code_place {
	const struct machine *machine;
	struct image *image;
	struct functions *functions;
	const char *module_name;
	uint64_t address; /* as the ELF file has it */
	bool is_leaf;
};

struct links {
	struct dictionary *dict;
	struct images *images;
	bool met_unchecked_jit; /* of a runtime that may not keep frame pointers */
	struct pairmap hidden_callers; /* for hidden_caller.c; it holds frames */
	/* Private. */
	uint32_t frame_epoch;
	VEC(struct link) by_frame;
	VEC(struct functions *) functions;
	struct pairmap functions_of; /* image -> 1 + an index in `functions` */
};

/* Borrows both. */
struct links *links_new(struct dictionary *dict, struct images *images);
void links_free(struct links *links);

/* Call between samples, to follow the dictionary. */
static inline void links_tidy(struct links *links)
{
	if (likely(links->frame_epoch == links->dict->frame_epoch))
		return;
	links->by_frame.count = 0;
	pairmap_release(&links->hidden_callers);
	links->frame_epoch = links->dict->frame_epoch;
}

/* Sets the first three members of the place. */
bool links_find_binary(struct links *links, module_id module, struct code_place *place);
struct link links_study(struct links *links, const struct frame *frame);

static inline struct link link_of(struct links *links, frame_id frame)
{
	struct link *link = vec_at(&links->by_frame, frame);
	if (unlikely(link->pointer == POINTER_UNSEEN))
		*link = links_study(links, &links->dict->frames.items[frame]);
	return *link;
}

/* By a module's name. */
bool is_c_library(const char *name);

#endif
