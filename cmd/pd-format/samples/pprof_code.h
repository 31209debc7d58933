/* The part of a profile.proto that describes code. A module is a mapping, and a frame a location,
 * with a line for each function that is inlined there. */
#ifndef PD_FORMAT_PPROF_CODE_H
#define PD_FORMAT_PPROF_CODE_H
#include "cmd/pd-format/samples/pprof_encoder.h"
#include "common/sample/sample.h"

/* Set `dict`, and zero the rest. */
struct pprof_code {
	struct dictionary *dict;
	/* Private. */
	VEC(bool) frame_used;
	VEC(struct module_use) modules;
	struct interner functions;
};

void pprof_code_release(struct pprof_code *code);

static inline uint64_t pprof_location_id(frame_id frame)
{
	return (uint64_t)frame + 1;
}

/* Gives the frame a location. */
void pprof_code_use_frame(struct pprof_code *code, frame_id id);
/* Counts towards the choice of the main program. */
void pprof_code_count_sample(struct pprof_code *code, const struct sample *sample);
/* After the last sample: whether a used frame is in a binary that has Go source. */
bool pprof_code_is_go(const struct pprof_code *code, frame_id frame);

void pprof_code_encode(struct pprof_code *code, struct pprof_encoder *out);

#endif
