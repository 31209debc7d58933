#include "common/sample/keys.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>

#include "common/base/text.h"
#include "common/sample/perf_keys.h"

#define DEFAULT_TIME_QUANTUM 100000000

const char *module_name_across_runs(const struct dictionary *dict, module_id module)
{
	const char *name = dictionary_module_name(dict, module);
	const bool is_jit =
		starts_with(name, "[JIT] tid ") || !fnmatch("jitted-[0-9]*-[0-9]*.so", name, 0);
	return is_jit ? "[JIT]" : name;
}

uint64_t key_style_time_slot(const struct key_style *style, uint64_t time)
{
	return time == NO_TIME ? time : time - time % (style->time_quantum ?: DEFAULT_TIME_QUANTUM);
}

static const char *source_file(const struct key_style *style, const struct dictionary *dict,
			       struct location location)
{
	const char *path = dictionary_string(dict, location.file), *slash = strrchr(path, '/');
	return slash && !style->full_source_paths ? slash + 1 : path;
}

void key_style_add_srcline(const struct key_style *style, const struct dictionary *dict,
			   struct location location, struct buffer *text)
{
	if (location.file && location.line)
		buffer_printf(text, "%s:%u", source_file(style, dict, location), location.line);
}

static uint64_t name_code(const struct key_subject *of, const char *name)
{
	return dictionary_add_passing(of->dict, name, strlen(name));
}

static const struct frame *frame_of(const struct key_subject *of)
{
	return &of->dict->frames.items[of->frame];
}

static uint64_t get_comm(const struct key_subject *of)
{
	return of->sample->comm;
}

static uint64_t get_pid(const struct key_subject *of)
{
	return of->sample->pid;
}

static uint64_t get_tid(const struct key_subject *of)
{
	return of->sample->tid;
}

static uint64_t get_cpu(const struct key_subject *of)
{
	return of->sample->cpu;
}

static uint64_t get_stop(const struct key_subject *of)
{
	return name_code(of, stop_reason_name(of->sample->stop));
}

static uint64_t get_event(const struct key_subject *of)
{
	return of->dict->events.items[of->sample->event].name;
}

static uint64_t get_time(const struct key_subject *of)
{
	return key_style_time_slot(of->style, of->sample->time);
}

static uint64_t get_dso(const struct key_subject *of)
{
	const module_id module = frame_of(of)->module;
	return name_code(of, of->style->across_runs ? module_name_across_runs(of->dict, module)
						    : dictionary_module_name(of->dict, module));
}

static uint64_t get_sym(const struct key_subject *of)
{
	return (uint64_t)frame_of(of)->symbol.twin << 32 |
	       dictionary_name_of(of->dict, frame_of(of), 0);
}

static uint64_t get_func(const struct key_subject *of)
{
	return (uint64_t)frame_of(of)->symbol.twin << 32 |
	       dictionary_function_name(of->dict, frame_of(of), 0);
}

static uint64_t get_inline(const struct key_subject *of)
{
	const bool is_inlined = of->level && frame_of(of)->symbol.level_count > 1;
	return is_inlined ? frame_location(frame_of(of), of->level).function : get_sym(of);
}

static uint64_t get_srcline(const struct key_subject *of)
{
	of->room->size = 0;
	key_style_add_srcline(of->style, of->dict, frame_location(frame_of(of), of->level),
			      of->room);
	return name_code(of, buffer_text(of->room));
}

static uint64_t get_srcfile(const struct key_subject *of)
{
	return name_code(of,
			 source_file(of->style, of->dict, frame_location(frame_of(of), of->level)));
}

static uint64_t get_addr(const struct key_subject *of)
{
	const struct frame bare = { .module = frame_of(of)->module,
				    .offset = frame_of(of)->offset };
	return frame_of(of)->flags & FRAME_NO_OFFSET ? 0 : dictionary_name_of(of->dict, &bare, 0);
}

static uint64_t get_vaddr(const struct key_subject *of)
{
	const struct frame *frame = frame_of(of);
	return frame->flags & FRAME_NO_OFFSET
		       ? NO_ADDRESS
		       : dictionary_vaddr(of->dict, frame->module, frame->offset);
}

static uint64_t get_symoff(const struct key_subject *of)
{
	const struct frame *frame = frame_of(of);
	if (!frame->symbol.level_count || frame->flags & FRAME_NO_OFFSET ||
	    frame->offset < frame->symbol.start)
		return get_sym(of);
	of->room->size = 0;
	buffer_add_text(of->room, dictionary_string(of->dict, frame->symbol.levels[0].function));
	buffer_add_text(of->room, "+0x");
	buffer_add_hex(of->room, frame->offset - frame->symbol.start);
	return (uint64_t)frame->symbol.twin << 32 | name_code(of, buffer_text(of->room));
}

static uint64_t get_mispredict(const struct key_subject *of)
{
	const uint8_t flags = of->dict->jumps.items[of->jump].flags;
	return name_code(of, flags & BRANCH_MISPREDICTED ? "Y"
			     : flags & BRANCH_PREDICTED	 ? "N"
							 : "");
}

/* A new key is a function above and a row here. */
static const struct key_type KEYS[] = {
	{ "comm", OF_SAMPLE, KEY_NAME, get_comm, 0 },
	{ "pid", OF_SAMPLE, KEY_NUMBER, get_pid, 0 },
	{ "tid", OF_SAMPLE, KEY_NUMBER, get_tid, 0 },
	{ "cpu", OF_SAMPLE, KEY_NUMBER, get_cpu, 0 },
	{ "stop", OF_SAMPLE, KEY_NAME, get_stop, NEEDS_CALLERS },
	{ "event", OF_SAMPLE, KEY_NAME, get_event, 0 },
	{ "time", OF_SAMPLE, KEY_TIME, get_time, 0 },
	{ "dso", OF_FRAME, KEY_NAME, get_dso, 0 },
	{ "sym", OF_FRAME, KEY_NAME, get_sym, NEEDS_NAMES },
	{ "func", OF_FRAME, KEY_NAME, get_func, NEEDS_NAMES },
	{ "inline", OF_LEVEL, KEY_NAME, get_inline, NEEDS_LINES },
	{ "srcline", OF_LEVEL, KEY_NAME, get_srcline, NEEDS_LINES },
	{ "srcfile", OF_LEVEL, KEY_NAME, get_srcfile, NEEDS_LINES },
	{ "addr", OF_FRAME, KEY_NAME, get_addr, 0 },
	{ "vaddr", OF_FRAME, KEY_ADDRESS, get_vaddr, NEEDS_NAMES },
	{ "symoff", OF_FRAME, KEY_NAME, get_symoff, NEEDS_NAMES },
	{ "symbol_from", OF_BRANCH_SOURCE, KEY_NAME, get_sym, NEEDS_NAMES },
	{ "symbol_to", OF_BRANCH_TARGET, KEY_NAME, get_sym, NEEDS_NAMES },
	{ "dso_from", OF_BRANCH_SOURCE, KEY_NAME, get_dso, 0 },
	{ "dso_to", OF_BRANCH_TARGET, KEY_NAME, get_dso, 0 },
	{ "srcline_from", OF_BRANCH_SOURCE, KEY_NAME, get_srcline, NEEDS_LINES },
	{ "srcline_to", OF_BRANCH_TARGET, KEY_NAME, get_srcline, NEEDS_LINES },
	{ "addr_from", OF_BRANCH_SOURCE, KEY_NAME, get_addr, 0 },
	{ "addr_to", OF_BRANCH_TARGET, KEY_NAME, get_addr, 0 },
	{ "mispredict", OF_BRANCH, KEY_NAME, get_mispredict, 0 },
};

void keys_list_names(struct buffer *out, bool of_branches, const char *separator)
{
	for (size_t i = 0; i < ARRAY_SIZE(KEYS); i++)
		if ((KEYS[i].scope >= OF_BRANCH) == of_branches)
			buffer_printf(out, "%s%s", out->size ? separator : "", KEYS[i].name);
}

static bool parse_label_key(struct key *key, const char *name, struct error *err)
{
	static const struct key_type LABEL = { "@", OF_SAMPLE, KEY_LABEL, NULL, 0 };
	const char *colon = strrchr(name, ':');
	*key = (struct key){ &LABEL, .log2 = colon && !strcmp(colon, ":log2") };
	const size_t size = key->log2 ? (size_t)(colon - name) : strlen(name);
	if (size == 1 || strlen(name) >= KEY_NAME_SIZE)
		return fail(err, "'%s' is not @NAME or @NAME:log2, in under %d bytes", name,
			    KEY_NAME_SIZE);
	memcpy(key->name, name, strlen(name) + 1);
	memcpy(key->label, name + 1, size - 1);
	return true;
}

bool key_parse(struct key *key, const char *given, struct error *err)
{
	const char *name = perf_key_translate(given);
	if (*name == '@')
		return parse_label_key(key, name, err);
	for (const struct key_type *type = KEYS; type < KEYS + ARRAY_SIZE(KEYS); type++) {
		if (strcmp(name, type->name))
			continue;
		*key = (struct key){ .type = type };
		memcpy(key->name, type->name, strlen(type->name) + 1);
		return true;
	}
	if (perf_key_advice(name))
		return fail(err, "there is no key '%s'; %s", given, perf_key_advice(name));
	AUTO_BUFFER valid = { 0 };
	keys_list_names(&valid, false, ", ");
	keys_list_names(&valid, true, ", ");
	return fail(err, "unknown key '%s'; the keys are %s, and @NAME for a label", given,
		    buffer_text(&valid));
}

unsigned key_needs(const struct key *key)
{
	const bool is_named_later =
		starts_with(key->label, "data_") || ends_with(key->label, LABEL_FUNCTION_SUFFIX);
	return is_named_later ? NEEDS_NAMES : key->type->needs;
}

bool key_list_has(const struct key_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->keys[i].name, name))
			return true;
	return false;
}

bool key_list_parse(struct key_list *list, const char *text, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(text);
	for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
		struct key key;
		if (!key_parse(&key, name + strspn(name, " "), err))
			return false;
		if (list->count == MOST_KEYS)
			return fail(err, "more than %d keys", MOST_KEYS);
		if (!key_list_has(list, key.name))
			list->keys[list->count++] = key;
	}
	return true;
}

/* The lower bound of the number's bucket: 4 up to 8, -8 up to -4, or 0 alone. */
static long double power_of_two_below(long double number)
{
	int exponent;
	const long double fraction = frexpl(number, &exponent);
	return fraction == 0 ? 0
			     : ldexpl(fraction >= 0.5	 ? 0.5
				      : fraction == -0.5 ? -0.5
							 : -1,
				      exponent);
}

static struct key_value label_value(const struct key *key, const struct key_subject *of)
{
	struct label label;
	if (!sample_find_label(of->sample, key->label, &label, of->room))
		return (struct key_value){ 0 };
	if (!key->log2 || !label.is_number)
		return (struct key_value){ label.value, label.is_number };
	const long double bound = power_of_two_below(label_number(label.value));
	of->room->size = 0;
	if (bound >= 1 && bound < 0x1p64L)
		buffer_add_decimal(of->room, (uint64_t)bound);
	else
		buffer_printf(of->room, "%.20Lg", bound);
	return (struct key_value){ buffer_text(of->room), true };
}

uint64_t key_code(const struct key *key, const struct key_subject *subject)
{
	const struct key_type *type = key->type;
	if (type->kind == KEY_LABEL) {
		const struct key_value value = label_value(key, subject);
		return (uint64_t)value.is_number << 32 | name_code(subject, value.text ?: "");
	}
	if (type->scope < OF_BRANCH_SOURCE)
		return type->code(subject);
	const struct jump *jump = &subject->dict->jumps.items[subject->jump];
	struct key_subject end = *subject;
	end.frame = type->scope == OF_BRANCH_SOURCE ? jump->from : jump->to;
	end.level = INNERMOST_LEVEL;
	return type->code(&end);
}

struct key_value key_decode(const struct key *key, uint64_t code, const struct dictionary *dict,
			    struct buffer *room)
{
	const enum key_kind kind = key->type->kind;
	if (kind == KEY_NAME || kind == KEY_LABEL)
		return (struct key_value){ (string_id)code ? dictionary_string(dict, code) : NULL,
					   kind == KEY_LABEL && code >> 32 };
	if (code == (kind == KEY_TIME ? NO_TIME : kind == KEY_ADDRESS ? NO_ADDRESS : NO_ID))
		return (struct key_value){ 0 };
	room->size = 0;
	if (kind == KEY_ADDRESS)
		buffer_printf(room, "0x%" PRIx64, code);
	else
		(kind == KEY_TIME ? buffer_add_time : buffer_add_decimal)(room, code);
	return (struct key_value){ buffer_text(room), true };
}

struct key_value key_value(const struct key *key, const struct key_subject *subject)
{
	if (key->type->kind == KEY_LABEL)
		return label_value(key, subject);
	return key_decode(key, key_code(key, subject), subject->dict, subject->room);
}

int key_compare(const struct key *key, uint64_t a, uint64_t b, const struct dictionary *dict)
{
	const enum key_kind kind = key->type->kind;
	if (a == b || (kind != KEY_NAME && kind != KEY_LABEL))
		return COMPARE(a, b);
	const char *left = dictionary_string(dict, a), *right = dictionary_string(dict, b);
	if (kind == KEY_NAME)
		return strcmp(left, right)
			       ?: strcmp(dictionary_string(dict, a >> 32),
					 dictionary_string(dict, b >> 32));
	if (!a || !b || a >> 32 != b >> 32) /* numbers, then text, then no value */
		return COMPARE(b, a);
	const long double difference = a >> 32 ? label_number(left) - label_number(right) : 0;
	return COMPARE(difference, 0) ?: strcmp(left, right);
}
