/* Numbers stacks by what they look like in a format. The format spells a caption for each function;
 * equal spellings are one caption, and equal runs of captions are one stack. */
#ifndef PD_FORMAT_CAPTIONS_H
#define PD_FORMAT_CAPTIONS_H
#include "common/profile/stacks.h"

typedef uint32_t caption_id;

enum caption_kind {
	CAPTION_USER,
	CAPTION_INLINED,
	CAPTION_KERNEL,
	CAPTION_KERNEL_INLINED,
	CAPTION_COMMAND,
	CAPTION_BROKEN, /* stands for the frames that a walk did not reach */
	CAPTION_KIND_COUNT,
};

struct caption {
	enum caption_kind kind;
	const char *name;
	/* Of a function. */
	const char *dso, *file; /* `file` is "" if unknown */
	uint32_t declaration_line;
};

typedef void spell_caption(struct buffer *out, const struct caption *caption);

struct captions {
	struct interner spellings; /* by caption_id */
	struct stacks stacks; /* of caption_id, root first */
	bool joins_unnamed; /* as the key func does; may be set before the first stack */
	/* Private. */
	spell_caption *spell;
	struct dictionary *dict;
	struct interner functions;
	VEC(caption_id) of_function;
	struct buffer spelling;
};

/* They must not move after this. */
void captions_init(struct captions *captions, struct dictionary *dict, spell_caption *spell);
void captions_release(struct captions *captions);
caption_id captions_add(struct captions *captions, const struct caption *caption);

#endif
