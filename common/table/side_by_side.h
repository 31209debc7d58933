/* Draws a block's old and new instructions beside each other, from the three columns that
 * pd-blockdiff --annotate adds:
 *
 *	~ 0x1a  cmp %esi, %ecx       ~ 0x1a  cmp %esi, %edx
 *	- 0x1e  shr $0x3, %eax       + 0x1e  xor %edx, %edx
 *	                             + 0x20  divl <divisor>(%rip)
 */
#ifndef PD_SIDE_BY_SIDE_H
#define PD_SIDE_BY_SIDE_H
#include "common/table/screen.h"

/* The first two are lists of "OFFSET TEXT". The third has a letter for each step through them. */
#define COLUMN_OLD_INSNS "old_insns"
#define COLUMN_NEW_INSNS "new_insns"
#define COLUMN_EDITS "edits"
#define INSN_SEPARATOR ';'

enum insn_edit {
	EDIT_SAME = 's', /* but for addresses */
	EDIT_REGISTERS = 'r',
	EDIT_CHANGED = 'c', /* in its other operands */
	EDIT_DELETED = 'd', /* takes only an old instruction */
	EDIT_ADDED = 'a', /* takes only a new one */
};

#define SIDE_BY_SIDE_LEGEND                                                                        \
	"Under a changed block are its old and new instructions: - deleted, + added, ! changed, ~ other registers."

/* Whether more than addresses and registers differ. `edits` may be NULL. */
bool edits_change_code(const char *edits);

/* Any of the cells may be NULL. Without edits that suit them, the lists are drawn unmarked. */
void side_by_side_draw(struct screen *screen, size_t indent, const char *old, const char *new,
		       const char *edits);

#endif
