/* Makes the fixed fields of a text sample win over the details that follow them.
 * A script may have renamed, removed or added names; those that are still there keep their
 * module, offset and source line. */
#ifndef PD_TEXT_EDITS_H
#define PD_TEXT_EDITS_H
#include "common/stream/text_values.h"

typedef VEC(string_id) name_list;

/* What one line says about its stack. */
struct stack_fields {
	string_id dso, sym;
	name_list names; /* root first */
	frame_list details; /* root first; may be empty */
	frame_list ip; /* empty unless the line gives it apart */
};

struct branch_values {
	uint16_t cycles;
	uint8_t flags, type;
};

/* What one line says about its branches. The lists of details may be empty. */
struct branch_fields {
	name_list names; /* from, to, from, to, ... */
	frame_list from, to;
	VEC(struct branch_values) values;
};

struct text_edits;

struct text_edits *text_edits_new(struct dictionary *dict);
void text_edits_free(struct text_edits *edits);

/* These set the sample's ip and stack, or its branches, which last until the next call. */
void text_edits_stack(struct text_edits *edits, const struct stack_fields *fields,
		      struct sample *sample);
void text_edits_branches(struct text_edits *edits, const struct branch_fields *fields,
			 struct sample *sample);

#endif
