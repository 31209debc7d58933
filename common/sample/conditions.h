/* --where: tests of the form KEY OP VALUE, all of which a sample must pass. NULL passes all. */
#ifndef PD_CONDITIONS_H
#define PD_CONDITIONS_H
#include "common/sample/keys.h"

struct conditions;

/* Adds one, creating *conditions if need be. */
bool conditions_add(struct conditions **conditions, const char *text, struct error *err);
void conditions_free(struct conditions *conditions);

/* They remember their answers, so they serve one dictionary. A test of a branch key passes if any
 * of the sample's branches does. */
bool conditions_test(struct conditions *conditions, struct dictionary *dict,
		     const struct sample *sample);

static inline bool conditions_hold(struct conditions *conditions, struct dictionary *dict,
				   const struct sample *sample)
{
	return likely(!conditions) || conditions_test(conditions, dict, sample);
}

/* For a table: the key of each test in turn, then NULL; and a test of one cell for each. */
const struct key *conditions_key(const struct conditions *conditions, size_t number);
bool conditions_hold_for_cells(struct conditions *conditions, const char *const *cells);

/* After the last sample: tells why none passed, or that a test had nothing to look at. */
void conditions_finish(struct conditions *conditions, bool quiet);

#endif
