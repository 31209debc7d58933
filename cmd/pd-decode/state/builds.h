/* Decides which mapped file a listed build-id belongs to. The recorder lists ids by path, and
 * reads them when it stops; if a path held several files meanwhile, the id is only the last one's.
 */
#ifndef PD_DECODE_BUILDS_H
#define PD_DECODE_BUILDS_H
#include "cmd/pd-decode/file/recording.h"

struct path_history {
	struct file_identity last;
	bool seen, replaced;
};

/* Set `recording`, and zero the rest. */
struct builds {
	const struct recording *recording;
	/* Private. */
	VEC(struct path_history) history; /* by the number of the path */
	bool surveyed;
};

struct build_verdict {
	const char *build_id; /* borrowed; NULL if there is none for this file */
	bool doubtful; /* files at this path may have been taken for one another */
};

struct build_verdict builds_identify(struct builds *builds, const char *path,
				     const struct file_identity *file);
/* Reads the recording through once if the list shows that this is needed. Call it first. */
void builds_survey(struct builds *builds);
void builds_release(struct builds *builds);

#endif
