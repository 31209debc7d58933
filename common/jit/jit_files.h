/* Finds the perf maps and jitdump files that describe each process's JIT code, and tells which of
 * their functions had an address. */
#ifndef PD_JIT_FILES_H
#define PD_JIT_FILES_H
#include "common/binaries/finder.h"
#include "common/jit/code_map.h"
#include "common/runtimes/runtime.h"

/* Read once, however many processes it serves. All but the path changes if the file grows. */
struct jit_file {
	char *path;
	bool is_dump;
	struct code_map map;
	struct buffer bytes; /* of a jitdump, if they were asked for */
	const char *damage;
	int read_failure; /* an errno value */
	uint64_t size; /* when it was read */
};

struct jit_source {
	struct jit_file *file;
	bool is_inherited; /* it is an ancestor's */
	uint64_t forked; /* then only code from before this time counts; 0 if it is not known */
};

struct jit_process {
	uint32_t pid;
	const struct runtime *runtime;
	VEC(struct jit_source) sources; /* in order of preference */
	const char *missing_dump; /* the recorded path of one that was not found, or NULL */
	bool inheritance_is_sure;
};

struct jit_files;

/* Borrows both. */
struct jit_files *jit_files_new(struct dictionary *dict, struct finder *finder, bool keep_bytes);
void jit_files_free(struct jit_files *files);

/* NULL unless the module is generated code, or a placed file that is not ELF. It lasts as long as
 * `files`. */
const struct jit_process *jit_files_process(struct jit_files *files, module_id id);

enum jit_doubt {
	JIT_CERTAIN,
	JIT_REUSED, /* the file gives the address several names */
	JIT_AFTER_FORK, /* an ancestor's perf map names it, perhaps for code that came later */
	JIT_OTHER_PID, /* the process has no file, and a map with another's number fits */
};

struct jit_function {
	const struct jit_file *file; /* NULL if none has the address */
	const struct jit_code *code;
	bool needs_time; /* another time may give another */
	enum jit_doubt doubt;
};

/* Takes an address in the process. `time` may be NO_TIME. The code is borrowed until the next
 * jit_files_find(). */
struct jit_function jit_files_peek(struct jit_files *files, const struct jit_process *process,
				   uint64_t address, uint64_t time);
/* The same, but for an address that no file has, reads again those that have grown. */
struct jit_function jit_files_find(struct jit_files *files, const struct jit_process *process,
				   uint64_t address, uint64_t time);

static inline const char *jit_function_name(struct jit_function function)
{
	return function.file ? code_map_string(&function.file->map, function.code->name) : NULL;
}

#endif
