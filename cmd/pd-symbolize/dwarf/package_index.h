/* .debug_cu_index, which tells the slices of a package's sections that make up each unit. */
#ifndef PD_PACKAGE_INDEX_H
#define PD_PACKAGE_INDEX_H
#include "common/base/cursor.h"

/* Those that hold functions and inlined calls. */
enum slice {
	SLICE_INFO,
	SLICE_ABBREV,
	SLICE_STRING_OFFSETS,
	SLICE_RANGE_LISTS,
	SLICE_COUNT,
};

struct slice_range {
	uint32_t offset, size;
};

/* False if the index has no such unit. A slice that the unit lacks is empty. */
bool package_index_find(struct cursor index, uint64_t unit_id,
			struct slice_range ranges[SLICE_COUNT]);

#endif
