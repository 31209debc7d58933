#include "cmd/pd-unwind/fast/link_register.h"

#include "cmd/pd-unwind/machines/scan.h"

frame_id link_register_caller(struct sites *sites, const struct snapshot *snapshot, frame_id leaf,
			      frame_id next)
{
	const struct machine *machine = snapshot->machine;
	struct dictionary *dict = sites->setup.dict;
	if (!machine->has_link_register ||
	    !registers_know(&snapshot->registers, machine->return_register))
		return 0;
	const uint64_t link = snapshot->registers.values[machine->return_register];
	const struct mapping *map = addrspace_find(snapshot->space, link & snapshot->address_mask);
	if (!map || !map->executable)
		return 0;

	const struct code_point point = {
		.machine = machine,
		.module = dict->frames.items[leaf].module,
		.arrival = ARRIVAL_INTERRUPTED,
		.offset = dict->frames.items[leaf].offset,
	};
	const struct code_point caller = return_point(snapshot, map, link);
	const struct frame *recorded = &dict->frames.items[next];
	const bool is_next =
		next && recorded->module == caller.module && recorded->offset == caller.offset;

	sites_tidy(sites);
	const struct strategy *strategy =
		sites_strategy(sites, sites_find(sites, &point)->strategy);
	const struct rule *rule = strategy->likely ? strategy->likely : strategy->certain;
	const struct image *image = images_find(sites->setup.images, point.module, machine);
	bool lacking;
	if (!rule || !image) /* after a call, the register points into the function itself */
		lacking = !is_next && caller.module != point.module;
	else if (rule->outermost || rule->signal)
		lacking = false;
	else
		lacking = !rule_recipe(rule, machine->return_register) ||
			  scan_will_set_frame_pointer(machine, &image->code, point.offset);
	return lacking ? dictionary_add_address(dict, caller.module, caller.offset, FRAME_RETURN)
		       : 0;
}
