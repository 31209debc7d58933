#include "cmd/pd-symbolize/dwarf/aranges.h"

#define VERSION 2
#define HEADER_SIZE 12

/* libdw's own reader visits every unit, which is the work that this list is there to save. */
void aranges_read(struct cursor section, uint64_t lowest_code, struct ranges *ranges)
{
	/* 64-bit DWARF reads as a size that overruns, and is left out. */
	while (section.left) {
		struct cursor set = cursor_part(&section, cursor_u32(&section));
		const uint16_t version = cursor_u16(&set);
		const uint32_t unit = cursor_u32(&set);
		const uint8_t address_size = cursor_u8(&set), segment_size = cursor_u8(&set);
		if (version != VERSION || segment_size || (address_size != 4 && address_size != 8))
			continue;
		cursor_take(&set, -(size_t)HEADER_SIZE % (2 * (size_t)address_size));
		while (set.left) {
			const uint64_t start = cursor_word(&set, address_size == 8);
			const uint64_t size = cursor_word(&set, address_size == 8);
			if (start >= lowest_code)
				ranges_add(ranges, start, range_end(start, size), unit);
		}
	}
	ranges_sort(ranges);
}
