/* The events of a recording: their attributes, and which of them each record belongs to.
 * A zeroed struct events is empty. */
#ifndef PD_DECODE_EVENTS_H
#define PD_DECODE_EVENTS_H
#include "cmd/pd-decode/file/record.h"
#include "common/base/error.h"
#include "common/base/hash.h"

#define EVENTS_MOST 65535
#define EVENT_IDS_MOST ((size_t)1 << 22)
#define NO_EVENT UINT32_MAX
#define ATTR_SIZE_LEAST 64

/* The parts of a perf_event_attr that reading needs. */
struct attr {
	uint32_t type, size;
	uint64_t config;
	uint64_t period; /* or, with `frequency`, samples a second */
	uint64_t sample_type, read_format, branch_filter;
	uint64_t user_registers, interrupt_registers; /* masks */
	uint64_t breakpoint_address;
	uint32_t breakpoint_type;
	uint32_t stack_size;
	uint16_t max_stack;
	uint8_t precise;
	bool inherit, frequency, sample_id_all, monotonic_clock, switch_records;
	bool exclude_user, exclude_kernel, exclude_hypervisor, exclude_host;
};

struct recorded_event {
	struct attr attr;
	char *name; /* as the recording gives it, or NULL */
	uint32_t id_count;
	/* Where a field is, in words from the start of a sample's body, or from the end of another
	 * record, counting from 1. 0 if there is none. */
	uint8_t sample_time_at, sample_id_at, sample_cpu_at;
	uint8_t trailer_tid_at, trailer_time_at, trailer_id_at, trailer_cpu_at;
};

struct events {
	VEC(struct recorded_event) list;
	uint16_t stack_size_most; /* the largest stack copy that any of them asks for */
	bool branch_counters; /* some event has them, so the others of its group may too */
	/* Private. */
	struct pairmap by_id, by_config;
};

/* Reads an attribute of any size, and leaves the cursor after it. */
bool attr_parse(struct cursor *in, struct attr *out);
bool attr_is_clock(const struct attr *attr);

static inline bool attr_has_callers(const struct attr *attr)
{
	return attr->sample_type & (FIELD_CALLCHAIN | FIELD_STACK_USER) ||
	       attr->branch_filter & FILTER_CALL_STACK;
}

/* These fail only at the limits above. */
bool events_add(struct events *events, const struct attr *attr, struct error *err);
bool events_add_id(struct events *events, uint32_t event, uint64_t id, struct error *err);
void events_release(struct events *events);

/* Does nothing for NO_EVENT or an empty name. Stops at a zero byte, if there is one. */
void events_set_name(struct events *events, uint32_t event, const char *name, size_t size);
/* Names the events of this type and configuration, unless they have a name. */
void events_suggest_name(struct events *events, uint32_t type, uint64_t config, const char *name,
			 size_t size);

static inline uint32_t events_find_id(const struct events *events, uint64_t id)
{
	return pairmap_get(&events->by_id, id, 0) - 1;
}

/* Whether a sample says which event it belongs to. Otherwise all count as the first. */
bool events_are_distinct(const struct events *events);

/* Where a kernel record belongs. */
struct record_place {
	uint32_t event; /* NO_EVENT for a sample with an id that no event has */
	uint64_t time; /* 0 if it is to act at once */
};

struct record_place events_place(const struct events *events, const struct record *record);

struct thread_ids {
	uint32_t pid, tid;
};

/* The thread of a record that is not a sample, and the processor of any. UINT32_MAX if unknown. */
struct thread_ids events_trailer_ids(const struct events *events, uint32_t event,
				     const struct record *record);
uint32_t events_record_cpu(const struct events *events, uint32_t event,
			   const struct record *record);

#endif
