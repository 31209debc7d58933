/* --code: notes each function that a sample or a branch is in, and lists them all at the end. */
#ifndef PD_LISTINGS_H
#define PD_LISTINGS_H
#include "cmd/pd-symbolize/resolver.h"
#include "common/sample/sample.h"

struct listings;

/* Borrows the resolver. */
struct listings *listings_new(struct resolver *resolver);
void listings_free(struct listings *listings);

/* The sample's frames may have yet to be named. */
void listings_see(struct listings *listings, const struct sample *sample);
/* Call once they all are, and before the dictionary forgets them. */
void listings_catch_up(struct listings *listings);
/* Adds the listings to the dictionary's remarks. */
void listings_finish(struct listings *listings, const source_maps *maps);

#endif
