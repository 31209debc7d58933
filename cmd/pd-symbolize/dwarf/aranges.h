/* Reads .debug_aranges, the compiler's list of which unit holds which addresses. It is optional,
 * often covers only some units, and may be damaged, so it is no more than a hint. */
#ifndef PD_DWARF_ARANGES_H
#define PD_DWARF_ARANGES_H
#include "common/base/cursor.h"
#include "common/base/ranges.h"

/* Fills and sorts `ranges`. Their values are the offsets of units' headers in .debug_info. */
void aranges_read(struct cursor section, uint64_t lowest_code, struct ranges *ranges);

#endif
