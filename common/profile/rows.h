/* Numbers the rows of a report, densely from 0. A row is an event and a value for each key. Values
 * are names, not addresses, so samples of different builds meet in one row.
 *
 * A row has two halves. Its context is the event and the keys of the sample as a whole, and its
 * place is the keys of a frame or branch. A caller's row pairs its place with the sample's context.
 */
#ifndef PD_ROWS_H
#define PD_ROWS_H
#include "common/sample/keys.h"
#include "common/table/table.h"

struct rows;
typedef uint32_t row_id;
typedef uint32_t context_id;
typedef uint32_t place_id;

/* Borrows both. */
struct rows *rows_new(struct dictionary *dict, const struct key_list *list);
void rows_free(struct rows *rows);
DEFINE_AUTO(rows)

context_id rows_context(struct rows *rows, const struct sample *sample);
place_id rows_place(struct rows *rows, frame_id frame, uint32_t level);
/* Places are numbered densely too. */
size_t rows_place_count(const struct rows *rows);
row_id rows_at(struct rows *rows, context_id context, place_id place);
/* The row of one of the sample's branches. */
row_id rows_of_jump(struct rows *rows, context_id context, const struct sample *sample,
		    jump_id jump);

place_id rows_place_of(const struct rows *rows, row_id row);
event_id rows_event(const struct rows *rows, row_id row);
struct dictionary *rows_dictionary(const struct rows *rows);
/* Orders rows by their first `key_count` keys, whatever order the samples came in. */
int rows_compare(const struct rows *rows, row_id a, row_id b, size_t key_count);

/* After the last sample: adds a column for each key, and one for the event unless that is a key. */
void rows_add_columns(const struct rows *rows, struct table *table);
/* Adds the cells of those columns, with values for the first `key_count` keys. */
void rows_add_cells(struct rows *rows, row_id row, event_id event, size_t key_count,
		    struct table *table);

#endif
