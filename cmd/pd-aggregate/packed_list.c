#include "cmd/pd-aggregate/packed_list.h"

void packed_list_release(struct packed_list *list)
{
	vec_release(&list->bytes);
	*list = (struct packed_list){ 0 };
}

static void make_room(struct packed_list *list, size_t count)
{
	vec_reserve(&list->bytes, count * list->width + sizeof(uint32_t));
}

/* In place, so from the last number down. */
static void widen(struct packed_list *list)
{
	struct packed_list narrow = *list;
	list->width++;
	list->mask = list->mask << 8 | 0xff;
	make_room(list, list->count);
	narrow.bytes = list->bytes;
	for (uint32_t at = list->count; at--;) {
		const uint32_t word = htole32(packed_list_get(&narrow, at));
		memcpy(list->bytes.items + (size_t)at * list->width, &word, list->width);
	}
}

void packed_list_add(struct packed_list *list, const uint32_t *numbers, size_t count,
		     uint32_t largest, bool backwards)
{
	while (unlikely(largest > list->mask || !list->width))
		widen(list);
	if (unlikely(count > UINT32_MAX - list->count))
		out_of_memory();
	make_room(list, list->count + count);
	const size_t width = list->width;
	char *to = list->bytes.items + list->count * width;
	const ptrdiff_t direction = backwards ? -1 : 1;
	ptrdiff_t from = backwards ? (ptrdiff_t)count - 1 : 0;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++, from += direction, to += width) {
		const uint32_t word = htole32(numbers[from]);
		memcpy(to, &word, sizeof(word));
	}
	list->count += count;
}

uint32_t packed_list_agreement(const struct packed_list *list, uint32_t a, uint32_t b,
			       uint32_t most)
{
	uint32_t count = 0;
	while (count < most && packed_list_get(list, a + count) == packed_list_get(list, b + count))
		count++;
	return count;
}
