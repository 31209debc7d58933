/* The processes that one was forked from since its last exec, nearest first. Their JIT files name
 * the code that it inherited. A JIT module holds this as text, which pd-stream(5) specifies. */
#ifndef PD_LINEAGE_H
#define PD_LINEAGE_H
#include "common/sample/dictionary.h"

#define MOST_ANCESTORS 8

struct ancestor {
	uint32_t pid;
	string_id jitdump; /* its path, if it had one */
	uint64_t forked; /* the time, or 0 if that is not known */
};

struct lineage {
	struct ancestor ancestors[MOST_ANCESTORS];
	uint32_t count;
};

/* That of a child of `parent`, whose own it was. */
struct lineage lineage_extend(const struct lineage *lineage, struct ancestor parent);

/* `is_sure` says that the memory held code before the fork. No ancestors give no text. */
string_id lineage_encode(const struct lineage *lineage, bool is_sure, struct dictionary *dict);
/* Stops at whatever is malformed. */
struct lineage lineage_decode(string_id text, bool *is_sure, struct dictionary *dict);

#endif
