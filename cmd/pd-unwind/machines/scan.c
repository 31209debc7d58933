#include "cmd/pd-unwind/machines/scan.h"

#define MOST_INSTRUCTIONS 1024
#define MOST_FAR_INSTRUCTIONS (1 << 17)
/* Far scans start at the first instruction in a stretch of so many bytes. */
#define STRETCH_SIZE 1024
#define MOST_PENDING 16
#define MOST_TARGETS 128
#define MOST_STORES 24
#define LONGEST_STRAIGHT_RUN 48
#define LONGEST_THREAD_EXIT 4
#define LARGEST_FRAME (1 << 24)

/* In terms of the registers and memory at the place where the scan began. */
struct value {
	enum __attribute__((packed)) {
		VALUE_UNKNOWN,
		VALUE_SUM, /* base + offset */
		VALUE_LOADED, /* memory[base + offset] */
	} kind;
	uint8_t base; /* a register or, from REGISTER_COUNT up, some unknown stack pointer */
	int32_t offset;
};

struct store {
	struct value address, value;
};

/* One way through the code. */
struct path {
	uint64_t place;
	struct value registers[REGISTER_COUNT];
	struct store stores[MOST_STORES];
	unsigned store_count, unknown_stacks;
	unsigned calls;
	bool just_called;
	struct value sp_at_call; /* the last one */
	bool pushed_since_call;
	unsigned exit_window; /* instructions left in which a system call would end a thread */
};

struct scanner {
	const struct machine *machine;
	const struct code *code;
	struct scan *out;
	unsigned fewest_calls;
	bool is_doubtful; /* the path that gave the rule may have run on into another function */
	bool disputed; /* two paths gave frames of different sizes */
	struct path pending[MOST_PENDING];
	unsigned pending_count;
	uint64_t targets[MOST_TARGETS];
	unsigned target_count;
};

static struct value add_offset(struct value value, int32_t offset)
{
	const int64_t sum = (int64_t)value.offset + offset;
	if (offset && (value.kind != VALUE_SUM || llabs(sum) > LARGEST_FRAME))
		return (struct value){ .kind = VALUE_UNKNOWN };
	value.offset = (int32_t)sum;
	return value;
}

static bool same_value(struct value a, struct value b)
{
	return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

static struct store *find_store(struct path *path, struct value address)
{
	for (unsigned i = 0; i < path->store_count; i++)
		if (same_value(path->stores[i].address, address))
			return &path->stores[i];
	return NULL;
}

static void store(struct path *path, struct value address, struct value value)
{
	struct store *earlier = find_store(path, address);
	if (earlier)
		earlier->value = value;
	else if (address.kind == VALUE_SUM && path->store_count < MOST_STORES)
		path->stores[path->store_count++] = (struct store){ address, value };
}

static struct value load(struct path *path, struct value address)
{
	const struct store *stored = find_store(path, address);
	if (stored)
		return stored->value;
	address.kind = address.kind == VALUE_SUM ? VALUE_LOADED : VALUE_UNKNOWN;
	return address;
}

static void apply(const struct machine *machine, struct path *path, const struct effect *effect)
{
	struct value *reg = &path->registers[effect->reg];
	const struct value operand = add_offset(path->registers[effect->base], effect->offset);
	if (effect->kind == EFFECT_STORE)
		store(path, operand, *reg);
	else if (effect->kind == EFFECT_LOAD)
		*reg = load(path, operand);
	else if (effect->kind == EFFECT_SET)
		*reg = operand;
	else
		reg->kind = VALUE_UNKNOWN;
	/* After alloca or realignment, what is pushed can still be found again. */
	if (effect->reg == machine->sp && reg->kind == VALUE_UNKNOWN &&
	    path->unknown_stacks < UINT8_MAX - REGISTER_COUNT)
		*reg = (struct value){ .kind = VALUE_SUM,
				       .base = REGISTER_COUNT + path->unknown_stacks++ };
	path->pushed_since_call |= effect->reg == machine->sp && effect->offset < 0;
}

static void pass_call(const struct machine *machine, struct path *path)
{
	for (unsigned reg = 0; reg < machine->register_count; reg++)
		if (reg != machine->sp && !(machine->preserved & REGISTER_BIT(reg)))
			path->registers[reg].kind = VALUE_UNKNOWN;
	path->just_called = true;
	path->sp_at_call = path->registers[machine->sp];
	path->pushed_since_call = false;
}

/* After a call that never returns comes the next function, which seems to return from the very
 * depth of the call. Few functions make a call at that depth, and those push nothing after it. */
static bool may_have_run_on(const struct machine *machine, const struct path *path)
{
	return path->sp_at_call.kind == VALUE_SUM &&
	       same_value(add_offset(path->sp_at_call, machine->word_size),
			  path->registers[machine->sp]) &&
	       !machine->has_link_register;
}

static bool is_saved_in_frame(struct value value, struct value cfa)
{
	return value.kind == VALUE_LOADED && value.base == cfa.base && value.offset < cfa.offset;
}

static bool is_unchanged(const struct path *path, unsigned reg)
{
	return same_value(path->registers[reg], (struct value){ .kind = VALUE_SUM, .base = reg });
}

static bool make_rule(const struct machine *machine, const struct path *path, struct rule *rule)
{
	const unsigned link = machine->return_register;
	const struct value cfa = path->registers[machine->sp], address = path->registers[link];
	if (cfa.kind != VALUE_SUM || cfa.base >= REGISTER_COUNT ||
	    (path->pushed_since_call && may_have_run_on(machine, path)))
		return false;
	const bool on_stack = is_saved_in_frame(address, cfa);
	if (!on_stack && !(machine->has_link_register && is_unchanged(path, link)))
		return false;
	if (cfa.base == machine->sp && (cfa.offset < 0 || (on_stack && address.offset < 0)))
		return false;

	rule_start(rule, cfa.base, cfa.offset, link);
	for (unsigned reg = 0; reg < machine->register_count; reg++) {
		if ((reg != link && !(machine->preserved & REGISTER_BIT(reg))) ||
		    is_unchanged(path, reg))
			continue;
		if (is_saved_in_frame(path->registers[reg], cfa))
			rule_add(rule, reg, RECIPE_SAVED, path->registers[reg].offset - cfa.offset);
		else
			rule_add(rule, reg, RECIPE_LOST, 0);
	}
	return true;
}

static void reach_return(struct scanner *scanner, const struct path *path)
{
	struct scan *out = scanner->out;
	struct rule rule;
	if (!make_rule(scanner->machine, path, &rule))
		return;
	const bool is_doubtful = may_have_run_on(scanner->machine, path);
	const bool differs = out->found && rule.cfa.base == out->rule.cfa.base &&
			     rule.cfa.offset != out->rule.cfa.offset;
	const bool is_settled = differs && is_doubtful != scanner->is_doubtful;
	scanner->disputed |= differs && !is_settled;
	if (is_settled ? is_doubtful : out->found && path->calls >= scanner->fewest_calls)
		return;
	scanner->is_doubtful = is_doubtful;
	memcpy(&out->rule, &rule, rule_size(&rule));
	out->found = true;
	out->passed_calls = path->calls > 0;
	scanner->fewest_calls = path->calls;
}

/* False if some path has been there already. */
static bool claim_target(struct scanner *scanner, uint64_t target)
{
	for (unsigned i = 0; i < scanner->target_count; i++)
		if (scanner->targets[i] == target)
			return false;
	if (scanner->target_count == MOST_TARGETS)
		return false;
	scanner->targets[scanner->target_count++] = target;
	return true;
}

/* False at the end of the path. */
static bool advance(struct scanner *scanner, struct path *path)
{
	struct instruction instruction;
	machine_decode(scanner->machine, scanner->code, path->place, &instruction);
	for (unsigned i = 0; i < instruction.effect_count; i++)
		apply(scanner->machine, path, &instruction.effects[i]);

	const bool just_called = path->just_called;
	const unsigned exit_window = path->exit_window;
	path->just_called = false;
	path->exit_window = instruction.flow == FLOW_NEXT && exit_window ? exit_window - 1 : 0;
	path->place += instruction.size;

	switch (instruction.flow) {
	case FLOW_NEXT:
		return true;
	case FLOW_PADDING: /* unoptimised code has one-byte nops anywhere */
		return !just_called || instruction.size == 1 || scanner->machine->has_link_register;
	case FLOW_BRANCH:
		if (scanner->pending_count < MOST_PENDING &&
		    claim_target(scanner, instruction.target)) {
			scanner->pending[scanner->pending_count] = *path;
			scanner->pending[scanner->pending_count++].place = instruction.target;
		}
		return true;
	case FLOW_JUMP:
		path->place = instruction.target;
		return claim_target(scanner, instruction.target);
	case FLOW_CALL:
	case FLOW_INDIRECT_CALL:
		pass_call(scanner->machine, path);
		path->calls++;
		path->exit_window = instruction.flow == FLOW_CALL ? 0 : LONGEST_THREAD_EXIT;
		return true;
	case FLOW_SYSTEM_CALL:
		scanner->out->starts_thread |= exit_window > 0;
		return true;
	case FLOW_RETURN:
		reach_return(scanner, path);
		return false;
	default:
		return false;
	}
}

/* Advances the path, or at its end takes up one that was put off. False if none is left. */
static bool explore(struct scanner *scanner, struct path *path)
{
	if (advance(scanner, path))
		return true;
	if (!scanner->pending_count)
		return false;
	*path = scanner->pending[--scanner->pending_count];
	return true;
}

static struct path start_path(const struct machine *machine, const struct code *code,
			      uint64_t place, bool after_call)
{
	struct path path = { .place = place };
	for (unsigned reg = 0; reg < machine->register_count; reg++)
		path.registers[reg] = (struct value){ .kind = VALUE_SUM, .base = reg };
	if (after_call) {
		pass_call(machine, &path);
		if (machine_call_before(machine, code, place) == FLOW_INDIRECT_CALL)
			path.exit_window = LONGEST_THREAD_EXIT;
	}
	return path;
}

static void scan_within(const struct machine *machine, const struct code *code, uint64_t place,
			bool after_call, unsigned budget, struct scan *out)
{
	out->found = out->passed_calls = out->starts_thread = false;
	struct scanner scanner = { .machine = machine, .code = code, .out = out };
	struct path path = start_path(machine, code, place, after_call);
	while (budget && explore(&scanner, &path))
		budget--;
	out->ran_out = !budget && !out->found;
	/* Some call did not return, and there is no telling which. */
	if (scanner.disputed && (out->passed_calls || after_call))
		out->found = false;
}

void scan_code(const struct machine *machine, const struct code *code, uint64_t place,
	       bool after_call, struct scan *out)
{
	scan_within(machine, code, place, after_call, MOST_INSTRUCTIONS, out);
}

void far_scans_release(struct far_scans *far)
{
	pairmap_release(&far->by_place);
	vec_release(&far->results);
}

static const struct scan *scan_far(const struct machine *machine, const struct code *code,
				   uint64_t place, struct far_scans *far)
{
	if (!pairmap_get(&far->by_place, (uintptr_t)code->bytes, place)) {
		scan_within(machine, code, place, false, MOST_FAR_INSTRUCTIONS,
			    vec_at(&far->results, far->results.count));
		pairmap_put(&far->by_place, (uintptr_t)code->bytes, place, far->results.count);
	}
	return &far->results.items[pairmap_get(&far->by_place, (uintptr_t)code->bytes, place) - 1];
}

/* Takes the path to its return, by the rule that was found for the place that it has reached. */
static void return_by_rule(const struct machine *machine, struct path *path,
			   const struct rule *rule)
{
	const struct value cfa = add_offset(path->registers[rule->cfa.base], rule->cfa.offset);
	for (const struct recipe *each = rule->recipes; each < rule->recipes + rule->count; each++)
		path->registers[each->target] = each->kind == RECIPE_SAVED
							? load(path, add_offset(cfa, each->offset))
							: (struct value){ .kind = VALUE_UNKNOWN };
	path->registers[machine->sp] = cfa;
}

void scan_long_code(const struct machine *machine, const struct code *code, uint64_t place,
		    bool after_call, struct far_scans *far, struct scan *out)
{
	scan_code(machine, code, place, after_call, out);
	if (!out->ran_out)
		return;
	struct scanner scanner = { .machine = machine, .code = code, .out = out };
	struct path path = start_path(machine, code, place, after_call);
	while (path.place / STRETCH_SIZE == place / STRETCH_SIZE)
		if (!explore(&scanner, &path))
			return;
	const struct scan *rest = scan_far(machine, code, path.place, far);
	if (!rest->found)
		return;
	path.calls += rest->passed_calls;
	return_by_rule(machine, &path, &rest->rule);
	reach_return(&scanner, &path);
}

bool scan_runs_to(const struct machine *machine, const struct code *code, uint64_t entry,
		  uint64_t place)
{
	place = (place & ~(uint64_t)machine->mode_bit) | (entry & machine->mode_bit);
	for (unsigned i = 0; i < LONGEST_STRAIGHT_RUN && entry < place; i++) {
		struct instruction instruction;
		machine_decode(machine, code, entry, &instruction);
		if (instruction.flow == FLOW_UNKNOWN || instruction.flow == FLOW_JUMP ||
		    instruction.flow == FLOW_RETURN)
			return false;
		entry += instruction.size;
	}
	return entry == place;
}

/* Follows straight code to what first changes the frame pointer, or else to its end. */
static bool runs_to_frame_pointer(const struct machine *machine, const struct code *code,
				  uint64_t place, bool or_to_return)
{
	for (unsigned i = 0; i < LONGEST_STRAIGHT_RUN; i++) {
		struct instruction instruction;
		machine_decode(machine, code, place, &instruction);
		if (instruction.flow != FLOW_NEXT)
			return or_to_return && instruction.flow == FLOW_RETURN;
		for (const struct effect *effect = instruction.effects;
		     effect < instruction.effects + instruction.effect_count; effect++)
			if (effect->reg == machine->fp && effect->kind != EFFECT_STORE)
				return effect->kind == EFFECT_SET && effect->base == machine->sp;
		place += instruction.size;
	}
	return false;
}

bool scan_will_set_frame_pointer(const struct machine *machine, const struct code *code,
				 uint64_t place)
{
	return runs_to_frame_pointer(machine, code, place, false);
}

bool scan_lacks_frame_pointer(const struct machine *machine, const struct code *code,
			      uint64_t place)
{
	return runs_to_frame_pointer(machine, code, place, true);
}

bool scan_passes_result_on(const struct machine *machine, const struct code *code, uint64_t place)
{
	if (machine_call_before(machine, code, place) != FLOW_INDIRECT_CALL)
		return false;
	struct instruction instruction = { .flow = FLOW_NEXT };
	for (unsigned i = 0; i < LONGEST_THREAD_EXIT && instruction.flow == FLOW_NEXT; i++) {
		machine_decode(machine, code, place, &instruction);
		place += instruction.size;
	}
	return instruction.flow == FLOW_CALL;
}
