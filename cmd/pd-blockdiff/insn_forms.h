/* An instruction's text, reduced so that two builds can be compared. Any edit moves code and data,
 * and so changes the addresses in instructions that do just what they did before. */
#ifndef PD_BLOCKDIFF_INSN_FORMS_H
#define PD_BLOCKDIFF_INSN_FORMS_H
#include "common/sample/listing.h"

/* Each says less than the one before. Equal numbers from one `insn_forms` mean equal text. */
struct insn_form {
	uint32_t exact; /* without addresses */
	uint32_t shape; /* with only the kind and width of each register */
	uint32_t mnemonic;
	uint64_t absolute; /* a number that may be an address, and is not in `exact`; or 0 */
};

/* A listing, with what must be known of the whole to tell an address from a constant. */
struct function_text {
	struct listing *listing;
	bool is_position_dependent;
	bool *adds_to_page; /* for each instruction: its number is the low part of an address */
};

/* Takes over the listing, whose function is at `start` in its module. */
struct function_text function_text_of(struct listing *listing, uint64_t start);
void function_text_release(struct function_text *function);

/* Zeroed, it is empty. */
struct insn_forms {
	struct interner texts;
	struct buffer operation, exact, shape;
};

void insn_forms_release(struct insn_forms *forms);
struct insn_form insn_forms_add(struct insn_forms *forms, const struct function_text *function,
				size_t index);

/* Whether their `absolute` numbers are equal, or as near as a move of data would leave them. */
bool insn_forms_share_address(const struct insn_form *old, const struct insn_form *new);

/* Appends the text, with names in place of the addresses that have one: "call <puts@plt>". */
void insn_add_short_text(struct buffer *out, const struct insn *insn);

#endif
