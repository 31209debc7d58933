/* The keys of --sort and --where: the things that can be asked about a sample.
 * The table in keys.c defines them all, and any label is one too, as @NAME or @NAME:log2. */
#ifndef PD_KEYS_H
#define PD_KEYS_H
#include "common/base/error.h"
#include "common/sample/needs.h"
#include "common/sample/sample.h"

#define MOST_KEYS 64
#define KEY_NAME_SIZE 128
#define INNERMOST_LEVEL UINT32_MAX

enum key_scope {
	OF_SAMPLE,
	OF_FRAME,
	OF_LEVEL, /* of one of the functions that are inlined at a frame */
	OF_BRANCH,
	OF_BRANCH_SOURCE, /* these two look at a frame again */
	OF_BRANCH_TARGET,
};

/* A key's value is kept as a code, which is equal for equal values. */
enum key_kind {
	KEY_NAME, /* a string, or 0; a function has its twin in the high half */
	KEY_NUMBER, /* or NO_ID */
	KEY_TIME, /* or NO_TIME */
	KEY_ADDRESS, /* or NO_ADDRESS */
	KEY_LABEL, /* a string, or 0; the high half is 1 for a number */
};

struct key_style {
	uint64_t time_quantum; /* nanoseconds; 0 is the default, 100 ms */
	bool across_runs; /* dso is as module_name_across_runs() gives it */
	bool full_source_paths; /* rather than base names */
};

/* What a key is asked about. It uses the members that its scope needs. */
struct key_subject {
	struct dictionary *dict;
	const struct key_style *style;
	struct buffer *room; /* for text on its way */
	const struct sample *sample;
	frame_id frame;
	uint32_t level;
	jump_id jump;
};

struct key_type {
	const char *name;
	enum key_scope scope;
	enum key_kind kind;
	uint64_t (*code)(const struct key_subject *subject);
	unsigned needs; /* enum needs */
};

struct key {
	const struct key_type *type;
	char name[KEY_NAME_SIZE]; /* of its column */
	char label[KEY_NAME_SIZE];
	bool log2;
};

struct key_value {
	const char *text; /* NULL if there is none */
	bool is_number;
};

/* Takes perf's names too. An unknown key's error lists the valid ones. */
bool key_parse(struct key *key, const char *given, struct error *err);
/* As enum needs. */
unsigned key_needs(const struct key *key);
/* Appends the names of the keys of branches, or else those of the others. */
void keys_list_names(struct buffer *out, bool of_branches, const char *separator);

static inline bool key_is_of_branch(const struct key *key)
{
	return key->type->scope >= OF_BRANCH;
}

uint64_t key_code(const struct key *key, const struct key_subject *subject);
/* The text of these two may lie in `room`. The second adds no label's value to the dictionary. */
struct key_value key_decode(const struct key *key, uint64_t code, const struct dictionary *dict,
			    struct buffer *room);
struct key_value key_value(const struct key *key, const struct key_subject *subject);
/* Numbers go by their value, and before text. */
int key_compare(const struct key *key, uint64_t a, uint64_t b, const struct dictionary *dict);

struct key_list {
	struct key keys[MOST_KEYS];
	size_t count;
	struct key_style style;
};

/* Appends "comm,dso,sym". */
bool key_list_parse(struct key_list *list, const char *text, struct error *err);
bool key_list_has(const struct key_list *list, const char *name);

/* The names of JIT code's modules hold a pid, so they all become [JIT]. */
const char *module_name_across_runs(const struct dictionary *dict, module_id module);
/* The start of the time slot that holds `time`. */
uint64_t key_style_time_slot(const struct key_style *style, uint64_t time);
/* Appends file:line, or nothing if the location has no line. */
void key_style_add_srcline(const struct key_style *style, const struct dictionary *dict,
			   struct location location, struct buffer *text);

#endif
