#include "cmd/pd-format/compilers/source_tree.h"

#include "cmd/pd-format/compilers/estimate.h"
#include "cmd/pd-format/compilers/source_names.h"

/* Lines move as their body grows. */
struct line_handle {
	struct tree_body *body;
	uint32_t index;
};

/* A branch to the start of a function, whose name may not be known yet. */
struct pending_call {
	struct line_handle from;
	size_t callee;
	uint64_t count;
};

struct builder {
	struct source_tree *tree;
	const struct tree_dialect *dialect;
	const struct program *program;
	char *no_lines; /* the cause and the cure */
	struct pairmap body_index, line_index, call_index;
	VEC(uint32_t) entry_names; /* by function; 0 if a branch to its start is no call */
	VEC(struct pending_call) calls;
	struct buffer spelling;
	/* Of the function at hand. */
	const char *symbol;
	const struct listing *listing;
	VEC(struct tree_body *) place_bodies;
};

static uint32_t position_code(struct tree_position position)
{
	return (uint32_t)position.line << 16 | position.discriminator;
}

static const struct source_place *place_at(const struct builder *builder, uint32_t place)
{
	return &builder->listing->places.items[place];
}

static struct tree_position position_of(const struct builder *builder, uint32_t place,
					uint32_t *turns)
{
	const struct location *at = &place_at(builder, place)->location;
	return (struct tree_position){ at->line - at->declaration_line,
				       builder->dialect->discriminator(at->discriminator, turns) };
}

static uint32_t name_of(struct builder *builder, uint32_t place)
{
	const char *name = source_name(builder->program->export->dict, place_at(builder, place),
				       builder->symbol);
	builder->spelling.size = 0;
	builder->dialect->spell(&builder->spelling, name);
	return interner_add(&builder->tree->names, builder->spelling.bytes, builder->spelling.size);
}

static struct tree_body *body_in(struct builder *builder, struct tree_body *outer,
				 struct tree_position position, uint32_t name)
{
	const uint64_t key = (uint64_t)position_code(position) << 32 | name;
	const uint64_t number = pairmap_get(&builder->body_index, (uintptr_t)outer, key);
	if (number)
		return outer->inlined.items[number - 1];
	struct tree_body *body = xmalloc(sizeof(*body));
	*body = (struct tree_body){ .name = name, .position = position };
	vec_push(&builder->tree->bodies, body);
	vec_push(&outer->inlined, body);
	pairmap_put(&builder->body_index, (uintptr_t)outer, key, outer->inlined.count);
	return body;
}

static struct tree_body *body_of(struct builder *builder, uint32_t place)
{
	struct tree_body **body = &builder->place_bodies.items[place];
	if (*body)
		return *body;
	const uint32_t outer = place_at(builder, place)->outer;
	struct tree_body *caller = outer ? body_of(builder, outer) : &builder->tree->top;
	uint32_t turns;
	const struct tree_position call =
		outer ? position_of(builder, outer, &turns) : (struct tree_position){ 0 };
	return *body = body_in(builder, caller, call, name_of(builder, place));
}

static struct line_handle line_of(struct builder *builder, uint32_t place, uint32_t *turns)
{
	struct tree_body *body = body_of(builder, place);
	const struct tree_position position = position_of(builder, place, turns);
	const uint32_t code = position_code(position);
	const uint64_t number = pairmap_get(&builder->line_index, (uintptr_t)body, code);
	if (number)
		return (struct line_handle){ body, number - 1 };
	vec_push(&body->lines, (struct tree_line){ .position = position });
	pairmap_put(&builder->line_index, (uintptr_t)body, code, body->lines.count);
	return (struct line_handle){ body, body->lines.count - 1 };
}

/* A line that never ran gets its 0, which tells the compiler that it is cold. */
static void add_insn(struct builder *builder, const struct insn *insn, uint64_t count)
{
	if (!insn->place)
		return;
	uint32_t turns;
	const struct line_handle at = line_of(builder, insn->place, &turns);
	struct tree_line *line = &at.body->lines.items[at.index];
	if (line->count < capped_product(count, turns))
		line->count = capped_product(count, turns);
	at.body->bytes_run = capped_sum(at.body->bytes_run, capped_product(count, insn->size));
}

static void add_call(struct builder *builder, const struct code_edge *edge)
{
	const struct program *program = builder->program;
	const size_t callee = program_find(program, edge->jump.to);
	if (callee == NO_FUNCTION || offset_in_function(program_frame(program, edge->jump.to)))
		return;
	const struct insn *insn = program_branch_insn(program, builder->listing, edge);
	if (!insn || !insn->place ||
	    (insn->target != NO_ADDRESS && !builder->dialect->lists_direct_calls))
		return;
	uint32_t turns;
	vec_push(&builder->calls, (struct pending_call){ line_of(builder, insn->place, &turns),
							 callee, edge->count });
}

/* Returns how often the function was entered. */
static uint64_t add_branches(struct builder *builder, const struct code_function *function,
			     const struct counted_listing *counted)
{
	for (size_t i = 0; function->runs.count && i < counted->listing->insns.count; i++)
		add_insn(builder, &counted->listing->insns.items[i], counted->counts[i].executions);
	vec_each(&function->edges, edge)
		add_call(builder, edge);
	return function->entries;
}

/* Likewise. It was entered, even if its first block has no sample. */
static uint64_t add_samples(struct builder *builder, const struct code_function *function,
			    const struct counted_listing *counted)
{
	if (!function->self.samples)
		return 0;
	AUTO_FREE uint64_t *executions = estimate_executions(counted);
	for (size_t i = 0; i < counted->listing->insns.count; i++)
		add_insn(builder, &counted->listing->insns.items[i], executions[i]);
	return executions[0] ?: 1;
}

static bool is_too_deep(const struct listing *listing)
{
	AUTO_FREE uint32_t *depths = xcalloc(listing->places.count, sizeof(*depths));
	for (size_t i = 1; i < listing->places.count; i++) {
		depths[i] = depths[listing->places.items[i].outer] + 1;
		if (depths[i] > DEEPEST_INLINING)
			return true;
	}
	return false;
}

/* The first place in the function itself that has a declaration to count from; or 0. */
static uint32_t own_place(const struct listing *listing)
{
	for (size_t i = 1; i < listing->places.count; i++)
		if (!listing->places.items[i].outer &&
		    listing->places.items[i].location.declaration_line)
			return i;
	return 0;
}

static const char *add_function(void *context, size_t index, const struct counted_listing *counted)
{
	struct builder *builder = context;
	const struct code_function *function = builder->program->functions.items[index];
	const uint32_t place = own_place(counted->listing);
	if (!place)
		return builder->no_lines;
	if (is_too_deep(counted->listing))
		return "its debug information nests inlined calls too deeply to be true; rebuild it";
	builder->symbol = program_symbol(builder->program, index);
	builder->listing = counted->listing;
	builder->place_bodies.count = 0;
	(void)vec_at(&builder->place_bodies, counted->listing->places.count);

	const uint64_t entries = builder->program->has_branches
					 ? add_branches(builder, function, counted)
					 : add_samples(builder, function, counted);
	if (!entries)
		return NULL;
	struct tree_body *body = body_of(builder, place);
	const char *name = source_tree_name(builder->tree, body->name);
	if (is_piece_of(builder->symbol, name))
		return NULL;
	body->entries = capped_sum(body->entries, entries);
	/* GCC would turn an indirect call into one of that name, which would not link. */
	if (!is_abstract_destructor(name))
		*vec_at(&builder->entry_names, index) = body->name;
	return NULL;
}

static void name_calls(struct builder *builder)
{
	vec_each(&builder->calls, pending) {
		const uint32_t callee = *vec_at(&builder->entry_names, pending->callee);
		if (!callee)
			continue;
		struct tree_line *line = &pending->from.body->lines.items[pending->from.index];
		uint64_t number = pairmap_get(&builder->call_index, (uintptr_t)line, callee);
		if (!number) {
			vec_push(&line->calls, (struct tree_call){ .callee = callee });
			number = line->calls.count;
			pairmap_put(&builder->call_index, (uintptr_t)line, callee, number);
		}
		struct tree_call *call = &line->calls.items[number - 1];
		call->count = capped_sum(call->count, pending->count);
	}
}

static int compare_names(const struct source_tree *tree, uint32_t a, uint32_t b)
{
	return strcmp(source_tree_name(tree, a), source_tree_name(tree, b));
}

static int compare_calls(const void *left, const void *right, void *tree)
{
	const struct tree_call *a = left, *b = right;
	return COMPARE(b->count, a->count) ?: compare_names(tree, a->callee, b->callee);
}

static int compare_lines(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct tree_line *a = left, *b = right;
	return COMPARE(position_code(a->position), position_code(b->position));
}

static int compare_inlined(const void *left, const void *right, void *tree)
{
	const struct tree_body *const *a = left, *const *b = right;
	return COMPARE(position_code((*a)->position), position_code((*b)->position))
		       ?: compare_names(tree, (*a)->name, (*b)->name);
}

static int compare_functions(const void *left, const void *right, void *tree)
{
	const struct tree_body *const *a = left, *const *b = right;
	return COMPARE((*b)->bytes_run, (*a)->bytes_run) ?: compare_inlined(a, b, tree);
}

static void sum_and_sort(struct source_tree *tree)
{
	/* A body is newer than the one that it was inlined in. */
	for (size_t i = tree->bodies.count; i--;) {
		struct tree_body *body = tree->bodies.items[i];
		vec_each(&body->inlined, inlined)
			body->bytes_run = capped_sum(body->bytes_run, (*inlined)->bytes_run);
		vec_each(&body->lines, line)
			vec_sort(&line->calls, compare_calls, tree);
		vec_sort(&body->lines, compare_lines, NULL);
		vec_sort(&body->inlined, compare_inlined, tree);
	}
	vec_sort(&tree->top.inlined, compare_functions, tree);
}

static void builder_release(struct builder *builder)
{
	free(builder->no_lines);
	pairmap_release(&builder->body_index);
	pairmap_release(&builder->line_index);
	pairmap_release(&builder->call_index);
	vec_release(&builder->entry_names);
	vec_release(&builder->calls);
	buffer_release(&builder->spelling);
	vec_release(&builder->place_bodies);
}

struct source_tree *source_tree_read(struct export *export, const struct tree_dialect *dialect,
				     struct error *err)
{
	AUTO(program) *program = program_read(export, err);
	if (!program)
		return NULL;
	AUTO(source_tree) *tree = xcalloc(1, sizeof(*tree));
	interner_add(&tree->names, "", 0);
	__attribute__((cleanup(builder_release))) struct builder builder = {
		.tree = tree,
		.dialect = dialect,
		.program = program,
		.no_lines = xasprintf(
			"debug information is missing; build with %s, or run pd-symbolize without --no-inline, and with --search DIR if there is a debug file",
			dialect->debug_flags),
	};
	if (!program_visit(program, add_function, &builder, err))
		return NULL;
	name_calls(&builder);
	sum_and_sort(tree);
	return TAKE(tree);
}

void source_tree_free(struct source_tree *tree)
{
	if (!tree)
		return;
	vec_each(&tree->bodies, body) {
		vec_each(&(*body)->lines, line)
			vec_release(&line->calls);
		vec_release(&(*body)->lines);
		vec_release(&(*body)->inlined);
		free(*body);
	}
	vec_release(&tree->bodies);
	vec_release(&tree->top.inlined);
	interner_release(&tree->names);
	free(tree);
}
