/* A growing list of numbers, each in as few bytes as the largest of them needs.
 * A zeroed list is empty. */
#ifndef PD_PACKED_LIST_H
#define PD_PACKED_LIST_H
#include <endian.h>

#include "common/base/vec.h"

struct packed_list {
	uint32_t count; /* may be lowered, to drop the last numbers */
	/* Private. */
	uint32_t width, mask;
	VEC(char) bytes; /* with room after them, so that a whole word can be read anywhere */
};

void packed_list_release(struct packed_list *list);

/* Appends numbers, of which none is above `largest`. */
void packed_list_add(struct packed_list *list, const uint32_t *numbers, size_t count,
		     uint32_t largest, bool backwards);
/* How many of the `most` numbers from `a` on equal those from `b` on, before one differs. */
uint32_t packed_list_agreement(const struct packed_list *list, uint32_t a, uint32_t b,
			       uint32_t most);

static inline const char *packed_list_address(const struct packed_list *list, uint32_t at)
{
	return list->bytes.items + (size_t)at * list->width;
}

static inline bool packed_list_equal(const struct packed_list *list, uint32_t a, uint32_t b,
				     size_t count)
{
	return !memcmp(packed_list_address(list, a), packed_list_address(list, b),
		       count * list->width);
}

static inline uint32_t packed_list_get(const struct packed_list *list, uint32_t at)
{
	uint32_t word;
	memcpy(&word, packed_list_address(list, at), sizeof(word));
	return le32toh(word) & list->mask;
}

#endif
