/* The table of samples, with its children columns and call trees. */
#include "cmd/pd-aggregate/call_tree.h"
#include "cmd/pd-aggregate/report.h"

static void add_columns(struct table *table, const struct options *options)
{
	const struct graph_spec *graph = &options->graph;
	if (options->children) {
		table_add_column(table, "children");
		table_add_column(table, "children_period");
	}
	if (graph->style == GRAPH_NONE)
		return;
	table_add_column(table, "depth");
	table_add_column(table, "frame");
	if (options->history) {
		table_add_column(table, "cycles");
		table_add_column(table, "predicted");
		table_add_column(table, "iterations");
	}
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
	if (!report->options->history)
		return;
	table_add_decimal(report->table, mean(stats->cycles, stats->timed), 2);
	table_add_decimal(report->table,
			  100 * mean(stats->judged - stats->mispredicted, stats->judged), 2);
	table_add_decimal(report->table, mean(stats->turns, stats->loops), 2);
}

static void add_node_text(struct buffer *text, const struct steps *steps,
			  const struct tree_node *node)
{
	buffer_add_text(text, steps->labels.items[node->label].text);
	if (node->stats.turns <= node->stats.loops)
		return;
	buffer_printf(text, " iter:%.1f", mean(node->stats.turns, node->stats.loops));
	if (text->bytes[text->size - 1] == '0')
		text->size -= strlen(".0");
}

static void add_tree(struct report *report, const struct steps *steps, row_id row,
		     struct tree_nodes nodes)
{
	const struct graph_spec *graph = &report->options->graph;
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
		report_add_cells(report, row, node->weight, node->whole_period);
		for (int column = 0; report->options->children && column < 2; column++)
			table_add_text(report->table, NULL);
		add_tree_cells(report, folded ? 1 : node->depth, buffer_text(&text),
			       folded ? &(struct branch_stats){ 0 } : &node->stats);
		text.size = 0;
		lines++;
	}
}

static void rank_rows(const struct report *report, struct profile *profile, ranking *rows)
{
	const struct options *options = report->options;
	for (row_id row = 0; row < profile->weights.count; row++) {
		const struct row_weight *weight = &profile->weights.items[row];
		uint64_t first = options->children ? weight->children_period : weight->own.period;
		if (weight->present)
			vec_push(rows, (struct ranked_row){ .row = row,
							    .first = first,
							    .second = weight->own.period });
	}
	report_rank(report, rows);
}

static bool add_rows(struct report *report, struct profile *profile, struct error *err)
{
	const struct options *options = report->options;
	ranking rows = { 0 };
	rank_rows(report, profile, &rows);

	AUTO(call_tree) *tree = call_tree_new(profile, &options->graph);
	vec_each(&rows, row) {
		if (!table_spill(report->table, err))
			break;
		const struct row_weight *weight = &profile->weights.items[row->row];
		uint64_t whole = report_event_period(report, row->row);
		report_add_cells(report, row->row, weight->own, whole);
		if (options->children) {
			table_add_decimal(report->table, percent(weight->children_period, whole),
					  2);
			table_add_number(report->table, weight->children_period);
		}
		if (options->graph.style == GRAPH_NONE)
			continue;
		add_tree_cells(report, 0, NULL, &(struct branch_stats){ 0 });
		if (options->graph.style == GRAPH_FRACTAL ||
		    reaches_percent(row->first, whole, options->graph.threshold))
			add_tree(report, profile->steps, row->row,
				 call_tree_build(tree, &weight->stretches, whole));
	}
	vec_release(&rows);
	return !error_is_set(err);
}

static bool has_rows(const struct profile *profile)
{
	vec_each(&profile->weights, weight)
		if (weight->present)
			return true;
	return false;
}

bool report_samples(struct source *source, const struct options *options, struct table *table,
		    struct error *err)
{
	AUTO(profile) *profile = profile_new(source->dict, source->query, options);
	struct sample sample;
	while (source_next(source, &sample, err))
		profile_add(profile, &sample);
	if (error_is_set(err))
		return false;
	profile_finish(profile);
	source_finish(source, table, has_rows(profile));

	struct report report = { table, source->dict, profile->rows, options, { 0 } };
	for (event_id event = 0; event < source->dict->events.count; event++) {
		struct event_total total = health_total(source->health, event);
		vec_push(&report.totals, (struct weight){ total.samples, total.period });
	}
	report_begin(&report, "samples");
	add_columns(table, options);
	const bool done = add_rows(&report, profile, err);
	vec_release(&report.totals);
	return done;
}
