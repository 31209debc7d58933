#include "cmd/pd-format/compilers/program.h"

#include <inttypes.h>

/* Every program has a little code that cannot be described, such as _start. */
#define LEAST_PERCENT_TOLD 2
#define MOST_PERCENT_ASTRAY 50
#define RECORD_BRANCHES "perf record -b"

/* What is counted as the samples are read, before the event and the binary are known. */
struct side_counts {
	struct pairmap last_branches; /* by event and jump */
	struct pairmap without_branches; /* by event and module */
};

/* The weights are branches, or if there are none, samples. */
struct coverage {
	uint64_t taken, left_out;
	struct interner causes;
	VEC(uint64_t) by_cause;
	uint64_t fitting, astray; /* runs, or else samples */
};

static double percent(uint64_t part, uint64_t rest)
{
	return part ? 100.0 * part / ((double)part + rest) : 0;
}

static bool check_options(const struct plan *plan, struct error *err)
{
	const bool hides = name_filter_uses(plan->reading.filter, FILTER_HIDE);
	return (!hides && !plan->reading.weight.kind) ||
	       fail_misuse(err, "--%s counts how often each instruction ran; leave out %s",
			   plan->format_name, hides ? "--hide" : "--weight");
}

static bool read_samples(struct program *program, struct side_counts *side, struct error *err)
{
	struct export *export = program->export;
	struct sample sample;
	while (profile_next(export->profile, &sample, NULL, err)) {
		const uint64_t filtered = code_profile_totals(program->code, sample.event).filtered;
		code_profile_add(program->code, &sample);
		if (!sample.branch_count)
			pairmap_add(&side->without_branches, sample.event,
				    program_frame(program, sample.ip)->module, sample.count);
		else if (filtered == code_profile_totals(program->code, sample.event).filtered)
			pairmap_add(&side->last_branches, sample.event, sample.branches[0].jump,
				    sample.count);
	}
	if (error_is_set(err))
		return false;
	code_profile_finish(program->code);
	vec_each(&program->code->functions, function)
		export->any_shown |= profile_shows(export->profile, function->frame);
	export_finish(export);
	free(export_tell_choice(export));
	program->event = export_main_event(export);
	return true;
}

static uint64_t weight_of(const struct program *program, const struct code_function *function)
{
	return program->has_branches ? function->branches : function->self.samples;
}

static int by_address(const void *left, const void *right, void *program)
{
	const struct code_function *const *a = left, *const *b = right;
	return COMPARE(program_frame(program, (*a)->frame)->symbol.start,
		       program_frame(program, (*b)->frame)->symbol.start);
}

static struct code_key key_of(const struct program *program, frame_id frame)
{
	return code_key_of(program->export->dict, program_frame(program, frame));
}

/* Keeps the functions that have a symbol. */
static void index_functions(struct program *program)
{
	function_list *functions = &program->functions;
	vec_each(functions, function) {
		program->has_branches |= (*function)->runs.count > 0;
		program->samples += (*function)->self.samples;
	}
	vec_sort(functions, by_address, program);
	size_t kept = 0;
	vec_each(functions, function) {
		const struct frame *frame = program_frame(program, (*function)->frame);
		if (frame->symbol.level_count) {
			functions->items[kept++] = *function;
			pairmap_put(&program->by_start, frame->symbol.start, 0, kept);
		} else {
			program->unnamed_weight += weight_of(program, *function);
		}
	}
	functions->count = kept;
}

/* Each recording may have a module of its own for the binary. */
static void find_modules(struct program *program, frame_id any)
{
	struct dictionary *dict = program->export->dict;
	const struct code_key own = key_of(program, any);
	for (module_id module = 1; module < dict->modules.count; module++) {
		const struct code_key key = code_key_of(dict, &(struct frame){ .module = module });
		if (key.dso == own.dso && key.build == own.build && key.module == own.module)
			pairmap_put(&program->is_own_module, module, 0, true);
	}
	program->name = dictionary_module_name(dict, program_frame(program, any)->module);
}

static void take_side_counts(struct program *program, const struct side_counts *side)
{
	const struct jump *jumps = program->export->dict->jumps.items;
	for (size_t i = 0; i < side->last_branches.capacity; i++) {
		const struct pairmap_slot *slot = &side->last_branches.slots[i];
		if (slot->value && slot->a == program->event)
			vec_push(&program->last_branches,
				 (struct code_edge){ jumps[slot->b], slot->value });
	}
	vec_each(&program->last_branches, edge)
		pairmap_add(&program->last_arrivals, program_find(program, edge->jump.to), 0,
			    edge->count);
	for (size_t i = 0; i < side->without_branches.capacity; i++) {
		const struct pairmap_slot *slot = &side->without_branches.slots[i];
		if (slot->a == program->event && pairmap_get(&program->is_own_module, slot->b, 0))
			program->samples_without_branches += slot->value;
	}
}

static bool prepare(struct program *program, struct side_counts *side, struct error *err)
{
	const struct export *export = program->export;
	if (!check_options(export->plan, err) || !read_samples(program, side, err) ||
	    !choose_binary(export, program->code, program->event, &program->functions, err))
		return false;
	if (!remarks_have_code(&export->profile->remarks))
		return fail(
			err,
			"--%s needs the program's instructions; put pd-symbolize --code before it",
			export->plan->format_name);
	find_modules(program, program->functions.items[0]->frame);
	index_functions(program);
	take_side_counts(program, side);
	return true;
}

struct program *program_read(struct export *export, struct error *err)
{
	AUTO(program) *program = xcalloc(1, sizeof(*program));
	program->export = export;
	program->code = code_profile_new(export->profile);
	struct side_counts side = { 0 };
	const bool ready = prepare(program, &side, err);
	pairmap_release(&side.last_branches);
	pairmap_release(&side.without_branches);
	return ready ? TAKE(program) : NULL;
}

void program_free(struct program *program)
{
	if (!program)
		return;
	code_profile_free(program->code);
	vec_release(&program->functions);
	vec_release(&program->last_branches);
	pairmap_release(&program->by_start);
	pairmap_release(&program->is_own_module);
	pairmap_release(&program->last_arrivals);
	free(program);
}

size_t program_find(const struct program *program, frame_id id)
{
	const struct frame *frame = program_frame(program, id);
	if (!frame->symbol.level_count || !pairmap_get(&program->is_own_module, frame->module, 0))
		return NO_FUNCTION;
	return pairmap_get(&program->by_start, frame->symbol.start, 0) - 1;
}

const char *program_symbol(const struct program *program, size_t function)
{
	const struct location symbol = frame_location(
		program_frame(program, program->functions.items[function]->frame), 0);
	return dictionary_string(program->export->dict, symbol.linkage_name ?: symbol.function);
}

const struct insn *program_branch_insn(const struct program *program, const struct listing *listing,
				       const struct code_edge *edge)
{
	if (enters_or_leaves_kernel(program, edge->jump))
		return NULL;
	const uint64_t offset = offset_in_function(program_frame(program, edge->jump.from));
	const size_t index = listing_insn_at(listing, offset);
	const struct insn *insn = index == NO_INSN ? NULL : &listing->insns.items[index];
	return insn && insn->offset == offset && insn->kind != INSN_PLAIN && insn->kind != INSN_DATA
		       ? insn
		       : NULL;
}

static void leave_out(struct coverage *coverage, const char *cause, uint64_t weight)
{
	*vec_at(&coverage->by_cause, interner_add(&coverage->causes, cause, strlen(cause))) +=
		weight;
	coverage->left_out = capped_sum(coverage->left_out, weight);
}

/* Every branch into a function but a record's last should begin a run that fits its code. */
static void count_fit(struct coverage *coverage, const struct program *program, size_t index,
		      const struct counted_listing *counted)
{
	const struct code_function *function = program->functions.items[index];
	if (!program->has_branches) {
		coverage->astray += counted->stray_hits.samples;
		coverage->fitting += function->self.samples - counted->stray_hits.samples;
		return;
	}
	uint64_t arrivals = 0, runs = 0;
	vec_each(&function->arrivals, edge)
		arrivals += edge->count;
	vec_each(&function->runs, run)
		runs += run->count;
	const uint64_t fitting = runs - counted->stray_runs;
	coverage->fitting += fitting;
	coverage->astray += arrivals - pairmap_get(&program->last_arrivals, index, 0) - fitting;
}

static bool visit_all(const struct program *program, program_visitor *visit, void *context,
		      struct coverage *coverage, struct error *err)
{
	leave_out(coverage,
		  "it has no symbols there; give pd-symbolize --search DIR with an unstripped copy",
		  program->unnamed_weight);
	for (size_t i = 0; i < program->functions.count; i++) {
		const struct code_function *function = program->functions.items[i];
		AUTO(counted_listing) *counted = counted_listing_new(program->code, function, err);
		if (!counted)
			return false;
		const char *why_not = counted->listing->insns.count
					      ? visit(context, i, counted)
					      : counted->listing->why_not ?: "it has no code there";
		/* Stubs are the linker's work, so a compiler does not miss them. */
		if (is_plt_stub(program_symbol(program, i)))
			continue;
		const uint64_t weight = weight_of(program, function);
		if (why_not) {
			leave_out(coverage, why_not, weight);
		} else {
			coverage->taken = capped_sum(coverage->taken, weight);
			count_fit(coverage, program, i, counted);
		}
	}
	return true;
}

static const char *main_cause(const struct coverage *coverage)
{
	size_t heaviest = 0;
	for (size_t i = 1; i < coverage->by_cause.count; i++)
		if (coverage->by_cause.items[i] > coverage->by_cause.items[heaviest])
			heaviest = i;
	return coverage->left_out ? coverage->causes.keys.items[heaviest].bytes
				  : "none of its own functions was sampled; record for longer";
}

static bool judge_coverage(const struct program *program, const struct coverage *coverage,
			   struct error *err)
{
	const struct plan *plan = program->export->plan;
	if (!coverage->taken)
		return fail(err, "--%s can say nothing of %s: %s", plan->format_name, program->name,
			    main_cause(coverage));

	const double astray = percent(coverage->astray, coverage->fitting);
	AUTO_FREE char *misfit = xasprintf(
		"%.1f%% of the %s in %s do not fit its instructions; give pd-symbolize the very build that ran%s",
		astray, program->has_branches ? "runs between branches" : "samples", program->name,
		program->has_branches ? ", and record every kind of branch, with " RECORD_BRANCHES
				      : "");
	if (astray > MOST_PERCENT_ASTRAY)
		return fail(err, "%s", misfit);
	if (plan->reading.inputs.quiet)
		return true;
	if (astray >= LEAST_PERCENT_TOLD)
		tell("%s", misfit);
	const double left_out = percent(coverage->left_out, coverage->taken);
	if (left_out >= LEAST_PERCENT_TOLD)
		tell("the profile lacks %.1f%% of the %s in %s: %s", left_out,
		     program->has_branches ? "branches" : "samples", program->name,
		     main_cause(coverage));
	return true;
}

static void tell_of_estimates(const struct program *program)
{
	const struct run_totals totals = code_profile_totals(program->code, program->event);
	const char *lack = "no branch records";
	const char *cure = "record with " RECORD_BRANCHES " if the processor can";
	if (totals.filtered)
		lack = "records of only some kinds of branch";
	else if (totals.branches)
		lack = "no runs between recorded branches";
	else if (program->export->dict->events.items[program->event].branch_filter)
		cure = "the recording had them, and pd-aggregate --samples keeps them with -b";
	tell("%s has %s, so the counts are estimated from where samples fell, which makes a poorer profile; %s",
	     program->name, lack, cure);
}

static void tell_of_unused_samples(const struct program *program)
{
	const uint64_t filtered = code_profile_totals(program->code, program->event).filtered;
	if (filtered)
		tell("%" PRIu64
		     " samples were left out, since their records hold only some kinds of branch; make every recording with " RECORD_BRANCHES,
		     filtered);
	const uint64_t plain = program->samples_without_branches;
	if (plain && 100.0 * plain >= (double)LEAST_PERCENT_TOLD * program->samples)
		tell("%" PRIu64
		     " samples in %s were left out, since they have no branch records and others do; make every recording with " RECORD_BRANCHES,
		     plain, program->name);
}

bool program_visit(const struct program *program, program_visitor *visit, void *context,
		   struct error *err)
{
	struct coverage coverage = { 0 };
	const bool serves = visit_all(program, visit, context, &coverage, err) &&
			    judge_coverage(program, &coverage, err);
	const bool tells = serves && !program->export->plan->reading.inputs.quiet;
	if (tells && program->has_branches)
		tell_of_unused_samples(program);
	else if (tells)
		tell_of_estimates(program);
	interner_release(&coverage.causes);
	vec_release(&coverage.by_cause);
	return serves;
}
