/* The --sort keys, which turn a sample into the row that it belongs to. */
#ifndef PD_KEYS_H
#define PD_KEYS_H
#include "common/base/error.h"
#include "common/sample/sample.h"

enum key {
	KEY_COMM,
	KEY_PID,
	KEY_TID,
	KEY_CPU,
	KEY_STOP,
	KEY_EVENT,
	KEY_TIME,
	/* Of a frame. */
	KEY_DSO,
	KEY_SYM,
	KEY_INLINE,
	KEY_SRCLINE,
	KEY_SRCFILE,
	KEY_ADDR,
	/* Of a branch. */
	KEY_SYMBOL_FROM,
	KEY_SYMBOL_TO,
	KEY_DSO_FROM,
	KEY_DSO_TO,
	KEY_SRCLINE_FROM,
	KEY_SRCLINE_TO,
	KEY_MISPREDICT,
	KEY_COUNT,
};

struct key_list {
	enum key keys[KEY_COUNT];
	size_t count;
	uint64_t time_quantum; /* nanoseconds; 0 is the default, 100 ms */
	bool across_runs; /* dso is as module_name_across_runs() gives it */
	bool full_source_paths; /* rather than base names */
};

/* Appends "comm,dso,sym". An unknown key's error lists the valid ones. */
bool key_list_parse(struct key_list *list, const char *text, struct error *err);
bool key_list_has(const struct key_list *list, enum key key);
const char *key_name(enum key key);

/* The names of JIT code's modules hold a pid, so they all become [JIT]. */
const char *module_name_across_runs(const struct dictionary *dict, module_id module);

/* The start of the time slot that holds `time`. */
uint64_t key_list_time_slot(const struct key_list *list, uint64_t time);
/* Appends file:line, or nothing if the location has no line. */
void key_list_add_srcline(const struct key_list *list, const struct dictionary *dict,
			  const struct location *location, struct buffer *text);

static inline bool key_is_of_frame(enum key key)
{
	return key >= KEY_DSO && key <= KEY_ADDR;
}

static inline bool key_is_of_branch(enum key key)
{
	return key >= KEY_SYMBOL_FROM;
}

/* Numbers rows densely from 0. A row is an event and a value for each key. Values are names, not
 * addresses, so samples of different builds meet in one row. */
struct rows;
typedef uint32_t row_id;

struct rows *rows_new(struct dictionary *dict, const struct key_list *list);
void rows_free(struct rows *rows);
DEFINE_AUTO(rows)

/* The row of the sample's own address. */
row_id rows_of_sample(struct rows *rows, const struct sample *sample);
row_id rows_of_jump(struct rows *rows, const struct sample *sample, jump_id jump);

/* A row is a context, from the event and the keys of the sample as a whole, and a place, from the
 * keys of a frame. Callers get rows by pairing their places with the sample's context. */
typedef uint32_t context_id;
typedef uint32_t place_id;

context_id rows_context(struct rows *rows, const struct sample *sample);
/* Levels matter to inline, srcline and srcfile. */
#define INNERMOST_LEVEL UINT32_MAX
place_id rows_place(struct rows *rows, frame_id frame, uint32_t level);
row_id rows_at(struct rows *rows, context_id context, place_id place);

size_t rows_count(const struct rows *rows);
event_id rows_event(const struct rows *rows, row_id row);
/* The value of the list's `column`th key, until the next call; NULL if it has none. */
const char *rows_text(struct rows *rows, row_id row, size_t column);
/* Orders rows by their keys, whatever order the samples came in. */
int rows_compare(const struct rows *rows, row_id a, row_id b);

#endif
