#include "cmd/pd-format/samples/pprof_code.h"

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

struct function {
	string_id name, linkage_name, file;
	uint32_t line;
};

struct module_use {
	uint64_t samples;
	uint64_t limit; /* past the greatest offset; 0 if no frame is used */
	bool has_lines, has_vaddrs, is_go;
};

void pprof_code_release(struct pprof_code *code)
{
	vec_release(&code->frame_used);
	vec_release(&code->modules);
	interner_release(&code->functions);
}

static bool has_suffix(const char *text, const char *suffix)
{
	const size_t size = strlen(text);
	return size > strlen(suffix) && !strcmp(text + size - strlen(suffix), suffix);
}

/* pprof wants an address inside the call, not the one after it. */
static uint64_t offset_of(const struct frame *frame)
{
	return frame->offset - (frame->flags & FRAME_RETURN && frame->offset);
}

static uint64_t vaddr_of(const struct dictionary *dict, const struct frame *frame)
{
	return frame->flags & FRAME_NO_OFFSET
		       ? NO_ADDRESS
		       : dictionary_vaddr(dict, frame->module, offset_of(frame));
}

void pprof_code_use_frame(struct pprof_code *code, frame_id id)
{
	const struct frame *frame = &code->dict->frames.items[id];
	const struct location place = frame_location(frame, 0);
	struct module_use *use = vec_at(&code->modules, frame->module);
	const uint64_t limit = offset_of(frame) + (offset_of(frame) < UINT64_MAX);
	use->limit = limit > use->limit ? limit : use->limit;
	use->has_lines |= place.line != 0;
	use->is_go |= has_suffix(dictionary_string(code->dict, place.file), ".go");
	*vec_at(&code->frame_used, id) = true;
}

void pprof_code_count_sample(struct pprof_code *code, const struct sample *sample)
{
	vec_at(&code->modules, code->dict->frames.items[sample->ip].module)->samples +=
		sample->count;
}

bool pprof_code_is_go(const struct pprof_code *code, frame_id frame)
{
	return code->modules.items[code->dict->frames.items[frame].module].is_go;
}

static void add_string(const struct pprof_code *code, struct pprof_encoder *out, unsigned field,
		       string_id string)
{
	proto_add_number(&out->message, field,
			 pprof_string(out, dictionary_string(code->dict, string)));
}

/* pprof takes the first mapping for the program: put there the hottest that is not a library. */
static module_id main_module(const struct pprof_code *code)
{
	const struct module_use *uses = code->modules.items;
	module_id best = 0;
	for (module_id id = 1; id < code->modules.count; id++)
		if (uses[id].limit && code->dict->modules.items[id].kind == MODULE_FILE &&
		    !strstr(dictionary_module_name(code->dict, id), ".so") &&
		    (!best || uses[id].samples > uses[best].samples))
			best = id;
	return best;
}

/* A mapping of the whole address space tells pprof that the addresses are the binary's own. With
 * any other, Go's pprof and the stand-alone one subtract different bases. */
static void encode_mapping(const struct pprof_code *code, struct pprof_encoder *out, module_id id)
{
	const struct module *module = &code->dict->modules.items[id];
	const struct module_use *use = &code->modules.items[id];
	struct buffer *mapping = &out->message;

	proto_add_number(mapping, MAPPING_ID, (uint64_t)id + 1);
	proto_add_number(mapping, MAPPING_MEMORY_LIMIT, use->has_vaddrs ? UINT64_MAX : use->limit);
	if (module->path)
		add_string(code, out, MAPPING_FILENAME, module->path);
	else
		proto_add_number(mapping, MAPPING_FILENAME,
				 pprof_string(out, dictionary_module_name(code->dict, id)));
	add_string(code, out, MAPPING_BUILD_ID, module->build_id);
	/* Always, or pprof would name frames itself, from whatever file is at that path now. */
	proto_add_number(mapping, MAPPING_HAS_FUNCTIONS, true);
	proto_add_number(mapping, MAPPING_HAS_FILENAMES, use->has_lines);
	proto_add_number(mapping, MAPPING_HAS_LINE_NUMBERS, use->has_lines);
	proto_add_number(mapping, MAPPING_HAS_INLINE_FRAMES, use->has_lines);
	proto_move_part(&out->profile, PROFILE_MAPPING, mapping);
}

static void encode_mappings(const struct pprof_code *code, struct pprof_encoder *out)
{
	const module_id first = main_module(code);
	if (first)
		encode_mapping(code, out, first);
	for (module_id id = 0; id < code->modules.count; id++)
		if (code->modules.items[id].limit && (!first || id != first))
			encode_mapping(code, out, id);
}

/* An offset among virtual addresses would be misread, so it becomes 0, which is none. */
static uint64_t address_of(const struct pprof_code *code, const struct frame *frame)
{
	if (!code->modules.items[frame->module].has_vaddrs)
		return offset_of(frame);
	const uint64_t vaddr = vaddr_of(code->dict, frame);
	return vaddr == NO_ADDRESS ? 0 : vaddr;
}

static void encode_location(struct pprof_code *code, struct pprof_encoder *out, frame_id id)
{
	const struct frame frame = code->dict->frames.items[id];
	proto_add_number(&out->message, LOCATION_ID, pprof_location_id(id));
	proto_add_number(&out->message, LOCATION_MAPPING_ID, (uint64_t)frame.module + 1);
	proto_add_number(&out->message, LOCATION_ADDRESS, address_of(code, &frame));

	for (uint32_t level = frame_name_count(&frame); level--;) {
		const struct location place = frame_location(&frame, level);
		const struct function function = {
			.name = dictionary_frame_name(code->dict, id, level),
			.linkage_name = place.linkage_name,
			.file = place.file,
			.line = place.declaration_line,
		};
		const uint64_t number = interner_add(&code->functions, &function, sizeof(function));
		proto_add_number(&out->part, LINE_FUNCTION_ID, number + 1);
		proto_add_number(&out->part, LINE_LINE, place.line);
		proto_add_number(&out->part, LINE_COLUMN, place.column);
		proto_move_part(&out->message, LOCATION_LINE, &out->part);
	}
	proto_move_part(&out->profile, PROFILE_LOCATION, &out->message);
}

/* Go's linker adds a suffix to the symbols of assembly, which its compiler does not know. */
static void use_go_name(struct dictionary *dict, struct function *function)
{
	static const char suffix[] = ".abi0";
	const char *name = dictionary_string(dict, function->name);
	if (!has_suffix(name, suffix))
		return;
	function->linkage_name = function->linkage_name ?: function->name;
	function->name = dictionary_add_bytes(dict, name, strlen(name) - strlen(suffix));
}

static void encode_function(const struct pprof_code *code, struct pprof_encoder *out,
			    uint32_t number)
{
	struct function function =
		*(const struct function *)code->functions.keys.items[number].bytes;
	use_go_name(code->dict, &function);
	proto_add_number(&out->message, FUNCTION_ID, (uint64_t)number + 1);
	add_string(code, out, FUNCTION_NAME, function.name);
	/* Where the two names are equal, pprof cuts what looks like C++ parameters out of them. */
	add_string(code, out, FUNCTION_SYSTEM_NAME, function.linkage_name);
	add_string(code, out, FUNCTION_FILENAME, function.file);
	proto_add_number(&out->message, FUNCTION_START_LINE, function.line);
	proto_move_part(&out->profile, PROFILE_FUNCTION, &out->message);
}

void pprof_code_encode(struct pprof_code *code, struct pprof_encoder *out)
{
	for (frame_id id = 0; id < code->frame_used.count; id++) {
		const struct frame *frame = &code->dict->frames.items[id];
		if (code->frame_used.items[id] && vaddr_of(code->dict, frame) != NO_ADDRESS)
			code->modules.items[frame->module].has_vaddrs = true;
	}
	encode_mappings(code, out);
	for (frame_id id = 0; id < code->frame_used.count; id++)
		if (code->frame_used.items[id])
			encode_location(code, out, id);
	for (uint32_t number = 0; number < code->functions.keys.count; number++)
		encode_function(code, out, number);
}
