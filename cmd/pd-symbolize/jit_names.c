#include "cmd/pd-symbolize/jit_names.h"

#include <inttypes.h>

#include "common/sample/sample.h"

#define NOTE_AMBIGUOUS "ambiguous"
#define SEVERAL UINT64_MAX

struct jit {
	struct jit_files *files;
	const struct jit_process *process;
	const struct naming *naming;
	bool want_lines, named_any;
	const struct jit_file *doubted[JIT_OTHER_PID + 1]; /* by enum jit_doubt */
	/* Of the jitdump whose code was listed last. */
	const struct jit_file *dump;
	uint64_t dump_size;
	struct pairmap listable; /* (start, name) -> 1 + an index in its codes, or SEVERAL */
	const struct jit_code *listed;
};

struct jit *jit_open(struct jit_files *files, const struct naming *naming, module_id module,
		     bool want_lines)
{
	struct jit *jit = xmalloc(sizeof(*jit));
	*jit = (struct jit){ files, jit_files_process(files, module), naming,
			     .want_lines = want_lines };
	return jit;
}

void jit_free(struct jit *jit)
{
	if (jit)
		pairmap_release(&jit->listable);
	free(jit);
}

bool jit_needs_time(struct jit *jit, uint64_t address)
{
	return jit_files_find(jit->files, jit->process, address, NO_TIME).needs_time;
}

static struct location location_at(const struct jit *jit, const struct code_map *map,
				   const struct jit_code *code, uint64_t address)
{
	struct dictionary *dict = jit->naming->dict;
	const char *name = code_map_string(map, code->name);
	struct location level = { .function = naming_show(jit->naming, name) };
	const struct jit_line *line = jit->want_lines ? code_map_line(map, code, address) : NULL;
	if (line) {
		level.file = dictionary_add_string(dict, code_map_string(map, line->file));
		level.line = line->line;
	}
	string_id linkage_name = dictionary_add_string(dict, name);
	level.linkage_name = linkage_name == level.function ? 0 : linkage_name;
	return level;
}

bool jit_resolve(struct jit *jit, uint64_t address, uint64_t time, struct lookup_result *out)
{
	const struct jit_function found = jit_files_find(jit->files, jit->process, address, time);
	if (!found.file)
		return false;
	jit->named_any = true;
	jit->doubted[found.doubt] = found.file;

	const struct location level = location_at(jit, &found.file->map, found.code, address);
	out->symbol = (struct symbol){ .start = found.code->start };
	out->has_lines = level.file || level.line;
	out->levels.count = 0;
	vec_push(&out->levels, level);
	return level.function;
}

static bool have_same_bytes(const struct jit_file *dump, const struct jit_code *a,
			    const struct jit_code *b)
{
	return a->end == b->end && a->bytes_at && b->bytes_at &&
	       !memcmp(dump->bytes.bytes + a->bytes_at, dump->bytes.bytes + b->bytes_at,
		       a->end - a->start);
}

static void index_listable(struct jit *jit, const struct jit_file *dump)
{
	jit->dump = dump;
	jit->dump_size = dump->size;
	pairmap_release(&jit->listable);
	const struct jit_code *codes = dump->map.codes.items;
	vec_each(&dump->map.codes, code) {
		const uint64_t known = pairmap_get(&jit->listable, code->start, code->name);
		if (!known)
			pairmap_put(&jit->listable, code->start, code->name, code - codes + 1);
		else if (known != SEVERAL && !have_same_bytes(dump, &codes[known - 1], code))
			pairmap_put(&jit->listable, code->start, code->name, SEVERAL);
	}
}

/* As `listable` has it, for the first jitdump that knows the name. */
static uint64_t find_listable(struct jit *jit, uint64_t start, const char *name)
{
	vec_each(&jit->process->sources, source) {
		const struct jit_file *dump = source->file;
		const uint32_t number = interner_find(&dump->map.strings, name, strlen(name));
		if (!dump->is_dump || number == INTERNER_ABSENT)
			continue;
		if (jit->dump != dump || jit->dump_size != dump->size)
			index_listable(jit, dump);
		const uint64_t known = pairmap_get(&jit->listable, start, number);
		if (known)
			return known;
	}
	return 0;
}

static void locate_listed(void *context, uint64_t address, locations *levels)
{
	const struct jit *jit = context;
	const struct code_map *map = &jit->dump->map;
	if (jit->want_lines && code_map_line(map, jit->listed, address))
		vec_push(levels, location_at(jit, map, jit->listed, address));
}

/* By what was there when the listed code was made. */
static struct named_address name_target(void *context, uint64_t address)
{
	const struct jit *jit = context;
	const struct code_map *map = &jit->dump->map;
	const struct jit_match match = code_map_find(map, address, jit->listed->time);
	if (!match.code || match.ambiguous)
		return (struct named_address){ 0 };
	return (struct named_address){ naming_show(jit->naming,
						   code_map_string(map, match.code->name)),
				       match.code->start, false };
}

bool jit_function(struct jit *jit, uint64_t start, const char *name, struct function_source *out,
		  struct error *err)
{
	const uint64_t known = find_listable(jit, start, name);
	if (!known)
		return fail(err,
			    "only a jitdump file holds JIT code; %s, under perf record -k mono",
			    jit->process->runtime->for_times);
	const struct jit_file *dump = jit->dump;
	if (known == SEVERAL)
		return fail(
			err,
			"%s has different code of that name at that address; record a shorter time",
			dump->path);
	const struct jit_code *code = jit->listed = &dump->map.codes.items[known - 1];
	if (!code->bytes_at || code->end == start)
		return fail(err, "%s lacks its bytes, or it was moved after they were written",
			    dump->path);
	*out = (struct function_source){
		.code = { cursor_over(dump->bytes.bytes + code->bytes_at, code->end - start), start,
			  dump->map.machine, NULL },
		.context = jit,
		.locate = locate_listed,
		.name_code = name_target,
	};
	return true;
}

bool jit_is_expected(const struct jit *jit)
{
	return jit->named_any || jit->process->sources.count || *jit->process->runtime->name;
}

/* The caller frees the result. NULL if no file is at fault. */
static char *fault_of_files(const struct jit *jit)
{
	const struct jit_process *process = jit->process;
	vec_each(&process->sources, source) {
		const struct jit_file *file = source->file;
		if (file->read_failure)
			return xasprintf("%s cannot be read: %s", file->path,
					 file_failure(file->read_failure));
		const char *cure = file->is_dump ? process->runtime->for_cut_dump : NULL;
		if (file->damage)
			return xasprintf(
				"%s %s; %s", file->path, file->damage,
				cure ?: "record again, and let the program exit by itself");
	}
	if (process->missing_dump)
		return xasprintf("%s is missing; point --search DIR at it", process->missing_dump);
	if (process->sources.count || jit->named_any)
		return NULL;
	return xasprintf(
		"the JIT map /tmp/perf-%" PRIu32
		".map is missing; %s, or if there is a map, as in a container, point --search DIR at it",
		process->pid, process->runtime->for_names);
}

void jit_explain_unnamed(const struct jit *jit, module_id module)
{
	struct dictionary *dict = jit->naming->dict;
	AUTO_FREE char *fault = fault_of_files(jit);
	if (fault)
		dictionary_add_note(dict, NOTE_NO_BINARY, module, 0, "%s", fault);
	else
		dictionary_add_note(
			dict, NOTE_STRIPPED, module, 0,
			"the runtime did not describe all the code in %s, such as its stubs or what it had dropped; %s, under perf record -k mono",
			dictionary_module_name(dict, module), jit->process->runtime->for_times);
}

void jit_tell_doubts(const struct jit *jit, module_id module)
{
	struct dictionary *dict = jit->naming->dict;
	const char *for_times = jit->process->runtime->for_times;
	const struct jit_file *file = jit->doubted[JIT_REUSED];
	if (file && file->is_dump)
		dictionary_add_note(
			dict, NOTE_AMBIGUOUS, module, 0,
			"some JIT names are ambiguous: %s reuses addresses, and its times do not fit the samples', so the last name was taken; record with perf record -k mono",
			file->path);
	else if (file)
		dictionary_add_note(
			dict, NOTE_AMBIGUOUS, module, 0,
			"some JIT names are ambiguous: %s gives a sampled address several, and the last was taken; for the times that tell them apart, %s, under perf record -k mono",
			file->path, for_times);
	if ((file = jit->doubted[JIT_AFTER_FORK]))
		dictionary_add_note(
			dict, NOTE_AMBIGUOUS, module, 0,
			"some JIT names may be wrong: a forked child took them from %s, which may mean code that came after the fork; to have the times, %s, under perf record -k mono",
			file->path, for_times);
	if ((file = jit->doubted[JIT_OTHER_PID]))
		dictionary_add_note(
			dict, NOTE_AMBIGUOUS, module, 0,
			"process %" PRIu32
			" has no JIT map, so its names were taken from %s, which has its addresses, as a container's would; to vouch for that, call it perf-%" PRIu32
			".map",
			jit->process->pid, file->path, jit->process->pid);
}
