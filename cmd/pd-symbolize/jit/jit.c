#include "cmd/pd-symbolize/jit/jit.h"

#include <errno.h>
#include <inttypes.h>

#include "cmd/pd-symbolize/jit/code_map.h"
#include "common/base/clock.h"
#include "common/io/files.h"
#include "common/sample/sample.h"

/* While a recording is still being made, its process adds to the files. They are read again when
 * an address is not found, for at most about one part in this many of the time. */
#define REREADING_SHARE 10

#define SEVERAL UINT64_MAX

enum format {
	JITDUMP,
	PERF_MAP,
	FORMAT_COUNT
};

struct jit_file {
	char *path; /* NULL if it was not found */
	size_t size;
	struct code_map map;
	bool keeps_bytes;
	struct buffer bytes;
	struct pairmap listable; /* (start, name) -> 1 + an index in the map's codes, or SEVERAL */
	const char *damage;
	int read_failure; /* an errno value */
	bool ambiguous;
};

struct jit {
	const struct naming *naming;
	bool want_lines;
	uint32_t pid;
	char *recorded_dump; /* or NULL */
	struct jit_file files[FORMAT_COUNT];
	uint64_t next_reading;
	const struct jit_code *listed;
};

static bool read_if_changed(struct jit_file *file, enum format format)
{
	struct stat status;
	AUTO_BUFFER bytes = { 0 };
	if (!file->path || stat(file->path, &status) != 0 || (size_t)status.st_size == file->size)
		return false;
	file->read_failure = read_regular_file(file->path, &bytes) ? 0 : errno;
	if (file->read_failure)
		return false;
	code_map_release(&file->map);
	file->size = bytes.size;
	file->damage = format == JITDUMP ? jitdump_parse(&file->map, bytes.bytes, bytes.size)
					 : perf_map_parse(&file->map, bytes.bytes, bytes.size);
	pairmap_release(&file->listable);
	if (file->keeps_bytes)
		SWAP(file->bytes, bytes);
	return true;
}

static bool read_files(struct jit *jit)
{
	uint64_t started = clock_nanoseconds();
	if (started < jit->next_reading)
		return false;
	bool changed = false;
	for (enum format format = 0; format < FORMAT_COUNT; format++)
		changed |= read_if_changed(&jit->files[format], format);
	if (changed)
		jit->next_reading = started + (clock_nanoseconds() - started) * REREADING_SHARE;
	return changed;
}

/* What a live process is called inside its container, which is what it names its files after. */
static uint32_t innermost_pid(uint32_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%" PRIu32 "/status", pid);
	AUTO_BUFFER status = { 0 };
	char *line =
		read_regular_file(path, &status) ? strstr(buffer_text(&status), "\nNSpid:") : NULL;
	if (!line)
		return pid;
	*strchrnul(line + 1, '\n') = '\0';
	const char *last = strrchr(line, '\t');
	return last ? strtoul(last, NULL, 10) : pid;
}

/* Takes the path. */
static char *if_regular(char *path)
{
	if (is_regular_file(path))
		return path;
	free(path);
	return NULL;
}

static char *locate(struct finder *finder, uint32_t pid, const char *path, const char *inner_path)
{
	char *found = finder_locate(finder, path);
	if (!found)
		found = if_regular(xasprintf("/proc/%" PRIu32 "/root%s", pid, inner_path));
	return found ? found : if_regular(xstrdup(path));
}

static bool is_dump_path(const char *path)
{
	const char *name = path_base_name(path);
	const char *dot = strrchr(name, '.');
	return strncmp(name, "jit-", 4) == 0 && dot && strcmp(dot, ".dump") == 0;
}

struct jit *jit_open(struct finder *finder, const struct naming *naming, module_id module,
		     bool want_lines, bool want_code)
{
	const struct module *recorded = &naming->dict->modules.items[module];
	const char *path = dictionary_string(naming->dict, recorded->path);
	struct jit *jit = xcalloc(1, sizeof(*jit));
	*jit = (struct jit){ .naming = naming, .want_lines = want_lines, .pid = recorded->pid };
	jit->files[JITDUMP].keeps_bytes = want_code;

	if (is_dump_path(path)) {
		jit->recorded_dump = xstrdup(path);
		jit->files[JITDUMP].path = locate(finder, jit->pid, path, path);
	} else {
		AUTO_FREE char *name = xasprintf("jit-%" PRIu32 ".dump", jit->pid);
		jit->files[JITDUMP].path = finder_locate(finder, name);
	}
	AUTO_FREE char *outer = xasprintf("/tmp/perf-%" PRIu32 ".map", jit->pid);
	AUTO_FREE char *inner = xasprintf("/tmp/perf-%" PRIu32 ".map", innermost_pid(jit->pid));
	jit->files[PERF_MAP].path = locate(finder, jit->pid, outer, inner);
	read_files(jit);
	return jit;
}

void jit_free(struct jit *jit)
{
	if (!jit)
		return;
	for (enum format format = 0; format < FORMAT_COUNT; format++) {
		code_map_release(&jit->files[format].map);
		free(jit->files[format].path);
		buffer_release(&jit->files[format].bytes);
		pairmap_release(&jit->files[format].listable);
	}
	free(jit->recorded_dump);
	free(jit);
}

static struct jit_file *find(struct jit *jit, uint64_t address, uint64_t time,
			     struct jit_match *match)
{
	for (int attempt = 0; attempt < 2 && (!attempt || read_files(jit)); attempt++) {
		for (enum format format = 0; format < FORMAT_COUNT; format++) {
			*match = code_map_find(&jit->files[format].map, address, time);
			if (match->code)
				return &jit->files[format];
		}
	}
	return NULL;
}

bool jit_needs_time(struct jit *jit, uint64_t address)
{
	struct jit_match match;
	const struct jit_file *file = find(jit, address, NO_TIME, &match);
	return file && file->map.timed && match.shared;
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
	struct jit_match match;
	struct jit_file *file = find(jit, address, time, &match);
	if (!file)
		return false;
	file->ambiguous |= match.ambiguous;

	const struct location level = location_at(jit, &file->map, match.code, address);
	out->symbol = (struct symbol){ .start = match.code->start };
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

static void index_listable(struct jit_file *dump)
{
	const struct jit_code *codes = dump->map.codes.items;
	vec_each(&dump->map.codes, code) {
		const uint64_t known = pairmap_get(&dump->listable, code->start, code->name);
		if (!known)
			pairmap_put(&dump->listable, code->start, code->name, code - codes + 1);
		else if (known != SEVERAL && !have_same_bytes(dump, &codes[known - 1], code))
			pairmap_put(&dump->listable, code->start, code->name, SEVERAL);
	}
}

static void locate_listed(void *context, uint64_t address, locations *levels)
{
	const struct jit *jit = context;
	const struct code_map *map = &jit->files[JITDUMP].map;
	if (jit->want_lines && code_map_line(map, jit->listed, address))
		vec_push(levels, location_at(jit, map, jit->listed, address));
}

/* By what was there when the listed code was made. */
static struct named_address name_target(void *context, uint64_t address)
{
	const struct jit *jit = context;
	const struct code_map *map = &jit->files[JITDUMP].map;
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
	struct jit_file *dump = &jit->files[JITDUMP];
	if (!dump->listable.count)
		index_listable(dump);
	const uint64_t known = pairmap_get(&dump->listable, start,
					   interner_find(&dump->map.strings, name, strlen(name)));
	if (!known || !dump->map.codes.items)
		return fail(
			err,
			"only a jitdump file holds JIT code; have the runtime write one (node --perf-prof, for example, under perf record -k mono)");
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

char *jit_why_not(const struct jit *jit)
{
	for (enum format format = 0; format < FORMAT_COUNT; format++) {
		const struct jit_file *file = &jit->files[format];
		if (file->read_failure)
			return xasprintf("%s cannot be read: %s", file->path,
					 file_failure(file->read_failure));
		if (file->damage)
			return xasprintf("%s %s; record again, and let the program exit by itself",
					 file->path, file->damage);
	}
	if (jit->recorded_dump && !jit->files[JITDUMP].path)
		return xasprintf("%s is missing; point --search DIR at it", jit->recorded_dump);
	if (jit->files[JITDUMP].path || jit->files[PERF_MAP].path)
		return NULL;
	return xasprintf(
		"the JIT map /tmp/perf-%" PRIu32
		".map is missing; have the runtime write one (node --perf-basic-prof, for example), or point --search DIR at it",
		jit->pid);
}

char *jit_ambiguity(const struct jit *jit)
{
	if (jit->files[JITDUMP].ambiguous)
		return xasprintf(
			"some JIT names are ambiguous: %s reuses addresses, and its times do not fit the samples', so the last name was taken; record with perf record -k mono",
			jit->files[JITDUMP].path);
	if (jit->files[PERF_MAP].ambiguous)
		return xasprintf(
			"some JIT names are ambiguous: %s gives a sampled address several, and the last was taken; a jitdump file has the times that tell them apart (node --perf-prof, for example, under perf record -k mono)",
			jit->files[PERF_MAP].path);
	return NULL;
}
