/* Lines up two runs of instructions, keeping as much of them together as it can. */
#ifndef PD_BLOCKDIFF_INSN_EDITS_H
#define PD_BLOCKDIFF_INSN_EDITS_H
#include "cmd/pd-blockdiff/insn_forms.h"

struct form_list {
	const struct insn_form *forms;
	size_t count;
};

/* Appends the letters of enum insn_edit that turn `old` into `new`. */
void insn_edits_find(struct form_list old, struct form_list new, struct buffer *edits);

#endif
