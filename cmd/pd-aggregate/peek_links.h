/* For --peek: what each stack says about the functions that match. A stack is reduced, once, to the
 * set of its links, and samples are then only added up by that set. */
#ifndef PD_PEEK_LINKS_H
#define PD_PEEK_LINKS_H
#include "cmd/pd-aggregate/steps.h"
#include "common/base/pattern.h"

/* In the order of a function's rows. */
enum relation {
	RELATION_CALLER,
	RELATION_SELF, /* the function is in the stack */
	RELATION_CALLEE,
	RELATION_LEAF, /* the sample was taken in it */
};

struct link {
	place_id place; /* of the function that matches */
	uint32_t relation; /* enum relation */
	/* The caller or callee; for the other relations, the function itself. */
	string_id name, twin;
	uint32_t is_inlined;
};

/* Set the first three, and zero the rest. */
struct peek_links {
	const struct profile *profile;
	struct rows *rows;
	const regex_t *pattern;
	struct stacks sets; /* whose items are the numbers of links */
	/* Private. */
	struct stacks stacks; /* only drafts them, as RELATION_SELF links */
	struct stack_memo set_of_stack; /* plus one */
	struct interner all;
	VEC(uint64_t) last_stack; /* by link: the latest that had it */
	uint64_t stack_count;
	VEC(uint8_t) verdicts; /* by name */
};

void peek_links_release(struct peek_links *links);

/* The number in `sets` of the sample's links. None is there twice. */
stack_id peek_links_of(struct peek_links *links, const struct sample *sample);

static inline const struct link *peek_link(const struct peek_links *links, uint32_t number)
{
	return links->all.keys.items[number].bytes;
}

#endif
