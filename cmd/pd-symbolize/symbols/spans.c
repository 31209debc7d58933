#include "cmd/pd-symbolize/symbols/spans.h"

#define DIGIT_BITS 8
#define DIGIT_MASK ((1U << DIGIT_BITS) - 1)

static void sort_by_digit(const struct span *from, struct span *to, size_t count, unsigned shift)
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
void spans_sort(struct spans *spans)
{
	struct span *items = spans->all.items;
	size_t count = spans->all.count;
	uint64_t varying = 0;
	bool sorted = true;
	for (size_t i = 1; i < count; i++) {
		varying |= items[i].start ^ items[0].start;
		sorted &= items[i - 1].start <= items[i].start;
	}
	if (!sorted) {
		struct span *spare = xreallocarray(NULL, count, sizeof(*spare));
		for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
			if (!((varying >> shift) & DIGIT_MASK))
				continue;
			sort_by_digit(items, spare, count, shift);
			SWAP(items, spare);
		}
		free(spare);
		spans->all.items = items;
		spans->all.capacity = count;
	}
	spans_link(spans);
}

void spans_link(struct spans *spans)
{
	struct span *items = spans->all.items;
	for (size_t i = 0; i < spans->all.count; i++) {
		uint32_t outer = i;
		while (outer && items[outer - 1].end <= items[i].end)
			outer = items[outer - 1].outer;
		items[i].outer = outer;
	}
}

static size_t count_starting_by(const struct spans *spans, uint64_t address)
{
	size_t low = 0, high = spans->all.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (spans->all.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct span *spans_covering(const struct spans *spans, uint64_t address,
				  const struct span *previous)
{
	const struct span *items = spans->all.items;
	size_t after = previous ? (size_t)(previous - items) : count_starting_by(spans, address);
	while (after && items[after - 1].end <= address)
		after = items[after - 1].outer;
	return after ? &items[after - 1] : NULL;
}

const struct span *spans_first_covering(const struct spans *spans, uint64_t address)
{
	const struct span *first = NULL;
	for (const struct span *span = NULL; (span = spans_covering(spans, address, span));) {
		if (!first || span->value < first->value)
			first = span;
	}
	return first;
}
