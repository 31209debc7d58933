/* The DWARF of one binary: which compilation unit holds an address, wherever that unit is kept. */
#ifndef PD_DEBUG_INFO_H
#define PD_DEBUG_INFO_H
#include "cmd/pd-symbolize/dwarf/unit.h"
#include "common/binaries/finder.h"

struct debug_info;

/* Borrows both. NULL if the binary has no DWARF. */
struct debug_info *debug_info_open(struct binary *binary, const struct naming *naming);
void debug_info_free(struct debug_info *info);

struct debug_answer {
	bool complete; /* false if better files could tell more */
	uint64_t start, end; /* see unit_locate() */
};

/* As unit_locate(). */
struct debug_answer debug_info_locate(struct debug_info *info, uint64_t address, bool named,
				      locations *levels);

/* The checksum of a file that debug_info_locate() has just given for the address, or NULL. */
const uint8_t *debug_info_checksum(struct debug_info *info, uint64_t address, string_id path);

/* How far the units must be inflated before the address can be located. Answers depend on the order
 * of the questions only among addresses of one unit. */
uint64_t debug_info_turn(const struct debug_info *info, uint64_t address);
/* Whether the unit that holds the address is still being inflated. */
bool debug_info_would_wait(const struct debug_info *info, uint64_t address);

/* What has gone wrong so far, with its cure, as the text of a note; NULL if nothing has. */
const char *debug_info_problem(const struct debug_info *info);

#endif
