/* The copy of tracefs that a recording carries: the name and the format of each tracepoint,
 * and the kernel's constant strings that their fields may point to. A zeroed struct tracepoints has
 * none. */
#ifndef PD_DECODE_TRACEPOINTS_H
#define PD_DECODE_TRACEPOINTS_H
#include "cmd/pd-decode/file/events.h"
#include "common/base/buffer.h"

struct tracepoints {
	/* Private. */
	VEC(char *) formats;
	struct pairmap by_id; /* to 1 + an index in those */
	struct buffer strings; /* each ends in a zero byte */
	struct pairmap by_address; /* to 1 + a place in those */
	uint64_t lowest_address; /* of those */
};

/* Goes as far as the data makes sense. Names the events that the recording does not name otherwise.
 */
void tracepoints_read(struct tracepoints *tracepoints, struct events *events, struct cursor in);
/* The text for trace_format_parse(), or NULL. An event's id is the config of its attribute. */
const char *tracepoints_format(const struct tracepoints *tracepoints, uint64_t id);
/* NULL if no string is known to lie at that address of the kernel. */
const char *tracepoints_string(const struct tracepoints *tracepoints, uint64_t address);
void tracepoints_release(struct tracepoints *tracepoints);

#endif
