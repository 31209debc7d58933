/* --weight: what a report takes for each sample's period. */
#ifndef PD_WEIGHT_H
#define PD_WEIGHT_H
#include "common/sample/keys.h"

enum weight_kind {
	WEIGHT_PERIOD,
	WEIGHT_SAMPLES,
	WEIGHT_LABEL,
};

struct weight {
	enum weight_kind kind;
	struct key label;
};

bool weight_parse(struct weight *weight, const char *text, struct error *err);
/* "samples" or "@NAME"; NULL if periods stay as they are. */
const char *weight_unit(const struct weight *weight);

/* How many samples had a label that is no good as a period. Zeroed, there were none. */
struct weight_faults {
	uint64_t missing, unusable, rounded;
	struct buffer room; /* private */
};

/* Replaces the sample's period, unless the weight is WEIGHT_PERIOD. */
void weight_apply(const struct weight *weight, struct sample *sample, struct weight_faults *faults);
void weight_add_notes(const struct weight *weight, const struct weight_faults *faults,
		      struct remarks *remarks, struct dictionary *dict);

#endif
