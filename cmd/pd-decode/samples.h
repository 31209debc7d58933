/* Makes samples of sample records, given the state of the machine at their time. */
#ifndef PD_DECODE_SAMPLES_H
#define PD_DECODE_SAMPLES_H
#include "cmd/pd-decode/file/names.h"
#include "cmd/pd-decode/registers.h"
#include "cmd/pd-decode/stacks.h"
#include "cmd/pd-decode/state/tasks.h"

struct event_state {
	event_id id; /* 0 until it is needed */
	struct depths deepest;
	enum arch machine;
	bool machine_known;
};

struct samples {
	struct modules modules;
	struct kernel kernel;
	struct tasks *tasks;
	/* Private. */
	const struct recording *recording;
	struct frames frames;
	struct stacks stacks;
	struct event_names names;
	VEC(struct event_state) events;
	uint64_t registers[REGISTERS_MOST];
	bool arm_maps;
};

/* It must not move afterwards. */
void samples_init(struct samples *samples, struct dictionary *dict, struct recording *recording);
void samples_release(struct samples *samples);

void samples_map(struct samples *samples, const struct map_record *map);

/* Fills in all but the event and the period. The sample lasts until the next call, and no longer
 * than its record. `deferred` is the user call chain that it waited for, or NULL. */
void samples_make(struct samples *samples, uint32_t event, const struct sample_fields *fields,
		  const struct deferred_record *deferred, struct sample *sample);
/* The dictionary's number for an event of the recording. */
event_id samples_event(struct samples *samples, uint32_t event);

#endif
