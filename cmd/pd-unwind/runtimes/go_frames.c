#include "cmd/pd-unwind/runtimes/go_frames.h"

#include "common/base/text.h"

#define RUNTIME "runtime."
#define LARGEST_FRAME (1 << 30)
/* On AArch64, the room in which a signal saves the link register before it injects a call. */
#define INJECTED_LINK_ROOM 16

/* Names tell what the flags do not, and all that there is to know before Go 1.17. */
static enum go_role role_of(const struct go_function *function)
{
	static const struct {
		const char *name;
		enum go_role role;
	} KNOWN[] = {
		{ "goexit", GO_ROOT },
		{ "mstart", GO_ROOT },
		{ "rt0_go", GO_ROOT },
		/* It is marked as outermost, but has interrupted something. */
		{ "sigtramp", GO_ORDINARY },
		{ "mcall", GO_LEAVES_FOR_GOOD },
		{ "systemstack", GO_SWITCH },
		{ "morestack", GO_SWITCH },
		{ "asmcgocall", GO_SWITCH },
		{ "cgocallback", GO_SWITCH },
		{ "nanotime1", GO_SWITCH },
		{ "walltime1", GO_SWITCH },
		{ "asyncPreempt", GO_INJECTED },
		{ "sigpanic", GO_INJECTED },
		{ "sigpanic0", GO_INJECTED },
	};
	for (size_t i = 0; i < ARRAY_SIZE(KNOWN) && starts_with(function->name, RUNTIME); i++)
		if (!strcmp(function->name + strlen(RUNTIME), KNOWN[i].name))
			return KNOWN[i].role;
	return function->flags & GO_IS_OUTERMOST ? GO_ROOT
	       : function->flags & GO_WRITES_SP	 ? GO_SWITCH
						 : GO_ORDINARY;
}

bool go_frame_at(const struct go_table *table, uint64_t address, struct go_frame *out)
{
	struct go_function function;
	if (!table || !go_table_find(table, address, &function))
		return false;
	*out = (struct go_frame){ role_of(&function), go_frame_size(table, &function, address),
				  function.start, function.end };
	return out->size < LARGEST_FRAME;
}

/* The link register is at the bottom of a frame, if there is one. */
static void rule_with_link_register(const struct machine *machine, const struct go_frame *frame,
				    struct rule *rule)
{
	const int32_t size = (int32_t)frame->size;
	const unsigned link = machine->return_register;
	rule_start(rule, machine->sp, size, link);
	if (frame->role != GO_INJECTED) {
		if (size)
			rule_add(rule, link, RECIPE_SAVED, -size);
		return;
	}
	rule->return_register = machine->pc;
	rule->signal = true;
	rule_add(rule, machine->pc, size ? RECIPE_SAVED : RECIPE_REGISTER, -size);
	rule->recipes[0].base = size ? 0 : link;
	rule_add(rule, link, RECIPE_SAVED, 0);
	rule_add(rule, machine->sp, RECIPE_CFA,
		 machine->word_size == 8 ? INJECTED_LINK_ROOM : machine->word_size);
}

bool go_frame_rule(const struct machine *machine, const struct go_frame *frame, struct rule *rule)
{
	const int32_t word = machine->word_size;
	const bool saves_fp = machine->arch == ARCH_X86_64 && frame->size;
	const bool switches = frame->role == GO_SWITCH;
	if (frame->role == GO_LEAVES_FOR_GOOD || (switches && !saves_fp))
		return false;
	if (machine->has_link_register) {
		rule_with_link_register(machine, frame, rule);
	} else {
		rule_start(rule, switches ? machine->fp : machine->sp,
			   word + (switches ? word : (int32_t)frame->size), machine->pc);
		rule_add(rule, machine->pc, RECIPE_SAVED, -word);
		if (saves_fp)
			rule_add(rule, machine->fp, RECIPE_SAVED, -2 * word);
		rule->signal = frame->role == GO_INJECTED;
	}
	rule->outermost = frame->role == GO_ROOT;
	return true;
}
