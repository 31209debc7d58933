/* Makes samples of sample records, given the state of the machine at their time. */
#ifndef PD_DECODE_SAMPLE_BUILDER_H
#define PD_DECODE_SAMPLE_BUILDER_H
#include "cmd/pd-decode/file/names.h"
#include "cmd/pd-decode/samples/field_labels.h"
#include "cmd/pd-decode/samples/memory_labels.h"
#include "cmd/pd-decode/samples/registers.h"
#include "cmd/pd-decode/samples/stack_builder.h"
#include "cmd/pd-decode/state/tasks.h"

struct event_state {
	event_id id; /* 0 until it is needed */
	struct depths deepest;
	enum arch machine;
	bool machine_known;
	bool fields_known;
	uint32_t has; /* what the event's samples have, for sample->has */
	uint64_t labelled_fields; /* from memory_labels_fields() */
};

struct sample_builder {
	struct modules modules;
	struct kernel_maps kernel;
	struct tasks *tasks;
	/* Private. */
	const struct recording *recording;
	struct frames frames;
	struct stack_builder stack_builder;
	struct event_names names;
	struct field_labels field_labels;
	struct memory_labels memory_labels;
	struct buffer labels;
	VEC(struct event_state) events;
	uint64_t registers[REGISTERS_MOST];
	bool no_callers, arm_maps;
};

/* It must not move afterwards. */
void sample_builder_init(struct sample_builder *builder, struct dictionary *dict,
			 struct recording *recording, bool no_callers);
void sample_builder_release(struct sample_builder *builder);

void sample_builder_map(struct sample_builder *builder, const struct map_record *map);
/* False if the record is malformed. */
bool sample_builder_cgroup(struct sample_builder *builder, const struct record *record);

/* Fills in all but the event and the period. The sample lasts until the next call, and no longer
 * than its record. `deferred` is the user call chain that it waited for, or NULL. */
void sample_builder_fill(struct sample_builder *builder, uint32_t event,
			 const struct sample_fields *fields, const struct deferred_record *deferred,
			 struct sample *sample);
/* The dictionary's number for an event of the recording. */
event_id sample_builder_event(struct sample_builder *builder, uint32_t event);
/* The format of the event's raw bytes; NULL if it has none that can be used. */
const struct trace_format *sample_builder_format(struct sample_builder *builder, uint32_t event);

#endif
