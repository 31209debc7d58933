#include "cmd/pd-unwind/chain/links.h"

#include "cmd/pd-unwind/chain/functions.h"
#include "cmd/pd-unwind/fast/cfi.h"
#include "common/base/text.h"

/* A frame in a binary that was found. */
struct code_place {
	const struct machine *machine;
	struct image *image;
	struct functions *functions;
	const char *module_name;
	uint64_t address; /* as the ELF file has it */
	bool is_leaf;
};

struct links *links_new(const struct dictionary *dict, struct images *images)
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
	free(links);
}

/* A chain does not say which machine it is from, but each binary does. */
static bool find_binary(struct links *links, module_id module, struct code_place *place)
{
	for (enum arch arch = ARCH_OTHER + 1; !place->image && arch < ARCH_COUNT; arch++) {
		place->machine = machine_for(arch);
		place->image = images_find(links->images, module, place->machine);
	}
	if (!place->image || !place->image->elf)
		return false;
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
	/* In a prologue or an epilogue a caller is hidden too, but no build can help that. */
	const unsigned traits = functions_traits(place->functions, place->address);
	if (traits & FUNCTION_UNUSUAL || (place->is_leaf && traits & FUNCTION_SETS_FRAME_POINTER))
		return POINTER_UNKNOWN;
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

struct link links_study(struct links *links, const struct frame *frame)
{
	const uint32_t kind = links->dict->modules.items[frame->module].kind;
	struct link link = { .pointer = POINTER_UNKNOWN, .can_be_returned_to = true };
	if (frame->flags & FRAME_KERNEL)
		return (struct link){ .pointer = POINTER_NOT_CODE, .in_kernel = true };
	if (kind == MODULE_JIT || frame->flags & FRAME_NO_OFFSET)
		return link;
	if (kind != MODULE_FILE && kind != MODULE_VDSO)
		return (struct link){ .pointer = POINTER_NOT_CODE };
	struct code_place place = { .is_leaf = !(frame->flags & FRAME_RETURN),
				    .module_name =
					    dictionary_module_name(links->dict, frame->module) };
	link.has_binary = find_binary(links, frame->module, &place);
	if (!link.has_binary)
		return link;

	link.can_be_returned_to = false;
	if (!place.is_leaf)
		study_call(&place, frame->offset, &link);
	struct rule rule;
	link.is_described = binary_address(place.image->binary, frame->offset - !place.is_leaf,
					   &place.address) &&
			    cfi_rule(image_eh_frame(place.image), place.machine, place.address,
				     &rule) == ROW_FOUND;
	if (link.is_described)
		link.pointer = pointer_under(&place, &rule);
	if (link.pointer != POINTER_INHERITED && link.pointer != POINTER_REUSED)
		return link;
	link.role = role_of(&place, frame->offset);
	link.entry = frame->offset - !place.is_leaf - place.address +
		     functions_start(place.functions, place.address);
	return link;
}
