#include "cmd/pd-unwind/chain/hidden_caller.h"

#include "cmd/pd-unwind/machines/cfi.h"
#include "cmd/pd-unwind/runtimes/go_frames.h"

#define LONGEST_FUNCTION (1 << 20)

/* What the code of one function does. Places are offsets in its module. */
struct survey {
	uint32_t calls, calls_of_leaf;
	uint64_t after_call, after_call_of_leaf; /* the last of each */
	bool may_have_left; /* by a tail call */
};

/* A jump to a cold part takes the frame along. */
static bool is_tail_call(const struct code_place *place, uint64_t target)
{
	uint64_t address;
	struct rule rule;
	if (!binary_address(place->image->binary, target, &address) ||
	    cfi_rule(image_eh_frame(place->image), place->machine, address, &rule) != ROW_FOUND)
		return true;
	return rule.cfa.base == place->machine->sp && rule.cfa.offset <= place->machine->word_size;
}

static struct survey survey_code(const struct code_place *place, uint64_t start, uint64_t end,
				 uint64_t leaf_entry)
{
	struct survey survey = { 0 };
	struct instruction each;
	for (uint64_t at = start; at < end; at += each.size ?: 1) {
		machine_decode(place->machine, &place->image->code, at, &each);
		if (each.flow == FLOW_CALL || each.flow == FLOW_INDIRECT_CALL) {
			survey.calls++;
			survey.after_call = at + each.size;
		}
		if (each.flow == FLOW_CALL && leaf_entry && each.target == leaf_entry) {
			survey.calls_of_leaf++;
			survey.after_call_of_leaf = at + each.size;
		}
		if ((each.flow == FLOW_JUMP || each.flow == FLOW_BRANCH) &&
		    (each.target < start || each.target >= end))
			survey.may_have_left |= is_tail_call(place, each.target);
	}
	return survey;
}

/* The size of the function that starts at the place, if it has a frame record; or 0. */
static uint64_t size_if_framed(const struct code_place *place)
{
	struct go_frame go;
	if (go_frame_at(place->image->go, place->address, &go))
		return go.start == place->address && go.role == GO_ORDINARY ? go.end - go.start : 0;
	const struct range *bounds = functions_bounds(place->functions, place->address);
	return bounds && bounds->start == place->address &&
			       functions_traits(place->functions, place->address) &
				       FUNCTION_SETS_FRAME_POINTER
		       ? bounds->end - bounds->start
		       : 0;
}

/* The C code in a Go program is built by other rules, and entered through frameless assembly. */
static bool callers_have_frames(const struct code_place *place, uint64_t leaf_entry)
{
	uint64_t address;
	struct go_frame go;
	if (!leaf_entry || !place->image->go)
		return leaf_entry && !functions_mostly_omit_frame_pointers(place->functions);
	return binary_address(place->image->binary, leaf_entry, &address) &&
	       go_frame_at(place->image->go, address, &go);
}

/* `leaf_entry` is 0 if the leaf is in another module, or its start is not known. */
static struct hidden_caller study(struct links *links, module_id module, uint64_t callee,
				  uint64_t leaf_entry)
{
	struct code_place place = { 0 };
	if (!links_find_binary(links, module, &place) ||
	    !binary_address(place.image->binary, callee, &place.address))
		return (struct hidden_caller){ 0 };
	const uint64_t size = size_if_framed(&place);
	const struct survey survey = survey_code(
		&place, callee, callee + (size < LONGEST_FUNCTION ? size : 0), leaf_entry);
	if (!survey.calls || (survey.may_have_left && !survey.calls_of_leaf))
		return (struct hidden_caller){ 0 };

	/* Among several calls, the function's start stands for whichever it was. */
	const uint64_t after = survey.calls_of_leaf == 1 ? survey.after_call_of_leaf
			       : survey.calls == 1	 ? survey.after_call
							 : 0;
	return (struct hidden_caller){ dictionary_add_address(links->dict, module, after ?: callee,
							      after ? FRAME_RETURN : 0),
				       !survey.may_have_left &&
					       (survey.calls_of_leaf ||
						callers_have_frames(&place, leaf_entry)) };
}

struct hidden_caller hidden_caller_find(struct links *links, frame_id leaf, frame_id next)
{
	const module_id module = links->dict->frames.items[next].module;
	const uint64_t callee = link_of(links, next).callee;
	const uint64_t leaf_entry =
		links->dict->frames.items[leaf].module == module ? link_of(links, leaf).entry : 0;
	if (!callee)
		return (struct hidden_caller){ 0 };
	/* The lowest bit keeps an answer from being 0. */
	uint64_t known = pairmap_get(&links->hidden_callers, callee << 32 | leaf_entry, module);
	if (!known) {
		const struct hidden_caller found = study(links, module, callee, leaf_entry);
		known = (uint64_t)found.frame << 2 | found.is_all << 1 | 1;
		pairmap_put(&links->hidden_callers, callee << 32 | leaf_entry, module, known);
	}
	return (struct hidden_caller){ known >> 2, known & 2 };
}
