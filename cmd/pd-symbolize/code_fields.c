#include "cmd/pd-symbolize/code_fields.h"

#include "common/base/text.h"

#define CACHE_SLOTS 4096

struct code_name {
	uint64_t offset, start;
	module_id module;
	string_id function;
};

struct code_fields {
	struct resolver *resolver;
	const struct dictionary *dict;
	struct buffer labels, name;
	struct code_name cache[CACHE_SLOTS];
};

struct code_fields *code_fields_new(struct resolver *resolver)
{
	struct code_fields *fields = xcalloc(1, sizeof(*fields));
	fields->resolver = resolver;
	fields->dict = resolver_naming(resolver)->dict;
	return fields;
}

void code_fields_free(struct code_fields *fields)
{
	if (!fields)
		return;
	buffer_release(&fields->labels);
	buffer_release(&fields->name);
	free(fields);
}

/* Among the kernel's frames, which come first. Its module is 0 if there is none. */
static struct frame frame_at(const struct dictionary *dict, const struct stack *stack,
			     uint64_t address)
{
	for (uint32_t i = 0; i < stack->depth; i++) {
		const module_id id = dict->frames.items[stack->frames[i]].module;
		const struct module *module = &dict->modules.items[id];
		if (module->kind == MODULE_FILE)
			break;
		if ((module->kind == MODULE_KERNEL || module->kind == MODULE_KERNEL_MODULE) &&
		    address - module->base < module->size)
			return (struct frame){ .module = id, .offset = address - module->base };
	}
	return (struct frame){ 0 };
}

static struct code_name look_up(struct code_fields *fields, struct frame frame)
{
	struct code_name *name =
		&fields->cache[hash_pair(frame.offset, frame.module) % CACHE_SLOTS];
	if (name->module == frame.module && name->offset == frame.offset)
		return *name;
	*name = (struct code_name){ .offset = frame.offset, .module = frame.module };
	if (resolver_name(fields->resolver, &frame, NO_TIME)) {
		name->function = frame.symbol.levels[0].function;
		name->start = frame.symbol.start;
	}
	return *name;
}

static void add_label(struct code_fields *fields, struct labels others, const char *field,
		      struct code_name code)
{
	fields->name.size = 0;
	buffer_add_text(&fields->name, field);
	buffer_add_text(&fields->name, LABEL_FUNCTION_SUFFIX);
	struct label taken;
	if (labels_find(others, buffer_text(&fields->name), &taken))
		return;
	struct buffer *packed = &fields->labels;
	if (!packed->size)
		buffer_add(packed, others.bytes, others.size);
	labels_begin(packed, buffer_text(&fields->name), false);
	buffer_add_text(packed, dictionary_string(fields->dict, code.function));
	buffer_add_text(packed, "+0x");
	buffer_add_hex(packed, code.offset - code.start);
	labels_end(packed);
}

void code_fields_name(struct code_fields *fields, struct sample *sample)
{
	fields->labels.size = 0;
	struct labels rest = sample->labels;
	for (struct label label; labels_next(&rest, &label);) {
		uint64_t address;
		if (!label.is_number || label.value[1] != 'x' || !parse_hex(label.value, &address))
			continue;
		const struct frame frame = frame_at(fields->dict, &sample->stack, address);
		if (!frame.module)
			continue;
		const struct code_name code = look_up(fields, frame);
		if (code.function)
			add_label(fields, sample->labels, label.name, code);
	}
	if (fields->labels.size)
		sample->labels = labels_in(&fields->labels);
}
