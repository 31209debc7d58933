/* --pprof: profile.proto, as github.com/google/pprof defines it. A frame is a location and a module
 * a mapping. Addresses are offsets in the module, so every mapping starts at 0. */
#include <libdeflate.h>

#include "cmd/pd-format/shared/export.h"
#include "common/base/protobuf.h"
#include "common/base/text.h"
#include "common/profile/stacks.h"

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
	LABEL_NUM,
	LABEL_NUM_UNIT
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

/* What tells samples of one stack apart. */
struct group {
	uint32_t event, comm, pid, tid, labels;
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
	struct export *export;
	struct stacks stacks;
	struct stack_sums sums;
	struct interner groups, labels;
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
	stacks_release(&p->stacks);
	stack_sums_release(&p->sums);
	interner_release(&p->groups);
	interner_release(&p->labels);
	interner_release(&p->functions);
	interner_release(&p->strings);
	vec_release(&p->events);
	vec_release(&p->frame_used);
	vec_release(&p->modules);
	buffer_release(&p->profile);
	buffer_release(&p->message);
	buffer_release(&p->part);
	buffer_release(&p->text);
}

static void use_frame(void *context, frame_id frame, item_list *items)
{
	*vec_at(&((struct pprof *)context)->frame_used, frame) = true;
	vec_push(items, frame);
}

static void add_sample(struct pprof *p, const struct sample *sample)
{
	const uint32_t labels =
		sample->labels.size
			? 1 + interner_add(&p->labels, sample->labels.bytes, sample->labels.size)
			: 0;
	const struct group group = { sample->event, sample->comm, sample->pid, sample->tid,
				     labels };
	stack_sums_add(&p->sums, stacks_add(&p->stacks, &sample->stack),
		       interner_add(&p->groups, &group, sizeof(group)), sample);
	vec_at(&p->modules, p->export->dict->frames.items[sample->ip].module)->samples +=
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
	proto_add_number(out, field, string_index(p, dictionary_string(p->export->dict, string)));
}

static void add_value_type(struct pprof *p, unsigned field, const char *type, const char *unit)
{
	proto_add_number(&p->message, VALUE_TYPE_TYPE, string_index(p, type));
	proto_add_number(&p->message, VALUE_TYPE_UNIT,
			 string_index(p, unit ? unit + (*unit == '@') : "count"));
	proto_move_part(&p->profile, field, &p->message);
}

static bool add_sample_types(struct pprof *p, struct error *err)
{
	const struct export *export = p->export;
	const event_id main_event = export_main_event(export);
	for (event_id event = 0; event < export->dict->events.count; event++) {
		const struct total total = profile_total(export->profile, event);
		if (total.period > INT64_MAX || total.samples > INT64_MAX)
			return fail(err,
				    "the weight of %s is too large for pprof, which counts in "
				    "63 bits",
				    dictionary_event_name(export->dict, event));
		if (total.samples || event == main_event)
			vec_push(&p->events, event);
	}
	/* pprof compares and merges only profiles whose types are in the same order. */
	vec_sort(&p->events, compare_events_by_name, p->export->dict);
	vec_each(&p->events, event) {
		const char *name = dictionary_event_name(export->dict, *event);
		AUTO_FREE char *count_name = xasprintf("%s_samples", name);
		add_value_type(p, PROFILE_SAMPLE_TYPE, count_name, NULL);
		add_value_type(p, PROFILE_SAMPLE_TYPE, name, profile_unit(export->profile, *event));
	}

	const char *name = dictionary_event_name(export->dict, main_event);
	const struct total total = profile_total(export->profile, main_event);
	proto_add_number(&p->profile, PROFILE_DEFAULT_SAMPLE_TYPE, string_index(p, name));
	add_value_type(p, PROFILE_PERIOD_TYPE, name, profile_unit(export->profile, main_event));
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

/* pprof's numbers are whole, and it drops a 0 that has no unit. It takes a name for its unit
 * anyway. */
static void add_own_label(struct pprof *p, struct label label)
{
	const bool is_taken = !strcmp(label.name, "comm") || !strcmp(label.name, "pid") ||
			      !strcmp(label.name, "tid");
	AUTO_FREE char *renamed = is_taken ? xasprintf("@%s", label.name) : NULL;
	const char *name = renamed ?: label.name;
	const long double number =
		label.is_number && is_plain_number(label.value) ? label_number(label.value) : 0.5;
	if (number < -0x1p63L || number >= 0x1p63L || number != (int64_t)number) {
		add_label(p, name, LABEL_STR, string_index(p, label.value));
		return;
	}
	proto_add_number(&p->part, LABEL_NUM_UNIT, string_index(p, name));
	add_label(p, name, LABEL_NUM, (int64_t)number);
}

static void encode_sample(struct pprof *p, const struct stack_sum *sum)
{
	const struct group *group = p->groups.keys.items[sum->group].bytes;
	const struct stack_items frames = stacks_get(&p->stacks, sum->stack);
	for (size_t i = 0; i < frames.count; i++)
		proto_add_varint(&p->part, (uint64_t)frames.items[i] + 1);
	proto_move_part(&p->message, SAMPLE_LOCATION_ID, &p->part);

	vec_each(&p->events, event) {
		proto_add_varint(&p->part, *event == group->event ? sum->total.samples : 0);
		proto_add_varint(&p->part, *event == group->event ? sum->total.period : 0);
	}
	proto_move_part(&p->message, SAMPLE_VALUE, &p->part);

	add_label(p, "comm", LABEL_STR, string_index(p, comm_name(p->export->dict, group->comm)));
	if (group->pid != NO_ID)
		add_label(p, "pid", LABEL_NUM, group->pid);
	if (group->tid != NO_ID)
		add_label(p, "tid", LABEL_NUM, group->tid);
	const struct interned packed =
		group->labels ? p->labels.keys.items[group->labels - 1] : (struct interned){ 0 };
	struct labels labels = { packed.bytes, packed.size };
	for (struct label label; labels_next(&labels, &label);)
		add_own_label(p, label);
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
		const struct frame *frame = &p->export->dict->frames.items[id];
		struct module_use *use = vec_at(&p->modules, frame->module);
		const uint64_t limit = address_of(frame) + (address_of(frame) < UINT64_MAX);
		use->limit = limit > use->limit ? limit : use->limit;
		use->has_lines |= frame->symbol.level_count && frame->symbol.levels[0].line;
	}
}

/* pprof takes the first mapping for the program: put there the hottest that is not a library. */
static module_id main_module(const struct pprof *p)
{
	const struct dictionary *dict = p->export->dict;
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
	const struct dictionary *dict = p->export->dict;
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
	struct dictionary *dict = p->export->dict;
	const struct frame frame = dict->frames.items[id];
	proto_add_number(&p->message, LOCATION_ID, (uint64_t)id + 1);
	proto_add_number(&p->message, LOCATION_MAPPING_ID, (uint64_t)frame.module + 1);
	proto_add_number(&p->message, LOCATION_ADDRESS, address_of(&frame));

	for (uint32_t level = frame_name_count(&frame); level--;) {
		const struct location place = frame_location(&frame, level);
		const struct function function = {
			.name = dictionary_frame_name(dict, id, level),
			.linkage_name = place.linkage_name,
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

	vec_each(&p->export->profile->findings, finding)
		proto_add_number(&p->profile, PROFILE_COMMENT, string_index(p, finding->text));
	if (p->first_time < p->last_time && p->last_time - p->first_time <= INT64_MAX)
		proto_add_number(&p->profile, PROFILE_DURATION_NANOS, p->last_time - p->first_time);
	vec_each(&p->strings.keys, string) {
		buffer_add(&p->message, string->bytes, string->size);
		proto_move_part(&p->profile, PROFILE_STRING_TABLE, &p->message);
	}
}

static void add_gzipped(struct buffer *out, const struct buffer *plain)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
	if (!compressor)
		out_of_memory();
	const size_t most = libdeflate_gzip_compress_bound(compressor, plain->size);
	char *room = buffer_room(out, most);
	out->size += libdeflate_gzip_compress(compressor, plain->bytes, plain->size, room, most);
	libdeflate_free_compressor(compressor);
}

static bool write_samples(struct export *export, struct error *err)
{
	__attribute__((cleanup(pprof_release))) struct pprof p = { .export = export,
								   .stacks = { .expand = use_frame,
									       .context = &p },
								   .first_time = NO_TIME };
	struct sample sample;
	while (export_next(export, &sample, err))
		add_sample(&p, &sample);
	string_index(&p, ""); /* the format wants this first */
	if (error_is_set(err) || !add_sample_types(&p, err))
		return false;

	vec_each(&p.sums.all, sum)
		encode_sample(&p, sum);
	encode_tables(&p);
	add_gzipped(output_buffer(export->out), &p.profile);
	return true;
}

const struct format format_pprof = { "pprof", "a gzipped profile.proto, for pprof",
				     .binary_file = "profile.pb.gz",
				     .write_samples = write_samples };
