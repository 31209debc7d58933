/* The best common subsequence, in which a pair is worth more the more alike it is. */
#include "cmd/pd-blockdiff/insn_edits.h"

#include "common/table/side_by_side.h"

/* How far from the diagonal a partner is sought. This keeps the time linear in long blocks. */
#define REACH 128
#define ROW_SIZE (2 * REACH + 1)

struct likeness {
	enum insn_edit edit;
	uint32_t worth; /* 0 if they are no pair */
};

static struct likeness likeness_of(const struct insn_form *old, const struct insn_form *new)
{
	if (old->shape != new->shape || !insn_forms_share_address(old, new))
		return (struct likeness){ EDIT_CHANGED, old->mnemonic == new->mnemonic };
	return old->exact == new->exact ? (struct likeness){ EDIT_SAME, 4 }
					: (struct likeness){ EDIT_REGISTERS, 3 };
}

/* Cell (i, j) has the best score for the first i old instructions and the first j new ones. Each
 * row keeps only the cells near the diagonal. */
struct scores {
	struct form_list old, new;
	size_t row_size;
	uint32_t *cells;
};

static size_t first_in_row(const struct scores *scores, size_t i)
{
	const size_t diagonal = i * scores->new.count / scores->old.count;
	const size_t first = diagonal > REACH ? diagonal - REACH : 0;
	const size_t latest = scores->new.count + 1 - scores->row_size;
	return first < latest ? first : latest;
}

/* `j` is not before the row's first. What is past its end can only have been added. */
static uint32_t score_at(const struct scores *scores, size_t i, size_t j)
{
	const size_t at = j - first_in_row(scores, i);
	return scores
		->cells[i * scores->row_size + (at < scores->row_size ? at : scores->row_size - 1)];
}

static struct likeness likeness_at(const struct scores *scores, size_t i, size_t j)
{
	return likeness_of(&scores->old.forms[i - 1], &scores->new.forms[j - 1]);
}

static uint32_t greater(uint32_t a, uint32_t b)
{
	return a > b ? a : b;
}

static void fill_row(struct scores *scores, size_t i)
{
	const size_t first = first_in_row(scores, i);
	uint32_t *row = scores->cells + i * scores->row_size;
	row[0] = score_at(scores, i - 1, first);
	for (size_t at = 1, j = first + 1; at < scores->row_size; at++, j++)
		row[at] = greater(greater(row[at - 1], score_at(scores, i - 1, j)),
				  score_at(scores, i - 1, j - 1) + likeness_at(scores, i, j).worth);
}

static enum insn_edit last_edit(const struct scores *scores, size_t i, size_t j)
{
	if (!i ||
	    (j > first_in_row(scores, i) && score_at(scores, i, j) == score_at(scores, i, j - 1)))
		return EDIT_ADDED;
	if (score_at(scores, i, j) == score_at(scores, i - 1, j))
		return EDIT_DELETED;
	return likeness_at(scores, i, j).edit;
}

static void add_edits(struct buffer *edits, enum insn_edit edit, size_t count)
{
	while (count--)
		buffer_add_char(edits, (char)edit);
}

static void align(struct form_list old, struct form_list new, struct buffer *edits)
{
	if (!old.count || !new.count) {
		add_edits(edits, EDIT_DELETED, old.count);
		add_edits(edits, EDIT_ADDED, new.count);
		return;
	}
	const size_t row_size = new.count < ROW_SIZE ? new.count + 1 : ROW_SIZE;
	AUTO_FREE uint32_t *cells = xcalloc(old.count + 1, row_size * sizeof(*cells));
	struct scores scores = { old, new, row_size, cells };
	for (size_t i = 1; i <= old.count; i++)
		fill_row(&scores, i);

	const size_t start = edits->size;
	for (size_t i = old.count, j = new.count; i || j;) {
		const enum insn_edit edit = last_edit(&scores, i, j);
		add_edits(edits, edit, 1);
		i -= edit != EDIT_ADDED;
		j -= edit != EDIT_DELETED;
	}
	array_reverse(edits->bytes + start, edits->size - start);
}

static bool is_same(const struct insn_form *old, const struct insn_form *new)
{
	return likeness_of(old, new).edit == EDIT_SAME;
}

void insn_edits_find(struct form_list old, struct form_list new, struct buffer *edits)
{
	const size_t shorter = old.count < new.count ? old.count : new.count;
	size_t head = 0, tail = 0;
	while (head < shorter && is_same(&old.forms[head], &new.forms[head]))
		head++;
	while (head + tail < shorter &&
	       is_same(&old.forms[old.count - 1 - tail], &new.forms[new.count - 1 - tail]))
		tail++;
	add_edits(edits, EDIT_SAME, head);
	align((struct form_list){ old.forms + head, old.count - head - tail },
	      (struct form_list){ new.forms + head, new.count - head - tail }, edits);
	add_edits(edits, EDIT_SAME, tail);
}
