#include "common/profile/rows.h"

struct row {
	context_id context;
	place_id place;
};

/* The row that a place had last, which spares most samples a search. */
struct recent_row {
	context_id context; /* plus one */
	row_id row;
};

/* The codes of a context or a place, with 0 for the other half's keys; then a context's event. */
struct codes {
	uint64_t of_key[MOST_KEYS + 1];
};

struct rows {
	struct key_subject subject;
	const struct key_list *list;
	struct interner contexts, places; /* of struct codes, cut to size */
	struct pairmap row_index;
	VEC(struct row) all;
	VEC(struct recent_row) recent_of_place;
	VEC(place_id) place_of_frame; /* plus one */
	struct pairmap place_of_jump; /* plus one */
	VEC(size_t) sample_keys;
	bool levels_matter;
	size_t event_key; /* the number of keys if there is none */
	struct codes last_codes;
	context_id last_context;
	struct buffer room;
};

struct rows *rows_new(struct dictionary *dict, const struct key_list *list)
{
	struct rows *rows = xcalloc(1, sizeof(*rows));
	rows->subject =
		(struct key_subject){ .dict = dict, .style = &list->style, .room = &rows->room };
	rows->list = list;
	rows->event_key = list->count;
	for (size_t i = 0; i < list->count; i++) {
		if (list->keys[i].type->scope == OF_SAMPLE)
			vec_push(&rows->sample_keys, i);
		rows->levels_matter |= list->keys[i].type->scope == OF_LEVEL;
		rows->event_key = strcmp(list->keys[i].name, "event") ? rows->event_key : i;
	}
	return rows;
}

void rows_free(struct rows *rows)
{
	if (!rows)
		return;
	interner_release(&rows->contexts);
	interner_release(&rows->places);
	pairmap_release(&rows->row_index);
	vec_release(&rows->all);
	vec_release(&rows->recent_of_place);
	vec_release(&rows->place_of_frame);
	pairmap_release(&rows->place_of_jump);
	vec_release(&rows->sample_keys);
	buffer_release(&rows->room);
	free(rows);
}

context_id rows_context(struct rows *rows, const struct sample *sample)
{
	const size_t count = rows->list->count;
	uint64_t *codes = rows->last_codes.of_key;
	bool changed = codes[count] != sample->event || !rows->contexts.keys.count;
	codes[count] = sample->event;
	rows->subject.sample = sample;
	vec_each(&rows->sample_keys, i) {
		const uint64_t code = key_code(&rows->list->keys[*i], &rows->subject);
		changed |= code != codes[*i];
		codes[*i] = code;
	}
	if (changed)
		rows->last_context =
			interner_add(&rows->contexts, codes, (count + 1) * sizeof(*codes));
	return rows->last_context;
}

/* Keys of branches have a value only if the subject has a jump. */
static place_id add_place(struct rows *rows, frame_id frame, uint32_t level, jump_id jump)
{
	rows->subject.frame = frame;
	rows->subject.level = level;
	rows->subject.jump = jump;
	struct codes codes;
	for (size_t i = 0; i < rows->list->count; i++) {
		const struct key *key = &rows->list->keys[i];
		const bool applies =
			key_is_of_branch(key) ? jump != 0 : key->type->scope != OF_SAMPLE;
		codes.of_key[i] = applies ? key_code(key, &rows->subject) : 0;
	}
	return interner_add(&rows->places, &codes, rows->list->count * sizeof(uint64_t));
}

place_id rows_place(struct rows *rows, frame_id frame, uint32_t level)
{
	if (level != INNERMOST_LEVEL && rows->levels_matter)
		return add_place(rows, frame, level, 0);
	place_id *known = vec_at(&rows->place_of_frame, frame);
	if (unlikely(!*known))
		*known = add_place(rows, frame, level, 0) + 1;
	return *known - 1;
}

size_t rows_place_count(const struct rows *rows)
{
	return rows->places.keys.count;
}

static row_id find_row(struct rows *rows, context_id context, place_id place)
{
	uint64_t known = pairmap_get(&rows->row_index, context, place);
	if (known)
		return known - 1;
	vec_push(&rows->all, (struct row){ context, place });
	pairmap_put(&rows->row_index, context, place, rows->all.count);
	return rows->all.count - 1;
}

row_id rows_at(struct rows *rows, context_id context, place_id place)
{
	struct recent_row *recent = vec_at(&rows->recent_of_place, place);
	if (unlikely(recent->context != context + 1))
		*recent = (struct recent_row){ context + 1, find_row(rows, context, place) };
	return recent->row;
}

row_id rows_of_jump(struct rows *rows, context_id context, const struct sample *sample,
		    jump_id jump)
{
	const place_id own = rows_place(rows, sample->ip, INNERMOST_LEVEL);
	uint64_t known = pairmap_get(&rows->place_of_jump, jump, own);
	if (!known) {
		known = add_place(rows, sample->ip, INNERMOST_LEVEL, jump) + 1;
		pairmap_put(&rows->place_of_jump, jump, own, known);
	}
	return rows_at(rows, context, known - 1);
}

static uint64_t code_at(const struct rows *rows, row_id id, size_t column)
{
	const struct row *row = &rows->all.items[id];
	const bool in_place =
		column < rows->list->count && rows->list->keys[column].type->scope != OF_SAMPLE;
	const uint64_t *codes = in_place ? rows->places.keys.items[row->place].bytes
					 : rows->contexts.keys.items[row->context].bytes;
	return codes[column];
}

place_id rows_place_of(const struct rows *rows, row_id row)
{
	return rows->all.items[row].place;
}

event_id rows_event(const struct rows *rows, row_id row)
{
	return code_at(rows, row, rows->list->count);
}

struct dictionary *rows_dictionary(const struct rows *rows)
{
	return rows->subject.dict;
}

int rows_compare(const struct rows *rows, row_id a, row_id b, size_t key_count)
{
	int order = 0;
	for (size_t i = 0; !order && i < key_count && i < rows->list->count; i++)
		order = key_compare(&rows->list->keys[i], code_at(rows, a, i), code_at(rows, b, i),
				    rows->subject.dict);
	return order;
}

static bool holds_only_numbers(const struct rows *rows, size_t column)
{
	const struct key *key = &rows->list->keys[column];
	for (row_id row = 0; key->type->kind == KEY_LABEL && row < rows->all.count; row++) {
		const struct key_value value =
			key_decode(key, code_at(rows, row, column), rows->subject.dict, NULL);
		if (value.text && !value.is_number)
			return false;
	}
	return key->type->kind != KEY_NAME && key->type->kind != KEY_ADDRESS;
}

void rows_add_columns(const struct rows *rows, struct table *table)
{
	for (size_t i = 0; i < rows->list->count; i++) {
		const struct key *key = &rows->list->keys[i];
		table_add_column(table, key->name,
				 holds_only_numbers(rows, i) ? COLUMN_NUMBER : COLUMN_TEXT,
				 key->type->kind == KEY_TIME ? "seconds" : NULL);
	}
	if (rows->event_key == rows->list->count)
		table_add_column(table, "event", COLUMN_TEXT, NULL);
}

void rows_add_cells(struct rows *rows, row_id row, event_id event, size_t key_count,
		    struct table *table)
{
	const struct dictionary *dict = rows->subject.dict;
	for (size_t i = 0; i < rows->list->count || i == rows->event_key; i++) {
		const char *text = NULL;
		if (i == rows->event_key)
			text = dictionary_event_name(dict, event);
		else if (i < key_count)
			text = key_decode(&rows->list->keys[i], code_at(rows, row, i), dict,
					  &rows->room)
				       .text;
		table_add_text(table, text);
	}
}
