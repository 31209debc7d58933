/* --bolt-profile: BOLT's .fdata. It has a line for each edge between basic blocks, taken or not:
 *
 *	1 FUNCTION OFFSET 1 FUNCTION OFFSET MISPREDICTED COUNT
 *
 * Without branches it has one for each address that was sampled. BOLT distrusts all of a function's
 * profile if one edge does not fit its own graph, so an edge in doubt is left out. */
#include "cmd/pd-format/compilers/program.h"
#include "common/base/text.h"

struct point {
	size_t function; /* NO_FUNCTION: outside the binary */
	uint64_t offset;
};

struct edge {
	struct point from, to; /* a sampled address has only the first */
	uint64_t count, mispredicted;
};

/* Passes from one instruction to the next, which are an edge if a block turns out to start there.
 */
struct step {
	struct edge edge;
	bool is_after_call; /* then the count is of all the runs that begin at the second */
};

struct fdata {
	const struct program *program;
	VEC(char *) names; /* by function; NULL if it has no code */
	VEC(struct edge) edges;
	VEC(struct step) steps;
	/* By offset in the file, since the parts of a split function jump into each other. */
	struct pairmap block_starts;
};

static void fdata_release(struct fdata *fdata)
{
	vec_each(&fdata->names, name)
		free(*name);
	vec_release(&fdata->names);
	vec_release(&fdata->edges);
	vec_release(&fdata->steps);
	pairmap_release(&fdata->block_starts);
}

static void add_escaped(struct buffer *out, const char *name)
{
	AUTO_BUFFER printable = { 0 };
	text_make_printable(&printable, *name ? name : "?");
	for (const char *at = buffer_text(&printable); *at; at++) {
		if (*at == ' ' || *at == '\\')
			buffer_add_char(out, '\\');
		buffer_add_char(out, *at);
	}
}

static char *name_for_bolt(const char *symbol, uint32_t local_rank)
{
	struct buffer name = { 0 };
	add_escaped(&name, symbol);
	if (is_plt_stub(symbol))
		memcpy(name.bytes + name.size - 3, "PLT", 3);
	else if (local_rank)
		buffer_printf(&name, "/%u", local_rank);
	return buffer_text(&name);
}

static struct point point_of(const struct fdata *fdata, frame_id frame)
{
	return (struct point){ program_find(fdata->program, frame),
			       offset_in_function(program_frame(fdata->program, frame)) };
}

static uint64_t file_offset(const struct fdata *fdata, struct point point)
{
	const frame_id any = fdata->program->functions.items[point.function]->frame;
	return program_frame(fdata->program, any)->symbol.start + point.offset;
}

static void start_block(struct fdata *fdata, struct point point)
{
	pairmap_put(&fdata->block_starts, file_offset(fdata, point), 0, true);
}

static void add_taken(struct fdata *fdata, const struct code_edge *edge)
{
	vec_push(&fdata->edges,
		 (struct edge){ point_of(fdata, edge->jump.from), point_of(fdata, edge->jump.to),
				edge->count,
				edge->jump.flags & BRANCH_MISPREDICTED ? edge->count : 0 });
}

static bool starts_insn(const struct listing *listing, uint64_t offset)
{
	const size_t index = listing_insn_at(listing, offset);
	return index != NO_INSN && listing->insns.items[index].offset == offset;
}

/* Returns are no edges to BOLT. */
static void add_branches(struct fdata *fdata, size_t function, const struct listing *listing)
{
	vec_each(&fdata->program->functions.items[function]->edges, edge) {
		const struct insn *insn = program_branch_insn(fdata->program, listing, edge);
		const struct point to = point_of(fdata, edge->jump.to);
		if (!insn || insn->kind == INSN_RETURN ||
		    (to.function == function && !starts_insn(listing, to.offset)))
			continue;
		add_taken(fdata, edge);
		if (to.function != NO_FUNCTION)
			start_block(fdata, to);
	}
}

/* BOLT keeps a jump within the function in the same block as a conditional one before it. */
static bool ends_block(const struct listing *listing, const struct insn *insn)
{
	const struct insn *next = insn + 1;
	if (insn->kind != INSN_JUMP && insn->kind != INSN_RETURN)
		return false;
	return next->is_conditional || listing_jump_target(listing, next) == NO_INSN ||
	       listing_jump_target(listing, insn) == NO_INSN;
}

static void add_steps(struct fdata *fdata, size_t function, const struct counted_listing *counted)
{
	const struct listing *listing = counted->listing;
	for (size_t i = 0; i < listing->insns.count; i++) {
		const struct insn *insn = &listing->insns.items[i];
		if (insn->kind == INSN_JUMP && insn->target != NO_ADDRESS)
			start_block(fdata,
				    (struct point){ function, insn->target - listing->vaddr });
		if (i + 1 == listing->insns.count)
			break;
		const struct point here = { function, insn->offset };
		const struct point next = { function, insn[1].offset };
		if (ends_block(listing, insn))
			start_block(fdata, next);
		const bool is_call = insn->kind == INSN_CALL && !insn->is_conditional;
		const uint64_t count =
			is_call ? counted->counts[i + 1].entered
				: counted->counts[i].executions - counted->counts[i].taken;
		if (count)
			vec_push(&fdata->steps, (struct step){ { here, next, count, 0 }, is_call });
	}
}

static void add_hits(struct fdata *fdata, size_t function, const struct counted_listing *counted)
{
	for (size_t i = 0; i < counted->listing->insns.count; i++)
		if (counted->counts[i].self.samples)
			vec_push(&fdata->edges,
				 (struct edge){ .from = { function,
							  counted->listing->insns.items[i].offset },
						.to.function = NO_FUNCTION,
						.count = counted->counts[i].self.samples });
}

static const char *add_function(void *context, size_t function,
				const struct counted_listing *counted)
{
	struct fdata *fdata = context;
	const char *symbol = program_symbol(fdata->program, function);
	fdata->names.items[function] = name_for_bolt(symbol, counted->listing->local_rank);
	if (!fdata->program->has_branches) {
		add_hits(fdata, function, counted);
		return NULL;
	}
	add_branches(fdata, function, counted->listing);
	if (!is_plt_stub(symbol))
		add_steps(fdata, function, counted);
	return NULL;
}

static bool is_known(const struct fdata *fdata, struct point point)
{
	return point.function != NO_FUNCTION && fdata->names.items[point.function];
}

static void add_arrivals_from_outside(struct fdata *fdata)
{
	vec_each(&fdata->program->functions, function)
		vec_each(&(*function)->arrivals, edge)
			if (!is_known(fdata, point_of(fdata, edge->jump.from)) &&
			    is_known(fdata, point_of(fdata, edge->jump.to)) &&
			    !enters_or_leaves_kernel(fdata->program, edge->jump))
				add_taken(fdata, edge);
}

static void count_if_return(const struct fdata *fdata, struct pairmap *returns,
			    const struct code_edge *edge)
{
	const struct point to = point_of(fdata, edge->jump.to);
	if (program_find(fdata->program, edge->jump.from) != to.function &&
	    !enters_or_leaves_kernel(fdata->program, edge->jump))
		pairmap_add(returns, to.function, to.offset, edge->count);
}

/* Of the runs that begin after a call, those that came from another function fell through it. */
static void add_fall_throughs(struct fdata *fdata)
{
	struct pairmap returns = { 0 }, without_run = { 0 };
	vec_each(&fdata->program->functions, function)
		vec_each(&(*function)->arrivals, edge)
			count_if_return(fdata, &returns, edge);
	vec_each(&fdata->program->last_branches, edge)
		count_if_return(fdata, &without_run, edge);

	vec_each(&fdata->steps, step) {
		struct edge edge = step->edge;
		if (!pairmap_get(&fdata->block_starts, file_offset(fdata, edge.to), 0))
			continue;
		if (step->is_after_call) {
			const uint64_t all =
				pairmap_get(&returns, edge.to.function, edge.to.offset);
			const uint64_t last =
				pairmap_get(&without_run, edge.to.function, edge.to.offset);
			const uint64_t runs = all > last ? all - last : 0;
			edge.count = runs < edge.count ? runs : edge.count;
		}
		if (edge.count)
			vec_push(&fdata->edges, edge);
	}
	pairmap_release(&returns);
	pairmap_release(&without_run);
}

static int compare_points(struct point a, struct point b)
{
	return COMPARE(a.function, b.function) ?: COMPARE(a.offset, b.offset);
}

static int compare_edges(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct edge *a = left, *b = right;
	return compare_points(a->from, b->from) ?: compare_points(a->to, b->to);
}

static void merge_edges(struct fdata *fdata)
{
	const struct point outside = { NO_FUNCTION, 0 };
	vec_each(&fdata->edges, edge) {
		edge->from = is_known(fdata, edge->from) ? edge->from : outside;
		edge->to = is_known(fdata, edge->to) ? edge->to : outside;
	}
	vec_sort(&fdata->edges, compare_edges, NULL);
	size_t kept = 0;
	vec_each(&fdata->edges, edge) {
		const struct edge more = *edge;
		if (!kept || compare_edges(&fdata->edges.items[kept - 1], &more, NULL))
			fdata->edges.items[kept++] = (struct edge){ more.from, more.to, 0, 0 };
		struct edge *sum = &fdata->edges.items[kept - 1];
		sum->count = capped_sum(sum->count, more.count);
		sum->mispredicted = capped_sum(sum->mispredicted, more.mispredicted);
	}
	fdata->edges.count = kept;
}

static void add_point(struct buffer *text, const struct fdata *fdata, struct point point)
{
	const bool known = is_known(fdata, point);
	buffer_add_text(text, known ? "1 " : "0 ");
	buffer_add_text(text, known ? fdata->names.items[point.function] : "[unknown]");
	buffer_add_char(text, ' ');
	buffer_add_hex(text, point.offset);
	buffer_add_char(text, ' ');
}

static bool write_edges(const struct fdata *fdata, struct output *out, struct error *err)
{
	const struct program *program = fdata->program;
	struct buffer *text = output_buffer(out);
	if (!program->has_branches) {
		buffer_add_text(text, "no_lbr ");
		add_escaped(text, dictionary_event_name(program->export->dict, program->event));
		buffer_add_text(text, ":\n");
	}
	vec_each(&fdata->edges, edge) {
		add_point(text, fdata, edge->from);
		if (program->has_branches) {
			add_point(text, fdata, edge->to);
			buffer_add_decimal(text, edge->mispredicted);
			buffer_add_char(text, ' ');
		}
		buffer_add_decimal(text, edge->count);
		buffer_add_char(text, '\n');
		if (!output_drain(out, err))
			return false;
	}
	return true;
}

static bool write_samples(struct export *export, struct error *err)
{
	AUTO(program) *program = program_read(export, err);
	if (!program)
		return false;
	__attribute__((cleanup(fdata_release))) struct fdata fdata = { .program = program };
	(void)vec_at(&fdata.names, program->functions.count);
	if (!program_visit(program, add_function, &fdata, err))
		return false;
	if (program->has_branches) {
		add_arrivals_from_outside(&fdata);
		add_fall_throughs(&fdata);
	}
	merge_edges(&fdata);
	return write_edges(&fdata, export->out, err);
}

const struct format format_bolt_profile = { "bolt-profile", "the same, for llvm-bolt -data",
					    .write_samples = write_samples, .needs = NEEDS_CODE };
