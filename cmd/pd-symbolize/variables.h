/* Gives a sample that has a data place the label data_sym: the variable that holds its address.
 * Places never enter the dictionary, since a program may touch millions of them. */
#ifndef PD_VARIABLES_H
#define PD_VARIABLES_H
#include "cmd/pd-symbolize/resolver.h"
#include "common/sample/sample.h"

struct variables;

/* Borrows the resolver. */
struct variables *variables_new(struct resolver *resolver);
void variables_free(struct variables *variables);

/* The sample's new labels last until the next call. */
void variables_name(struct variables *variables, struct sample *sample);

#endif
