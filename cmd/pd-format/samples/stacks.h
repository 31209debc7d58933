/* Numbers stacks by what they look like in a format. The format spells a label for each function;
 * equal spellings are one label, and equal runs of labels are one stack. */
#ifndef PD_FORMAT_STACKS_H
#define PD_FORMAT_STACKS_H
#include "common/sample/sample.h"

typedef uint32_t label_id;
typedef uint32_t stack_id;

enum label_kind {
	LABEL_USER,
	LABEL_INLINED,
	LABEL_KERNEL,
	LABEL_KERNEL_INLINED,
	LABEL_COMMAND,
	LABEL_BROKEN, /* stands for the frames that a walk did not reach */
	LABEL_KIND_COUNT,
};

struct label {
	enum label_kind kind;
	const char *name;
	/* Of a function. */
	const char *dso, *file; /* `file` is "" if unknown */
	uint32_t declaration_line;
};

typedef void spell_label(struct buffer *out, const struct label *label);

struct frame_labels {
	uint32_t count; /* 0: not known yet */
	uint32_t first; /* the only label, or where several start in `levels` */
};

struct stacks {
	struct interner labels; /* spellings, by label_id */
	struct interner runs; /* arrays of label_id, root first, by stack_id */
	/* Private. */
	spell_label *spell;
	struct dictionary *dict;
	struct interner functions;
	VEC(label_id) function_labels;
	VEC(struct frame_labels) frames;
	VEC(label_id) levels;
	struct stack_memo memo;
	struct buffer spelling;
	VEC(label_id) run;
};

struct stacks *stacks_new(spell_label *spell);
void stacks_free(struct stacks *stacks);
DEFINE_AUTO(stacks)

/* Says whose frames the next stacks hold. Labels and stacks keep their numbers. */
void stacks_use_dictionary(struct stacks *stacks, struct dictionary *dict);

label_id stacks_add_label(struct stacks *stacks, const struct label *label);
stack_id stacks_add(struct stacks *stacks, const struct stack *stack);

static inline const label_id *stacks_labels(const struct stacks *stacks, stack_id stack,
					    size_t *count)
{
	*count = stacks->runs.keys.items[stack].size / sizeof(label_id);
	return stacks->runs.keys.items[stack].bytes;
}

#endif
