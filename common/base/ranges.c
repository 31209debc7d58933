#include "common/base/ranges.h"

#define DIGIT_BITS 8
#define DIGIT_MASK ((1U << DIGIT_BITS) - 1)

static void sort_by_digit(const struct range *from, struct range *to, size_t count, unsigned shift)
{
	size_t next[DIGIT_MASK + 2] = { 0 };
	for (size_t i = 0; i < count; i++)
		next[((from[i].start >> shift) & DIGIT_MASK) + 1]++;
	for (size_t digit = 1; digit <= DIGIT_MASK; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[next[(from[i].start >> shift) & DIGIT_MASK]++] = from[i];
}

/* A radix sort: the addresses of one file differ in only three or four bytes. */
void ranges_order(struct ranges *ranges)
{
	struct range *items = ranges->all.items;
	size_t count = ranges->all.count;
	uint64_t varying = 0;
	bool sorted = true;
	for (size_t i = 1; i < count; i++) {
		varying |= items[i].start ^ items[0].start;
		sorted &= items[i - 1].start <= items[i].start;
	}
	if (!sorted) {
		struct range *spare = xreallocarray(NULL, count, sizeof(*spare));
		for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
			if (!((varying >> shift) & DIGIT_MASK))
				continue;
			sort_by_digit(items, spare, count, shift);
			SWAP(items, spare);
		}
		free(spare);
		ranges->all.items = items;
		ranges->all.capacity = count;
	}
}

void ranges_sort(struct ranges *ranges)
{
	ranges_order(ranges);
	ranges_link(ranges);
}

void ranges_link(struct ranges *ranges)
{
	struct range *items = ranges->all.items;
	for (size_t i = 0; i < ranges->all.count; i++) {
		uint32_t outer = i;
		while (outer && items[outer - 1].end <= items[i].end)
			outer = items[outer - 1].outer;
		items[i].outer = outer;
	}
}

const struct range *ranges_covering(const struct ranges *ranges, uint64_t address,
				    const struct range *previous)
{
	const struct range *items = ranges->all.items;
	size_t after =
		previous ? (size_t)(previous - items)
			 : count_starting_by(items, ranges->all.count, sizeof(*items), address);
	while (after && items[after - 1].end <= address)
		after = items[after - 1].outer;
	return after ? &items[after - 1] : NULL;
}

const struct range *ranges_first_covering(const struct ranges *ranges, uint64_t address)
{
	const struct range *first = NULL;
	for (const struct range *range = NULL; (range = ranges_covering(ranges, address, range));) {
		if (!first || range->value < first->value)
			first = range;
	}
	return first;
}
