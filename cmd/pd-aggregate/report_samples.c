/* The table of samples, with its children columns and call trees. */
#include "cmd/pd-aggregate/call_tree.h"
#include "cmd/pd-aggregate/report.h"
#include "cmd/pd-aggregate/row_costs.h"
#include "cmd/pd-aggregate/stretch_queue.h"
#include "common/table/columns.h"

static void add_columns(struct table *table, const struct plan *plan)
{
	const struct graph_spec *graph = &plan->graph;
	if (plan->children)
		table_add_standard_columns(table, "children children_period");
	if (graph->style == GRAPH_NONE)
		return;
	table_add_standard_columns(table, plan->history ? "depth frame cycles predicted iterations"
							: "depth frame");
	const char *style = graph->style == GRAPH_TREE	    ? "graph"
			    : graph->style == GRAPH_FRACTAL ? "fractal"
							    : "flat";
	AUTO_FREE char *drawing =
		xasprintf("%s,%s", style, graph->order == ORDER_CALLER ? "caller" : "callee");
	table_add_meta(table, "call-graph", drawing);
	if (graph->value)
		table_add_meta(table, "call-graph-value", graph->value);
}

static void add_tree_cells(struct report *report, uint32_t depth, const char *frame,
			   const struct branch_stats *stats)
{
	table_add_number(report->table, depth);
	table_add_text(report->table, frame);
	if (!report->plan->history)
		return;
	table_add_decimal(report->table, mean(stats->cycles, stats->timed), 2);
	table_add_decimal(report->table,
			  100 * mean(stats->judged - stats->mispredicted, stats->judged), 2);
	table_add_decimal(report->table, mean(stats->turns, stats->loops), 2);
}

static void add_node_text(struct buffer *text, const struct steps *steps,
			  const struct tree_node *node)
{
	buffer_add_text(text, steps_caption(steps, node->caption));
	if (node->stats.turns <= node->stats.loops)
		return;
	buffer_printf(text, " iter:%.1f", mean(node->stats.turns, node->stats.loops));
	if (text->bytes[text->size - 1] == '0')
		text->size -= strlen(".0");
}

static void add_tree(struct report *report, const struct steps *steps, const struct ranked_row *row,
		     struct tree_nodes nodes)
{
	const struct graph_spec *graph = &report->plan->graph;
	bool folded = graph->style == GRAPH_FOLDED;
	AUTO_BUFFER text = { 0 };
	uint64_t lines = 0;
	for (size_t i = 0; i < nodes.count && (!graph->node_limit || lines < graph->node_limit);
	     i++) {
		const struct tree_node *node = &nodes.items[i];
		add_node_text(&text, steps, node);
		if (folded && i + 1 < nodes.count && node[1].depth > 1) {
			buffer_add_char(&text, ';');
			continue;
		}
		report_add_line(report, row, node->weight, node->whole_period);
		for (int column = 0; report->plan->children && column < 2; column++)
			table_add_text(report->table, NULL);
		add_tree_cells(report, folded ? 1 : node->depth, buffer_text(&text),
			       folded ? &(struct branch_stats){ 0 } : &node->stats);
		text.size = 0;
		lines++;
	}
}

static bool has_tree(struct report *report, const struct ranked_row *row)
{
	const struct graph_spec *graph = &report->plan->graph;
	const uint64_t whole = vec_at(&report->totals, row->event)->period;
	if (graph->style == GRAPH_NONE || row->only_lends_keys)
		return false;
	return graph->style == GRAPH_FRACTAL ||
	       reaches_percent(row->weight.first, whole, graph->threshold);
}

static bool add_rows(struct report *report, struct call_paths *paths, row_costs *costs,
		     const struct pruner *pruner, struct error *err)
{
	const struct plan *plan = report->plan;
	AUTO(call_tree) *tree = call_tree_new(paths, &plan->graph);
	AUTO(stretch_queue) *queue = stretch_queue_new(paths, pruner);
	vec_each(&report->ranking.rows, row)
		if (has_tree(report, row))
			stretch_queue_add(queue, row->row, vec_at(costs, row->row)->stretch_count,
					  vec_at(&report->totals, row->event)->period);
	vec_each(&report->ranking.rows, row) {
		if (!table_spill(report->table, err))
			return false;
		const uint64_t whole = vec_at(&report->totals, row->event)->period;
		report_add_row(report, row);
		if (plan->children) {
			table_add_decimal(report->table, percent(row->weight.first, whole), 2);
			table_add_number(report->table, row->weight.first);
		}
		if (plan->graph.style == GRAPH_NONE)
			continue;
		add_tree_cells(report, 0, NULL, &(struct branch_stats){ 0 });
		if (has_tree(report, row))
			add_tree(report, &paths->steps, row,
				 call_tree_build(tree, stretch_queue_next(queue), whole));
	}
	return true;
}

static bool read_samples(struct report *report, struct call_paths *paths, row_costs *costs,
			 struct error *err)
{
	const struct plan *plan = report->plan;
	const bool needs_paths = plan->history || plan_shows_callers(plan);
	bool any_branches = false;
	struct sample sample;
	for (bool wanted; profile_next(report->profile, &sample, &wanted, err);) {
		any_branches |= sample.branch_count > 0;
		const bool shown = wanted && profile_shows(report->profile, sample.ip);
		if (!wanted || (!shown && !plan->children))
			continue;
		const context_id context = rows_context(report->rows, &sample);
		const place_id place =
			shown ? rows_place(report->rows, sample.ip, INNERMOST_LEVEL) : NO_PLACE;
		if (needs_paths) {
			call_paths_add(paths, &sample, context, place);
			continue;
		}
		struct row_cost *cost = vec_at(costs, rows_at(report->rows, context, place));
		cost->present = true;
		total_add(&cost->self, total_of(&sample));
	}
	if (plan->history && !any_branches)
		note_missing_branches(report->profile);
	return !error_is_set(err);
}

static bool fill_table(struct report *report, struct call_paths *paths, row_costs *costs,
		       struct error *err)
{
	call_paths_finish(paths);
	AUTO(pruner) *pruner = pruner_new(paths);
	row_costs_charge(costs, paths, pruner);
	report_count_samples(report);
	for (row_id row = 0; row < costs->count; row++) {
		const struct row_cost *cost = &costs->items[row];
		const uint64_t first =
			report->plan->children ? cost->children_period : cost->self.period;
		if (cost->present)
			vec_push(
				&report->ranking.rows,
				(struct ranked_row){ .row = row, .weight = { first, cost->self } });
	}
	if (!report_begin(report, err))
		return false;
	add_columns(report->table, report->plan);
	report_choose_fields(report);
	return add_rows(report, paths, costs, pruner, err);
}

bool report_samples(struct profile *profile, const struct plan *plan, struct table *table,
		    struct error *err)
{
	AUTO_REPORT report = { .profile = profile,
			       .plan = plan,
			       .table = table,
			       .rows = rows_new(profile->dict, &plan->keys) };
	AUTO(call_paths) *paths = call_paths_new(profile, plan, report.rows);
	row_costs costs = { 0 };
	const bool done = read_samples(&report, paths, &costs, err) &&
			  fill_table(&report, paths, &costs, err);
	vec_release(&costs);
	return done;
}
