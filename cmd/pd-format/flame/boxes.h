/* A flame graph as boxes, before it is drawn. */
#ifndef PD_FORMAT_BOXES_H
#define PD_FORMAT_BOXES_H
#include "cmd/pd-format/shared/paths.h"
#include "common/io/output.h"

#define ROOT_CAPTION UINT32_MAX

struct box {
	uint32_t caption; /* an index into the paths' spellings, or ROOT_CAPTION */
	uint32_t depth;
	uint64_t start; /* the weight to its left */
	struct total weight[SIDE_COUNT];
};

struct flame {
	struct paths *paths;
	VEC(struct box) boxes; /* the root, and each box before those that stand on it */
	bool by_samples;
	bool hanging; /* the root is at the top */
	bool compared; /* there is a SIDE_OLD */
	bool shows_waits; /* there is a WAITING_PART instead */
	/* Percentages are of these, which filters do not reduce. */
	struct total totals[SIDE_COUNT];
	const char *title, *event;
	const char *unit; /* as a page has it */
	struct buffer origins[SIDE_COUNT];
	VEC(char *) notes;
};

struct frame_kind {
	const char *class, *remark; /* for style.css, and for after the name */
	const char *legend; /* or NULL */
};

extern const struct frame_kind FRAME_KINDS[CAPTION_KIND_COUNT];

/* A caption's spelling is its printable name, a newline, and a digit for its kind. */
void flame_spell(struct buffer *out, const struct caption *caption);
enum caption_kind flame_caption_kind(const struct flame *flame, uint32_t caption);
struct interned flame_caption_name(const struct flame *flame, uint32_t caption);
/* A digit that varies the colour by name. */
unsigned flame_caption_shade(const struct flame *flame, uint32_t caption);

/* Merges the sorted paths into boxes, and leaves out those with less than that part of the weight.
 */
void flame_build(struct flame *flame, double least_part);

/* A weight's percentage of one side's total. */
double flame_share(const struct flame *flame, struct total weight, enum side side);

/* Builds the boxes that are wide enough to see, and draws them. */
bool flame_write_svg(struct flame *flame, struct output *out, struct error *err);

#endif
