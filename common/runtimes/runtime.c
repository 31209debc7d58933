#include "common/runtimes/runtime.h"

#include <fnmatch.h>

extern const struct runtime runtime_dotnet, runtime_java, runtime_node, runtime_python;

static const struct runtime *const RUNTIMES[] = { &runtime_dotnet, &runtime_java, &runtime_node,
						  &runtime_python };

const struct runtime *runtime_of_file(const char *base_name)
{
	for (size_t i = 0; i < ARRAY_SIZE(RUNTIMES); i++)
		for (const char *const *pattern = RUNTIMES[i]->files; *pattern; pattern++)
			if (**pattern == *base_name && !fnmatch(*pattern, base_name, 0))
				return RUNTIMES[i];
	return NULL;
}

const struct runtime *runtime_named(const char *name)
{
	static const struct runtime OTHER = {
		.name = "",
		.for_names = "have the runtime write a perf map or a jitdump file",
		.for_times = "have the runtime write a jitdump file",
		.for_stacks = "have the runtime keep frame pointers, or write a jitdump file",
	};
	for (size_t i = 0; i < ARRAY_SIZE(RUNTIMES); i++)
		if (!strcmp(RUNTIMES[i]->name, name))
			return RUNTIMES[i];
	return &OTHER;
}

struct cursor runtime_known_code(const char *function, uint64_t size, uint16_t elf_machine)
{
	struct cursor code = cursor_over(NULL, 0);
	for (size_t i = 0; !code.left && i < ARRAY_SIZE(RUNTIMES); i++)
		if (RUNTIMES[i]->known_code)
			code = RUNTIMES[i]->known_code(function, size, elf_machine);
	return code;
}
