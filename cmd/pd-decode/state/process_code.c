#include "cmd/pd-decode/state/process_code.h"

#include <fnmatch.h>

#include "common/base/text.h"
#include "common/io/files.h"
#include "common/runtimes/runtime.h"

struct process_code process_code_fork(const struct process_code *parent, uint32_t pid,
				      uint64_t time)
{
	return (struct process_code){
		.pid = pid,
		.has_jit = parent->has_jit,
		.is_stale = parent->has_jit,
		.runtime = parent->runtime,
		.lineage = lineage_extend(&parent->lineage,
					  (struct ancestor){ parent->pid, parent->jitdump, time }),
		.text = parent->text,
	};
}

/* In a container the number is not the pid that the recording knows. */
static bool is_jitdump(const char *name)
{
	const size_t digits = starts_with(name, "jit-") ? strspn(name + 4, "0123456789") : 0;
	return digits && !strcmp(name + 4 + digits, ".dump");
}

static void learn(struct process_code *code, string_id *fact, string_id value)
{
	code->is_stale |= code->has_jit && *fact != value;
	*fact = value;
}

static void learn_from_file(struct process_code *code, struct modules *modules,
			    const struct map_record *map)
{
	const char *name = path_base_name(map->path);
	const struct runtime *runtime = runtime_of_file(name);
	if (runtime)
		learn(code, &code->runtime, dictionary_add_string(modules->dict, runtime->name));
	if (is_jitdump(name)) {
		modules_check_jit_clock(modules);
		learn(code, &code->jitdump, dictionary_add_string(modules->dict, map->path));
	}
}

static bool may_not_be_elf(const struct dictionary *dict, module_id id)
{
	const struct module *module = &dict->modules.items[id];
	const char *name = dictionary_string(dict, module->name);
	return (!module->build_id && !strstr(name, ".so") && !is_jitdump(name)) ||
	       !fnmatch("*.dll", name, 0);
}

static struct mapping map_file(struct process_code *code, struct modules *modules,
			       const struct space *space, const struct map_record *map,
			       struct mapping mapping)
{
	struct dictionary *dict = modules->dict;
	if (!mapping.executable)
		return mapping;
	if (!code->text.program.module)
		code->text.program = mapping;
	moved_text_precedes(&code->text, dict, space, &mapping);
	struct module module = dict->modules.items[mapping.module];
	if (module.path == dict->modules.items[code->text.program.module].path ||
	    !may_not_be_elf(dict, mapping.module))
		return mapping;
	module.pid = code->pid;
	module.base = mapping.start - mapping.offset;
	module.size = mapping.end - module.base;
	module.release = code->runtime;
	module.anchor = lineage_encode(&code->lineage, false, dict);
	mapping.module = modules_add_file(modules, &module, map);
	return mapping;
}

static bool is_inherited(const struct process_code *code, struct dictionary *dict,
			 const struct mapping *map)
{
	if (!map || !code->lineage.count || dict->modules.items[map->module].kind != MODULE_JIT)
		return false;
	const struct module *module = &dict->modules.items[map->module];
	return module->pid != code->pid ||
	       module->anchor == lineage_encode(&code->lineage, true, dict);
}

static module_id own_jit(const struct process_code *code, struct dictionary *dict, module_id id,
			 bool inherited)
{
	struct module module = dict->modules.items[id];
	if (code->jitdump)
		module.path = code->jitdump;
	else if (is_jitdump(path_base_name(dictionary_string(dict, module.path))))
		module.path = dictionary_add_string(dict, "//anon"); /* it was an ancestor's */
	module.pid = code->pid;
	module.release = code->runtime;
	module.anchor = lineage_encode(&code->lineage, inherited, dict);
	return dictionary_add_module(dict, &module);
}

/* libhugetlbfs copies code to a file of huge pages, which it deletes. */
static bool may_be_copy(const struct modules *modules, const struct map_record *map,
			module_id module)
{
	return map->executable && !map->jit_code &&
	       (modules->dict->modules.items[module].kind == MODULE_JIT ||
		starts_with(path_base_name(map->path), "libhugetlbfs.tmp."));
}

struct mapping process_code_map(struct process_code *code, struct modules *modules,
				const struct space *space, const struct map_record *map,
				struct mapping plain)
{
	struct dictionary *dict = modules->dict;
	if (may_be_copy(modules, map, plain.module) &&
	    moved_text_replaces(&code->text, dict, space, &plain))
		return plain;
	const enum module_kind kind = dict->modules.items[plain.module].kind;
	if (kind == MODULE_FILE) {
		learn_from_file(code, modules, map);
		return map_file(code, modules, space, map, plain);
	}
	if (kind != MODULE_JIT)
		return plain;
	code->has_jit = true;
	code->text.last_copy_size = plain.end - plain.start;
	/* mprotect() reports memory again, and the kernel may have joined it to a neighbour. */
	const bool inherited = is_inherited(code, dict, space_find(space, plain.start)) ||
			       is_inherited(code, dict, space_find(space, plain.end - 1));
	plain.module = own_jit(code, dict, plain.module, inherited);
	return plain;
}

void process_code_refresh(struct process_code *code, struct dictionary *dict,
			  struct addrspace **space)
{
	struct mapping map = { 0 };
	for (const struct mapping *next; (next = addrspace_next(*space, map.end));) {
		map = *next;
		if (dict->modules.items[map.module].kind != MODULE_JIT)
			continue;
		map.module = own_jit(code, dict, map.module, is_inherited(code, dict, next));
		if (map.module != next->module)
			addrspace_map(space, &map);
	}
	code->is_stale = false;
}
