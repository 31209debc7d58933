#include "common/sample/keys.h"

#include <fnmatch.h>

#include "common/base/text.h"

#define DEFAULT_TIME_QUANTUM 100000000

static const char *const KEY_NAMES[KEY_COUNT] = {
	[KEY_COMM] = "comm",
	[KEY_PID] = "pid",
	[KEY_TID] = "tid",
	[KEY_CPU] = "cpu",
	[KEY_STOP] = "stop",
	[KEY_EVENT] = "event",
	[KEY_TIME] = "time",
	[KEY_DSO] = "dso",
	[KEY_SYM] = "sym",
	[KEY_INLINE] = "inline",
	[KEY_SRCLINE] = "srcline",
	[KEY_SRCFILE] = "srcfile",
	[KEY_ADDR] = "addr",
	[KEY_SYMBOL_FROM] = "symbol_from",
	[KEY_SYMBOL_TO] = "symbol_to",
	[KEY_DSO_FROM] = "dso_from",
	[KEY_DSO_TO] = "dso_to",
	[KEY_SRCLINE_FROM] = "srcline_from",
	[KEY_SRCLINE_TO] = "srcline_to",
	[KEY_MISPREDICT] = "mispredict",
};

/* Spellings that perf accepts too. */
static const struct {
	const char *name;
	enum key key;
} ALIASES[] = { { "symbol", KEY_SYM },
		{ "sym_from", KEY_SYMBOL_FROM },
		{ "sym_to", KEY_SYMBOL_TO } };

/* A value is a number for pid, tid, cpu and time. Otherwise it is a string, with the twin of a
 * function in its high half. A tuple has the values of one part of a row, and 0 for other keys. */
struct tuple {
	uint64_t values[KEY_COUNT + 1];
};

struct row {
	context_id context;
	place_id place;
};

struct rows {
	struct dictionary *dict;
	struct key_list list;
	struct interner contexts, places; /* of tuples; a context ends with its event */
	struct pairmap row_index;
	VEC(struct row) all;
	VEC(place_id) place_of_frame; /* plus one */
	struct pairmap place_of_jump; /* plus one */
	bool has[KEY_COUNT];
	struct sample last; /* only its keys */
	context_id last_context;
	struct buffer text;
};

const char *key_name(enum key key)
{
	return KEY_NAMES[key];
}

bool key_list_has(const struct key_list *list, enum key key)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->keys[i] == key)
			return true;
	return false;
}

static enum key key_called(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(ALIASES); i++)
		if (!strcmp(name, ALIASES[i].name))
			return ALIASES[i].key;
	enum key key = 0;
	while (key < KEY_COUNT && strcmp(name, KEY_NAMES[key]))
		key++;
	return key;
}

bool key_list_parse(struct key_list *list, const char *text, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
		name += strspn(name, " ");
		enum key key = key_called(name);
		if (key == KEY_COUNT) {
			AUTO_BUFFER valid = { 0 };
			for (size_t i = 0; i < KEY_COUNT; i++)
				buffer_printf(&valid, "%s%s", i ? ", " : "", KEY_NAMES[i]);
			return fail(err, "unknown key '%s'; the keys are %s", name,
				    buffer_text(&valid));
		}
		if (!key_list_has(list, key))
			list->keys[list->count++] = key;
	}
	return true;
}

const char *module_name_across_runs(const struct dictionary *dict, module_id module)
{
	const char *name = dictionary_module_name(dict, module);
	const bool is_jit =
		starts_with(name, "[JIT] tid ") || !fnmatch("jitted-[0-9]*-[0-9]*.so", name, 0);
	return is_jit ? "[JIT]" : name;
}

uint64_t key_list_time_slot(const struct key_list *list, uint64_t time)
{
	uint64_t quantum = list->time_quantum ? list->time_quantum : DEFAULT_TIME_QUANTUM;
	return time == NO_TIME ? time : time - time % quantum;
}

static const char *source_file(const struct key_list *list, const struct dictionary *dict,
			       const struct location *location)
{
	const char *path = dictionary_string(dict, location->file), *slash = strrchr(path, '/');
	return slash && !list->full_source_paths ? slash + 1 : path;
}

void key_list_add_srcline(const struct key_list *list, const struct dictionary *dict,
			  const struct location *location, struct buffer *text)
{
	if (!location->file || !location->line)
		return;
	buffer_add_text(text, source_file(list, dict, location));
	buffer_add_char(text, ':');
	buffer_add_decimal(text, location->line);
}

struct rows *rows_new(struct dictionary *dict, const struct key_list *list)
{
	struct rows *rows = xcalloc(1, sizeof(*rows));
	rows->dict = dict;
	rows->list = *list;
	for (size_t i = 0; i < list->count; i++)
		rows->has[list->keys[i]] = true;
	return rows;
}

void rows_free(struct rows *rows)
{
	if (!rows)
		return;
	interner_release(&rows->contexts);
	interner_release(&rows->places);
	pairmap_release(&rows->row_index);
	vec_release(&rows->all);
	vec_release(&rows->place_of_frame);
	pairmap_release(&rows->place_of_jump);
	buffer_release(&rows->text);
	free(rows);
}

static uint64_t sample_value(struct rows *rows, enum key key, const struct sample *sample)
{
	switch (key) {
	case KEY_COMM:
		return sample->comm;
	case KEY_PID:
		return sample->pid;
	case KEY_TID:
		return sample->tid;
	case KEY_CPU:
		return sample->cpu;
	case KEY_STOP:
		return dictionary_add_string(rows->dict, stop_reason_name(sample->stop));
	case KEY_EVENT:
		return rows->dict->events.items[sample->event].name;
	case KEY_TIME:
		return key_list_time_slot(&rows->list, sample->time);
	default:
		return 0;
	}
}

static bool is_last_context(const struct rows *rows, const struct sample *sample)
{
	const struct sample *last = &rows->last;
	const bool *has = rows->has;
	return sample->event == last->event && rows->contexts.keys.count && !has[KEY_TIME] &&
	       (!has[KEY_COMM] || sample->comm == last->comm) &&
	       (!has[KEY_PID] || sample->pid == last->pid) &&
	       (!has[KEY_TID] || sample->tid == last->tid) &&
	       (!has[KEY_CPU] || sample->cpu == last->cpu) &&
	       (!has[KEY_STOP] || sample->stop == last->stop);
}

context_id rows_context(struct rows *rows, const struct sample *sample)
{
	if (is_last_context(rows, sample))
		return rows->last_context;
	struct tuple tuple;
	size_t count = rows->list.count;
	for (size_t i = 0; i < count; i++)
		tuple.values[i] = sample_value(rows, rows->list.keys[i], sample);
	tuple.values[count] = sample->event;
	rows->last = *sample;
	rows->last_context = interner_add(&rows->contexts, &tuple, (count + 1) * sizeof(uint64_t));
	return rows->last_context;
}

static uint64_t frame_value(struct rows *rows, enum key key, frame_id id, uint32_t level)
{
	struct dictionary *dict = rows->dict;
	const struct frame *frame = &dict->frames.items[id];
	if (level >= frame_name_count(frame))
		level = frame_name_count(frame) - 1;
	const struct location *location =
		frame->symbol.level_count ? &frame->symbol.levels[level] : &(struct location){ 0 };
	struct buffer *text = &rows->text;
	text->size = 0;
	switch (key) {
	case KEY_SYM:
	case KEY_INLINE:
		if (key == KEY_INLINE && level)
			return location->function;
		return (uint64_t)frame->symbol.twin << 32 | dictionary_frame_name(dict, id, 0);
	case KEY_DSO:
		buffer_add_text(text, rows->list.across_runs
					      ? module_name_across_runs(dict, frame->module)
					      : dictionary_module_name(dict, frame->module));
		break;
	case KEY_SRCLINE:
		key_list_add_srcline(&rows->list, dict, location, text);
		break;
	case KEY_SRCFILE:
		buffer_add_text(text, source_file(&rows->list, dict, location));
		break;
	case KEY_ADDR:
		if (frame->flags & FRAME_NO_OFFSET)
			break;
		buffer_printf(text, "%s+0x", dictionary_module_name(dict, frame->module));
		buffer_add_hex(text, frame->offset);
		break;
	default:
		break;
	}
	return dictionary_add_bytes(dict, text->bytes, text->size);
}

static uint64_t branch_value(struct rows *rows, enum key key, const struct jump *jump)
{
	if (key == KEY_MISPREDICT) {
		const char *answer = jump->flags & BRANCH_PREDICTED ? "N" : NULL;
		return dictionary_add_string(rows->dict,
					     jump->flags & BRANCH_MISPREDICTED ? "Y" : answer);
	}
	static const enum key OF_END[] = { KEY_SYM, KEY_DSO, KEY_SRCLINE };
	unsigned rank = key - KEY_SYMBOL_FROM;
	return frame_value(rows, OF_END[rank / 2], rank % 2 ? jump->to : jump->from,
			   INNERMOST_LEVEL);
}

place_id rows_place(struct rows *rows, frame_id frame, uint32_t level)
{
	bool innermost =
		level == INNERMOST_LEVEL ||
		!(rows->has[KEY_INLINE] || rows->has[KEY_SRCLINE] || rows->has[KEY_SRCFILE]);
	place_id *known = vec_at(&rows->place_of_frame, frame);
	if (innermost && *known)
		return *known - 1;
	struct tuple tuple;
	for (size_t i = 0; i < rows->list.count; i++)
		tuple.values[i] = frame_value(rows, rows->list.keys[i], frame, level);
	place_id place = interner_add(&rows->places, &tuple, rows->list.count * sizeof(uint64_t));
	if (innermost)
		*known = place + 1;
	return place;
}

row_id rows_at(struct rows *rows, context_id context, place_id place)
{
	uint64_t known = pairmap_get(&rows->row_index, context, place);
	if (known)
		return known - 1;
	vec_push(&rows->all, (struct row){ context, place });
	pairmap_put(&rows->row_index, context, place, rows->all.count);
	return rows->all.count - 1;
}

row_id rows_of_sample(struct rows *rows, const struct sample *sample)
{
	return rows_at(rows, rows_context(rows, sample),
		       rows_place(rows, sample->ip, INNERMOST_LEVEL));
}

row_id rows_of_jump(struct rows *rows, const struct sample *sample, jump_id jump)
{
	place_id own = rows_place(rows, sample->ip, INNERMOST_LEVEL);
	uint64_t known = pairmap_get(&rows->place_of_jump, jump, own);
	if (!known) {
		struct tuple tuple;
		size_t size = rows->list.count * sizeof(uint64_t);
		memcpy(&tuple, rows->places.keys.items[own].bytes, size);
		for (size_t i = 0; i < rows->list.count; i++)
			if (key_is_of_branch(rows->list.keys[i]))
				tuple.values[i] = branch_value(rows, rows->list.keys[i],
							       &rows->dict->jumps.items[jump]);
		known = interner_add(&rows->places, &tuple, size) + 1;
		pairmap_put(&rows->place_of_jump, jump, own, known);
	}
	return rows_at(rows, rows_context(rows, sample), known - 1);
}

size_t rows_count(const struct rows *rows)
{
	return rows->all.count;
}

static uint64_t row_value(const struct rows *rows, row_id id, size_t column)
{
	const struct row *row = &rows->all.items[id];
	bool in_place = column < rows->list.count && rows->list.keys[column] >= KEY_DSO;
	const uint64_t *values = in_place ? rows->places.keys.items[row->place].bytes
					  : rows->contexts.keys.items[row->context].bytes;
	return values[column];
}

event_id rows_event(const struct rows *rows, row_id row)
{
	return row_value(rows, row, rows->list.count);
}

static bool is_number(enum key key)
{
	return key == KEY_PID || key == KEY_TID || key == KEY_CPU || key == KEY_TIME;
}

const char *rows_text(struct rows *rows, row_id row, size_t column)
{
	enum key key = rows->list.keys[column];
	uint64_t value = row_value(rows, row, column);
	if (!is_number(key))
		return (string_id)value ? dictionary_string(rows->dict, (string_id)value) : NULL;
	if (value == (key == KEY_TIME ? NO_TIME : NO_ID))
		return NULL;
	rows->text.size = 0;
	(key == KEY_TIME ? buffer_add_time : buffer_add_decimal)(&rows->text, value);
	return buffer_text(&rows->text);
}

static int compare_strings(const struct dictionary *dict, string_id a, string_id b)
{
	return a == b ? 0 : strcmp(dictionary_string(dict, a), dictionary_string(dict, b));
}

int rows_compare(const struct rows *rows, row_id a, row_id b)
{
	const struct dictionary *dict = rows->dict;
	for (size_t column = 0; column < rows->list.count; column++) {
		uint64_t left = row_value(rows, a, column), right = row_value(rows, b, column);
		if (left == right)
			continue;
		if (is_number(rows->list.keys[column]))
			return COMPARE(left, right);
		int order = compare_strings(dict, (string_id)left, (string_id)right);
		return order ? order : compare_strings(dict, left >> 32, right >> 32);
	}
	return compare_strings(dict, dict->events.items[rows_event(rows, a)].name,
			       dict->events.items[rows_event(rows, b)].name);
}
