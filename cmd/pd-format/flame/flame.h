/* A flame graph as boxes, before it is drawn. */
#ifndef PD_FORMAT_FLAME_H
#define PD_FORMAT_FLAME_H
#include "cmd/pd-format/samples/paths.h"
#include "common/io/output.h"

#define ROOT_LABEL UINT32_MAX

struct box {
	uint32_t label; /* an index into the paths' spellings, or ROOT_LABEL */
	uint32_t depth;
	uint64_t start; /* the weight to its left */
	struct event_total weight[SIDE_COUNT];
};

struct flame {
	struct paths *paths;
	VEC(struct box) boxes; /* the root, and each box before those that stand on it */
	enum weight weight;
	bool hanging; /* the root is at the top */
	bool compared; /* there is a SIDE_OLD */
	/* Percentages are of these, which a query does not reduce. */
	struct event_total totals[SIDE_COUNT];
	const char *title, *event;
	bool nanoseconds;
	VEC(char *) notes;
};

/* A label's spelling is its harmless name, a newline, and a digit for its kind. */
void flame_spell(struct buffer *out, const struct label *label);
enum label_kind flame_label_kind(const struct flame *flame, uint32_t label);
struct interned flame_label_name(const struct flame *flame, uint32_t label);

/* Merges the sorted paths into boxes. Where they would be too many for a browser, leaves out the
 * lightest, and returns the weight that a box then needs; otherwise 0. */
uint64_t flame_build(struct flame *flame);

/* A weight's percentage of one side's total. */
double flame_share(const struct flame *flame, struct event_total weight, enum side side);

bool flame_write_svg(const struct flame *flame, struct output *out, struct error *err);

#endif
