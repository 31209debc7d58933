/* A program's counts by place in the source, as both LLVM and GCC take them. A body is a function,
 * or one inlined copy of it. It has a count for each of its lines, and the bodies inlined in it.
 * Lines are counted from their function's declaration, so a profile outlasts edits elsewhere. */
#ifndef PD_FORMAT_SOURCE_TREE_H
#define PD_FORMAT_SOURCE_TREE_H
#include "cmd/pd-format/compilers/program.h"

/* No body lies deeper, so writers may recurse. */
#define DEEPEST_INLINING 1000

struct tree_position {
	uint16_t line, discriminator;
};

struct tree_call {
	uint32_t callee; /* a name */
	uint64_t count;
};

struct tree_line {
	struct tree_position position;
	uint64_t count; /* of its instruction that ran most */
	VEC(struct tree_call) calls; /* most frequent first */
};

struct tree_body {
	uint32_t name;
	struct tree_position position; /* of the call, in the body that it was inlined in */
	uint64_t entries; /* 0 if it was inlined */
	uint64_t bytes_run; /* each instruction's count times its size, inlined ones included */
	VEC(struct tree_line) lines; /* by position */
	VEC(struct tree_body *) inlined; /* by position, then name */
};

struct source_tree {
	struct tree_body top; /* its `inlined` are the functions, by bytes run and then name */
	struct interner names; /* the first is empty */
	/* Private. */
	VEC(struct tree_body *) bodies;
};

/* Where the compilers differ. */
struct tree_dialect {
	/* Appends a name as the profile has it, which is never empty. Those spelled alike merge. */
	void (*spell)(struct buffer *out, const char *name);
	/* What to write for a discriminator of DWARF's, and how many turns of a loop one pass of
	 * such an instruction stands for. */
	uint16_t (*discriminator)(uint32_t dwarf, uint32_t *turns);
	bool lists_direct_calls;
	const char *debug_flags; /* to build with, as a cure */
};

/* Reads all the samples. */
struct source_tree *source_tree_read(struct export *export, const struct tree_dialect *dialect,
				     struct error *err);
void source_tree_free(struct source_tree *tree);
DEFINE_AUTO(source_tree)

static inline const char *source_tree_name(const struct source_tree *tree, uint32_t name)
{
	return tree->names.keys.items[name].bytes;
}

#endif
