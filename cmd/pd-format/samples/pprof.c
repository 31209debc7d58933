/* --pprof: profile.proto, as github.com/google/pprof defines it. A frame is a location and a module
 * a mapping. Addresses are offsets in the module, so every mapping starts at 0. */
#include "cmd/pd-format/samples/export.h"
#include "cmd/pd-format/samples/gzip.h"
#include "common/base/protobuf.h"
#include "common/base/text.h"

enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING_TABLE,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_SAMPLE_TYPE,
};
enum {
	VALUE_TYPE_TYPE = 1,
	VALUE_TYPE_UNIT
};
enum {
	SAMPLE_LOCATION_ID = 1,
	SAMPLE_VALUE,
	SAMPLE_LABEL
};
enum {
	LABEL_KEY = 1,
	LABEL_STR,
	LABEL_NUM
};
enum {
	MAPPING_ID = 1,
	MAPPING_MEMORY_LIMIT = 3,
	MAPPING_FILENAME = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILENAMES,
	MAPPING_HAS_LINE_NUMBERS,
	MAPPING_HAS_INLINE_FRAMES,
};
enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING_ID,
	LOCATION_ADDRESS,
	LOCATION_LINE
};
enum {
	LINE_FUNCTION_ID = 1,
	LINE_LINE,
	LINE_COLUMN
};
enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_SYSTEM_NAME,
	FUNCTION_FILENAME,
	FUNCTION_START_LINE
};

struct origin {
	uint32_t event, comm, pid, tid;
};

/* The samples of one stack and origin. */
struct tally {
	uint32_t stack, origin;
	struct event_total weight;
};

struct function {
	string_id name, linkage_name, file;
	uint32_t line;
};

struct module_use {
	uint64_t limit, samples;
	bool has_lines;
};

struct pprof {
	struct source *source;
	struct stack_memo memo;
	struct interner stacks; /* of frame_id, leaf first */
	struct interner origins;
	VEC(struct tally) tallies;
	struct pairmap tally_index;
	VEC(event_id) events; /* those with samples; each has two values */
	VEC(bool) frame_used;
	VEC(struct module_use) modules;
	struct interner functions, strings;
	uint64_t first_time, last_time;
	/* The profile, a message in it, a message in that, and a string on its way. */
	struct buffer profile, message, part, text;
};

static void pprof_release(struct pprof *p)
{
	stack_memo_release(&p->memo);
	interner_release(&p->stacks);
	interner_release(&p->origins);
	pairmap_release(&p->tally_index);
	interner_release(&p->functions);
	interner_release(&p->strings);
	vec_release(&p->tallies);
	vec_release(&p->events);
	vec_release(&p->frame_used);
	vec_release(&p->modules);
	buffer_release(&p->profile);
	buffer_release(&p->message);
	buffer_release(&p->part);
	buffer_release(&p->text);
}

static uint32_t add_stack(struct pprof *p, const struct stack *stack)
{
	uint32_t *known = stack_memo_at(&p->memo, stack);
	if (!*known) {
		for (uint32_t i = 0; i < stack->depth; i++)
			*vec_at(&p->frame_used, stack->frames[i]) = true;
		*known = 1 + (uint64_t)interner_add(&p->stacks, stack->frames,
						    stack->depth * sizeof(frame_id));
	}
	return *known - 1;
}

static void add_sample(struct pprof *p, const struct sample *sample)
{
	const struct origin origin = { sample->event, sample->comm, sample->pid, sample->tid };
	const struct tally key = { .stack = add_stack(p, &sample->stack),
				   .origin = interner_add(&p->origins, &origin, sizeof(origin)) };
	uint64_t number = pairmap_get(&p->tally_index, key.stack, key.origin);
	if (!number) {
		vec_push(&p->tallies, key);
		number = p->tallies.count;
		pairmap_put(&p->tally_index, key.stack, key.origin, number);
	}
	struct event_total *weight = &p->tallies.items[number - 1].weight;
	weight->samples += sample->count;
	weight->period += sample->period;
	vec_at(&p->modules, p->source->dict->frames.items[sample->ip].module)->samples +=
		sample->count;
	if (sample->time != NO_TIME) {
		p->first_time = sample->time < p->first_time ? sample->time : p->first_time;
		p->last_time = sample->time > p->last_time ? sample->time : p->last_time;
	}
}

/* Strings must be UTF-8, and pprof prints them to a terminal as they are. */
static uint32_t string_index(struct pprof *p, const char *text)
{
	p->text.size = 0;
	text_make_printable(&p->text, text);
	return interner_add(&p->strings, buffer_text(&p->text), p->text.size);
}

static void add_string(struct pprof *p, struct buffer *out, unsigned field, string_id string)
{
	proto_add_number(out, field, string_index(p, dictionary_string(p->source->dict, string)));
}

static void add_value_type(struct pprof *p, unsigned field, const char *type, bool nanoseconds)
{
	proto_add_number(&p->message, VALUE_TYPE_TYPE, string_index(p, type));
	proto_add_number(&p->message, VALUE_TYPE_UNIT,
			 string_index(p, nanoseconds ? "nanoseconds" : "count"));
	proto_move_part(&p->profile, field, &p->message);
}

/* By name, since pprof compares and merges only profiles whose types are in the same order. */
static int compare_events(const void *left, const void *right, void *dict)
{
	return strcmp(dictionary_event_name(dict, *(const event_id *)left),
		      dictionary_event_name(dict, *(const event_id *)right));
}

static bool add_sample_types(struct pprof *p, struct error *err)
{
	const struct source *source = p->source;
	const event_id main_event = source_main_event(source);
	for (event_id event = 0; event < source->dict->events.count; event++) {
		const struct event_total total = health_total(source->health, event);
		if (total.period > INT64_MAX || total.samples > INT64_MAX)
			return fail(err,
				    "the weight of %s is too large for pprof, which counts in "
				    "63 bits",
				    dictionary_event_name(source->dict, event));
		if (total.samples || event == main_event)
			vec_push(&p->events, event);
	}
	vec_sort(&p->events, compare_events, p->source->dict);
	vec_each(&p->events, event) {
		const char *name = dictionary_event_name(source->dict, *event);
		AUTO_FREE char *count_name = xasprintf("%s_samples", name);
		add_value_type(p, PROFILE_SAMPLE_TYPE, count_name, false);
		add_value_type(p, PROFILE_SAMPLE_TYPE, name, source_event_is_clock(source, *event));
	}

	const char *name = dictionary_event_name(source->dict, main_event);
	const struct event_total total = health_total(source->health, main_event);
	proto_add_number(&p->profile, PROFILE_DEFAULT_SAMPLE_TYPE, string_index(p, name));
	add_value_type(p, PROFILE_PERIOD_TYPE, name, source_event_is_clock(source, main_event));
	proto_add_number(&p->profile, PROFILE_PERIOD,
			 total.samples ? total.period / total.samples : 0);
	return true;
}

static void add_label(struct pprof *p, const char *key, unsigned field, uint64_t value)
{
	proto_add_number(&p->part, LABEL_KEY, string_index(p, key));
	proto_add_number(&p->part, field, value);
	proto_move_part(&p->message, SAMPLE_LABEL, &p->part);
}

static void encode_sample(struct pprof *p, const struct tally *tally)
{
	const struct origin *origin = p->origins.keys.items[tally->origin].bytes;
	const struct interned *stack = &p->stacks.keys.items[tally->stack];
	const frame_id *frames = stack->bytes;
	for (size_t i = 0; i < stack->size / sizeof(*frames); i++)
		proto_add_varint(&p->part, (uint64_t)frames[i] + 1);
	proto_move_part(&p->message, SAMPLE_LOCATION_ID, &p->part);

	vec_each(&p->events, event) {
		proto_add_varint(&p->part, *event == origin->event ? tally->weight.samples : 0);
		proto_add_varint(&p->part, *event == origin->event ? tally->weight.period : 0);
	}
	proto_move_part(&p->message, SAMPLE_VALUE, &p->part);

	add_label(p, "comm", LABEL_STR, string_index(p, source_comm(p->source, origin->comm)));
	if (origin->pid != NO_ID)
		add_label(p, "pid", LABEL_NUM, origin->pid);
	if (origin->tid != NO_ID)
		add_label(p, "tid", LABEL_NUM, origin->tid);
	proto_move_part(&p->profile, PROFILE_SAMPLE, &p->message);
}

/* pprof wants an address inside the call, not the one after it. */
static uint64_t address_of(const struct frame *frame)
{
	return frame->offset - (frame->flags & FRAME_RETURN && frame->offset);
}

static void measure_modules(struct pprof *p)
{
	for (frame_id id = 0; id < p->frame_used.count; id++) {
		if (!p->frame_used.items[id])
			continue;
		const struct frame *frame = &p->source->dict->frames.items[id];
		struct module_use *use = vec_at(&p->modules, frame->module);
		const uint64_t limit = address_of(frame) + (address_of(frame) < UINT64_MAX);
		use->limit = limit > use->limit ? limit : use->limit;
		use->has_lines |= frame->symbol.level_count && frame->symbol.levels[0].line;
	}
}

/* pprof takes the first mapping for the program: put there the hottest that is not a library. */
static module_id main_module(const struct pprof *p)
{
	const struct dictionary *dict = p->source->dict;
	module_id best = 0;
	for (module_id id = 1; id < p->modules.count; id++)
		if (p->modules.items[id].limit && dict->modules.items[id].kind == MODULE_FILE &&
		    !strstr(dictionary_module_name(dict, id), ".so") &&
		    (!best || p->modules.items[id].samples > p->modules.items[best].samples))
			best = id;
	return best;
}

static void encode_mapping(struct pprof *p, module_id id)
{
	const struct dictionary *dict = p->source->dict;
	const struct module *module = &dict->modules.items[id];
	const struct module_use *use = &p->modules.items[id];
	struct buffer *out = &p->message;

	proto_add_number(out, MAPPING_ID, (uint64_t)id + 1);
	proto_add_number(out, MAPPING_MEMORY_LIMIT, use->limit);
	if (module->path)
		add_string(p, out, MAPPING_FILENAME, module->path);
	else
		proto_add_number(out, MAPPING_FILENAME,
				 string_index(p, dictionary_module_name(dict, id)));
	add_string(p, out, MAPPING_BUILD_ID, module->build_id);
	/* Always, or pprof would name frames itself, from whatever file is at that path now. */
	proto_add_number(out, MAPPING_HAS_FUNCTIONS, true);
	proto_add_number(out, MAPPING_HAS_FILENAMES, use->has_lines);
	proto_add_number(out, MAPPING_HAS_LINE_NUMBERS, use->has_lines);
	proto_add_number(out, MAPPING_HAS_INLINE_FRAMES, use->has_lines);
	proto_move_part(&p->profile, PROFILE_MAPPING, out);
}

static void encode_mappings(struct pprof *p)
{
	measure_modules(p);
	const module_id first = main_module(p);
	if (first)
		encode_mapping(p, first);
	for (module_id id = 0; id < p->modules.count; id++)
		if (p->modules.items[id].limit && (!first || id != first))
			encode_mapping(p, id);
}

static void encode_location(struct pprof *p, frame_id id)
{
	struct dictionary *dict = p->source->dict;
	const struct frame frame = dict->frames.items[id];
	proto_add_number(&p->message, LOCATION_ID, (uint64_t)id + 1);
	proto_add_number(&p->message, LOCATION_MAPPING_ID, (uint64_t)frame.module + 1);
	proto_add_number(&p->message, LOCATION_ADDRESS, address_of(&frame));

	for (uint32_t level = frame_name_count(&frame); level--;) {
		const struct location place = frame.symbol.level_count ? frame.symbol.levels[level]
								       : (struct location){ 0 };
		const struct function function = {
			.name = dictionary_frame_name(dict, id, level),
			.linkage_name = level ? 0 : frame.symbol.linkage_name,
			.file = place.file,
			.line = place.declaration_line,
		};
		const uint64_t number = interner_add(&p->functions, &function, sizeof(function));
		proto_add_number(&p->part, LINE_FUNCTION_ID, number + 1);
		proto_add_number(&p->part, LINE_LINE, place.line);
		proto_add_number(&p->part, LINE_COLUMN, place.column);
		proto_move_part(&p->message, LOCATION_LINE, &p->part);
	}
	proto_move_part(&p->profile, PROFILE_LOCATION, &p->message);
}

static void encode_function(struct pprof *p, uint32_t number)
{
	const struct function *function = p->functions.keys.items[number].bytes;
	proto_add_number(&p->message, FUNCTION_ID, (uint64_t)number + 1);
	add_string(p, &p->message, FUNCTION_NAME, function->name);
	/* Where the two names are equal, pprof cuts what looks like C++ parameters out of them. */
	add_string(p, &p->message, FUNCTION_SYSTEM_NAME, function->linkage_name);
	add_string(p, &p->message, FUNCTION_FILENAME, function->file);
	proto_add_number(&p->message, FUNCTION_START_LINE, function->line);
	proto_move_part(&p->profile, PROFILE_FUNCTION, &p->message);
}

static void encode_tables(struct pprof *p)
{
	encode_mappings(p);
	for (frame_id id = 0; id < p->frame_used.count; id++)
		if (p->frame_used.items[id])
			encode_location(p, id);
	for (uint32_t number = 0; number < p->functions.keys.count; number++)
		encode_function(p, number);

	const struct findings *findings = &p->source->findings;
	for (size_t i = 0; i < findings->count; i++)
		proto_add_number(&p->profile, PROFILE_COMMENT,
				 string_index(p, findings->items[i].text));
	if (p->first_time < p->last_time && p->last_time - p->first_time <= INT64_MAX)
		proto_add_number(&p->profile, PROFILE_DURATION_NANOS, p->last_time - p->first_time);
	vec_each(&p->strings.keys, string) {
		buffer_add(&p->message, string->bytes, string->size);
		proto_move_part(&p->profile, PROFILE_STRING_TABLE, &p->message);
	}
}

bool export_pprof(struct source *source, const struct options *options, struct output *out,
		  struct error *err)
{
	(void)options;
	__attribute__((cleanup(pprof_release))) struct pprof p = { .source = source,
								   .first_time = NO_TIME };
	struct sample sample;
	while (source_next(source, &sample, err))
		add_sample(&p, &sample);
	string_index(&p, ""); /* the format wants this first */
	if (error_is_set(err) || !add_sample_types(&p, err))
		return false;

	AUTO(gzip) *gzip = gzip_new(out);
	vec_each(&p.tallies, tally) {
		encode_sample(&p, tally);
		if (!gzip_drain(gzip, &p.profile, err))
			return false;
	}
	encode_tables(&p);
	return gzip_finish(gzip, &p.profile, err);
}
