#include "cmd/pd-symbolize/dwarf/package_index.h"

/* A version is 16 bits and padding, but the one before DWARF 5 is 32. */
#define GNU_VERSION 2

static struct cursor item_at(struct cursor table, uint64_t number, size_t item_size)
{
	cursor_take_array(&table, number, item_size);
	return table;
}

static uint32_t word_at(struct cursor table, uint64_t number)
{
	struct cursor item = item_at(table, number, sizeof(uint32_t));
	return cursor_u32(&item);
}

/* Counted from 1; 0 if there is none. */
static uint32_t find_row(struct cursor ids, struct cursor rows, uint32_t slots, uint64_t unit_id)
{
	uint32_t slot = unit_id;
	for (uint32_t tried = 0; tried < slots; tried++, slot += (unit_id >> 32) | 1) {
		struct cursor id = item_at(ids, slot & (slots - 1), sizeof(uint64_t));
		const uint32_t row = word_at(rows, slot & (slots - 1));
		if (!row || cursor_u64(&id) == unit_id)
			return row;
	}
	return 0;
}

static enum slice slice_of(uint32_t kind, bool is_gnu)
{
	switch (kind) {
	case 1:
		return SLICE_INFO;
	case 3:
		return SLICE_ABBREV;
	case 6:
		return SLICE_STRING_OFFSETS;
	case 8:
		return is_gnu ? SLICE_COUNT : SLICE_RANGE_LISTS;
	default:
		return SLICE_COUNT;
	}
}

bool package_index_find(struct cursor index, uint64_t unit_id,
			struct slice_range ranges[SLICE_COUNT])
{
	const bool is_gnu = cursor_u32(&index) == GNU_VERSION;
	const uint32_t columns = cursor_u32(&index), units = cursor_u32(&index);
	const uint32_t slots = cursor_u32(&index);
	const struct cursor ids = cursor_part(&index, (uint64_t)slots * sizeof(uint64_t));
	const struct cursor rows = cursor_part(&index, (uint64_t)slots * sizeof(uint32_t));
	const struct cursor kinds = cursor_part(&index, (uint64_t)columns * sizeof(uint32_t));
	const struct cursor offsets = index;
	const struct cursor sizes = item_at(index, (uint64_t)units * columns, sizeof(uint32_t));
	const uint32_t row = sizes.overran ? 0 : find_row(ids, rows, slots, unit_id);
	if (!row || row > units)
		return false;

	memset(ranges, 0, SLICE_COUNT * sizeof(*ranges));
	for (uint32_t column = 0; column < columns; column++) {
		const enum slice slice = slice_of(word_at(kinds, column), is_gnu);
		const uint64_t cell = (uint64_t)(row - 1) * columns + column;
		if (slice != SLICE_COUNT)
			ranges[slice] = (struct slice_range){ word_at(offsets, cell),
							      word_at(sizes, cell) };
	}
	return true;
}
