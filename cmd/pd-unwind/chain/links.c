#include "cmd/pd-unwind/chain/links.h"

#include "cmd/pd-unwind/machines/cfi.h"
#include "cmd/pd-unwind/machines/scan.h"
#include "cmd/pd-unwind/runtimes/go_frames.h"
#include "cmd/pd-unwind/runtimes/jit_frames.h"
#include "common/base/text.h"

struct links *links_new(struct dictionary *dict, struct images *images)
{
	struct links *links = xcalloc(1, sizeof(*links));
	links->dict = dict;
	links->images = images;
	return links;
}

void links_free(struct links *links)
{
	if (!links)
		return;
	vec_each(&links->functions, functions)
		functions_free(*functions);
	vec_release(&links->functions);
	vec_release(&links->by_frame);
	pairmap_release(&links->functions_of);
	pairmap_release(&links->hidden_callers);
	free(links);
}

bool links_find_binary(struct links *links, module_id module, struct code_place *place)
{
	place->image = images_find_any(links->images, module);
	if (!place->image || !place->image->elf)
		return false;
	place->machine = place->image->machine;
	uint64_t number = pairmap_get(&links->functions_of, (uintptr_t)place->image, 0);
	if (!number) {
		vec_push(&links->functions, functions_new(place->image, place->machine));
		number = links->functions.count;
		pairmap_put(&links->functions_of, (uintptr_t)place->image, 0, number);
	}
	place->functions = links->functions.items[number - 1];
	return true;
}

bool is_c_library(const char *name)
{
	return starts_with(name, "libc.") || starts_with(name, "libc-") ||
	       starts_with(name, "libpthread") || starts_with(name, "ld-musl");
}

static enum pointer pointer_under(const struct code_place *place, const struct rule *rule)
{
	const struct machine *machine = place->machine;
	if (rule->outermost)
		return POINTER_UNNEEDED;
	if (rule->signal || machine->arch == ARCH_ARM)
		return POINTER_UNKNOWN;
	if (rule_has_frame_record(machine, rule))
		return machine->records_float ? POINTER_UNKNOWN : POINTER_OWN;
	const unsigned traits = functions_traits(place->functions, place->address);
	if (traits & FUNCTION_UNUSUAL)
		return POINTER_UNKNOWN;
	if (place->is_leaf && traits & FUNCTION_SETS_FRAME_POINTER)
		return machine->records_float ? POINTER_UNKNOWN : POINTER_NOT_SET;
	return rule_recipe(rule, machine->fp) ? POINTER_REUSED : POINTER_INHERITED;
}

static enum role role_of(const struct code_place *place, uint64_t offset)
{
	if (place->is_leaf) {
		const bool in_library =
			strstr(place->module_name, ".so") || *place->module_name == '[';
		return !in_library && functions_mostly_omit_frame_pointers(place->functions)
			       ? ROLE_LEAF_OF_FRAMELESS_PROGRAM
			       : ROLE_ORDINARY;
	}
	if (machine_call_before(place->machine, &place->image->code, offset) != FLOW_INDIRECT_CALL)
		return ROLE_ORDINARY;
	/* Stripped, the function of std::thread cannot be told from the library's few other calls
	 * back into a program. */
	if (starts_with(place->module_name, "libstdc++") ||
	    functions_is_starter(place->functions, place->address))
		return ROLE_STARTER;
	if (functions_traits(place->functions, place->address) & FUNCTION_RETURNS)
		return ROLE_ORDINARY;
	return is_c_library(place->module_name) ? ROLE_STARTER : ROLE_NEVER_RETURNS;
}

static void study_call(const struct code_place *place, uint64_t return_offset, struct link *link)
{
	const struct machine *machine = place->machine;
	const struct code *code = &place->image->code;
	const uint32_t direct_size = machine->has_link_register ? 4 : 5;
	struct instruction call;
	machine_decode(machine, code, return_offset - direct_size, &call);
	if (call.flow == FLOW_CALL && call.size == direct_size)
		link->callee = call.target;
	link->can_be_returned_to = machine_returns_to(machine, code, return_offset);
}

static enum pointer pointer_in_go(const struct code_place *place, const struct go_frame *frame,
				  uint64_t offset)
{
	const struct machine *machine = place->machine;
	if (frame->role == GO_ROOT)
		return POINTER_UNNEEDED;
	if (frame->role == GO_LEAVES_FOR_GOOD)
		return POINTER_LEFT_BEHIND;
	if (machine->arch != ARCH_X86_64)
		return machine->word_size == 4 ? POINTER_REUSED : POINTER_UNKNOWN;
	if (!frame->size)
		return place->is_leaf || frame->role == GO_SWITCH ? POINTER_INHERITED
								  : POINTER_UNKNOWN;
	return place->is_leaf && scan_lacks_frame_pointer(machine, &place->image->code, offset)
		       ? POINTER_NOT_SET
		       : POINTER_UNKNOWN;
}

static bool study_go(const struct code_place *place, uint64_t offset, struct link *link)
{
	struct go_frame frame;
	if (!go_frame_at(place->image->go, place->address, &frame))
		return false;
	link->is_described = true;
	link->pointer = pointer_in_go(place, &frame, offset);
	link->role = frame.role == GO_SWITCH	 ? ROLE_SWITCH
		     : frame.role == GO_INJECTED ? ROLE_INJECTED
						 : ROLE_ORDINARY;
	if (place->is_leaf || frame.role == GO_SWITCH)
		link->entry = offset - !place->is_leaf - place->address + frame.start;
	return true;
}

/* Whether the code goes to its return without a touch of the frame pointer. */
static bool leaves_pointer_alone(const struct machine *machine, const struct code *code,
				 uint64_t place, bool after_call)
{
	struct scan scan;
	if (!machine || machine->has_link_register)
		return false;
	scan_code(machine, code, place, after_call, &scan);
	return scan.found && scan.rule.cfa.base == machine->sp &&
	       !rule_recipe(&scan.rule, machine->fp);
}

/* Only a jitdump, which has the instructions, can show generated code to keep no frame pointer. */
static struct link study_jit(struct links *links, const struct jit_process *process,
			     const struct frame *frame)
{
	struct link link = { .pointer = POINTER_UNKNOWN,
			     .can_be_returned_to = true,
			     .is_jit = true };
	const bool after_call = frame->flags & FRAME_RETURN;
	const uint64_t address = images_jit_address(links->images, frame->module, frame->offset);
	const struct jit_function function = jit_files_find(images_jit_files(links->images),
							    process, address - after_call, NO_TIME);
	const struct machine *machine = function.file && !function.needs_time
						? machine_of_elf(function.file->map.machine)
						: NULL;
	const struct code code = machine ? jit_frame_code(machine, function) : (struct code){ 0 };
	if (code.size &&
	    leaves_pointer_alone(machine, &code, address - function.code->start, after_call))
		link.pointer = POINTER_INHERITED;
	links->met_unchecked_jit |= !code.size && !process->runtime->keeps_frame_pointers;
	return link;
}

struct link links_study(struct links *links, const struct frame *frame)
{
	const uint32_t kind = links->dict->modules.items[frame->module].kind;
	struct link link = { .pointer = POINTER_UNKNOWN, .can_be_returned_to = true };
	if (frame->flags & FRAME_KERNEL)
		return (struct link){ .pointer = POINTER_NOT_CODE, .in_kernel = true };
	if (frame->flags & FRAME_NO_OFFSET)
		return link;
	const struct jit_process *process = images_jit(links->images, frame->module);
	if (process)
		return study_jit(links, process, frame);
	if (kind != MODULE_FILE && kind != MODULE_VDSO)
		return (struct link){ .pointer = POINTER_NOT_CODE };
	struct code_place place = { .is_leaf = !(frame->flags & FRAME_RETURN),
				    .module_name =
					    dictionary_module_name(links->dict, frame->module) };
	link.has_binary = links_find_binary(links, frame->module, &place);
	if (!link.has_binary)
		return link;

	link.can_be_returned_to = false;
	if (!place.is_leaf)
		study_call(&place, frame->offset, &link);
	if (!binary_address(place.image->binary, frame->offset - !place.is_leaf, &place.address) ||
	    study_go(&place, frame->offset, &link))
		return link;
	struct rule rule;
	link.is_described = cfi_rule(image_eh_frame(place.image), place.machine, place.address,
				     &rule) == ROW_FOUND;
	if (!link.is_described) {
		if (place.is_leaf &&
		    leaves_pointer_alone(place.machine, &place.image->code, frame->offset, false))
			link.pointer = POINTER_NOT_SET;
		return link;
	}
	link.pointer = pointer_under(&place, &rule);
	if (link.pointer != POINTER_INHERITED && link.pointer != POINTER_REUSED &&
	    link.pointer != POINTER_NOT_SET)
		return link;
	link.role = role_of(&place, frame->offset);
	link.entry = frame->offset - !place.is_leaf - place.address +
		     functions_bounds(place.functions, place.address)->start;
	return link;
}
