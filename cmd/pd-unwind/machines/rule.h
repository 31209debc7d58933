/* How to get a caller's registers from its callee's, at one address. Every source of unwind
 * information is reduced to this. Registers have their DWARF numbers. */
#ifndef PD_UNWIND_RULE_H
#define PD_UNWIND_RULE_H
#include <elfutils/libdw.h>

#include "common/base/alloc.h"

/* Enough for aarch64: x0 to x30, sp and pc. */
#define REGISTER_COUNT 33
#define REGISTER_BIT(number) ((uint64_t)1 << (number))

enum recipe_kind {
	RECIPE_LOST,
	RECIPE_SAVED, /* in memory, at the CFA + offset */
	RECIPE_CFA, /* the CFA + offset */
	RECIPE_REGISTER, /* the callee's register `base` + offset */
	RECIPE_SAVED_AT_EXPRESSION,
	RECIPE_EXPRESSION,
};

/* No padding, here or in a rule, so that rules can be compared as bytes. */
struct recipe {
	const Dwarf_Op *ops; /* owned by the table that they came from */
	int32_t offset;
	uint8_t op_count;
	uint8_t kind; /* enum recipe_kind */
	uint8_t target, base;
};

struct rule {
	struct recipe cfa; /* the caller's stack pointer, unless a recipe says otherwise */
	uint16_t return_register;
	uint16_t outermost; /* there is no caller */
	uint16_t signal; /* the caller was interrupted: its address follows no call */
	uint16_t count;
	/* A register without a recipe is unchanged if callees preserve it, and lost otherwise. */
	struct recipe recipes[REGISTER_COUNT];
};

/* What a table has for an address. */
enum row {
	ROW_NONE,
	ROW_FOUND,
	ROW_CORRUPT,
};

static inline void rule_start(struct rule *rule, unsigned cfa_register, int32_t cfa_offset,
			      unsigned return_register)
{
	rule->cfa = (struct recipe){ .kind = RECIPE_REGISTER,
				     .base = cfa_register,
				     .offset = cfa_offset };
	rule->return_register = return_register;
	rule->outermost = rule->signal = rule->count = 0;
}

/* At most once for each register. */
static inline void rule_add(struct rule *rule, unsigned target, enum recipe_kind kind,
			    int32_t offset)
{
	rule->recipes[rule->count++] =
		(struct recipe){ .target = target, .kind = kind, .offset = offset };
}

/* NULL if the register has none. */
static inline const struct recipe *rule_recipe(const struct rule *rule, unsigned target)
{
	for (size_t i = 0; i < rule->count; i++)
		if (rule->recipes[i].target == target)
			return &rule->recipes[i];
	return NULL;
}

/* The bytes in use. A stored rule has no more than these. */
static inline size_t rule_size(const struct rule *rule)
{
	return offsetof(struct rule, recipes) + rule->count * sizeof(struct recipe);
}

#endif
