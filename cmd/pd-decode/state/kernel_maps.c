#include "cmd/pd-decode/state/kernel_maps.h"

static void changed(struct kernel_maps *kernel)
{
	kernel->version = dictionary_stamp(kernel->modules->dict);
}

void kernel_maps_init(struct kernel_maps *kernel, struct modules *modules)
{
	*kernel = (struct kernel_maps){ .modules = modules, .space = addrspace_new(modules->dict) };
	changed(kernel);
}

void kernel_maps_release(struct kernel_maps *kernel)
{
	addrspace_free(kernel->space);
}

static void map_kernel_module(struct kernel_maps *kernel, const struct map_record *map)
{
	struct mapping mapping = { .start = map->start, .end = map->end, .executable = true };
	/* Addresses that were hidden from the recorder are all 0. */
	if (!map->start)
		return;
	/* Old recorders stretch each module to the next, over the kernel if that lies between. */
	if (mapping.start < kernel->base && kernel->base < mapping.end)
		mapping.end = kernel->base;
	mapping.module = modules_add_kernel_module(kernel->modules, map);
	addrspace_map(&kernel->space, &mapping);
}

/* The size that old recorders give the kernel is not to be believed, so it has none. */
void kernel_maps_add(struct kernel_maps *kernel, const struct map_record *map)
{
	if (is_kernel_module_path(map->path)) {
		map_kernel_module(kernel, map);
	} else if (*map->path == '[' || *map->path == '/') {
		kernel->module = modules_add_kernel(kernel->modules, map);
		kernel->base = kernel->modules->dict->modules.items[kernel->module].base;
		kernel->start = kernel->base ? kernel->base : map->start;
	}
	changed(kernel);
}

void kernel_maps_change_symbol(struct kernel_maps *kernel, const struct ksymbol_record *symbol)
{
	struct mapping mapping = { .start = symbol->start, .end = symbol->end, .executable = true };
	mapping.module = symbol->removed ? kernel->modules->unknown
					 : modules_add_ksymbol(kernel->modules, symbol);
	addrspace_map(&kernel->space, &mapping);
	changed(kernel);
}

void kernel_maps_refresh(struct kernel_maps *kernel)
{
	if (kernel->module)
		kernel->module = modules_current(kernel->modules, kernel->module);
	modules_refresh(kernel->modules, &kernel->space);
	changed(kernel);
}

struct kernel_place kernel_maps_locate(struct kernel_maps *kernel, uint64_t address)
{
	const struct mapping *map = addrspace_find(kernel->space, address);
	if (map && map->module != kernel->modules->unknown)
		return (struct kernel_place){ map->module, address - map->start + map->offset };
	/* Skid can leave a user address in a kernel sample, and a bad frame any number at all. */
	if (is_high(kernel->start) && !is_high(address))
		return (struct kernel_place){ kernel->modules->unknown, address };
	if (!kernel->module)
		kernel->module = modules_add_kernel(kernel->modules,
						    &(struct map_record){ .path = KERNEL_NAME });
	return (struct kernel_place){ kernel->module, address - kernel->base };
}
