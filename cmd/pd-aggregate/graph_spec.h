/* The argument of -g, in the syntax of `perf report`. */
#ifndef PD_GRAPH_SPEC_H
#define PD_GRAPH_SPEC_H
#include "common/base/error.h"

enum graph_style {
	GRAPH_UNSET,
	GRAPH_NONE,
	GRAPH_TREE,
	GRAPH_FRACTAL,
	GRAPH_FLAT,
	GRAPH_FOLDED
};
enum graph_order {
	ORDER_UNSET,
	ORDER_CALLER,
	ORDER_CALLEE
};
/* What a node's text has, and so which frames merge into one node. */
enum graph_caption {
	CAPTION_UNSET,
	CAPTION_FUNCTION,
	CAPTION_SRCLINE,
	CAPTION_ADDRESS
};

struct graph_spec {
	enum graph_style style;
	enum graph_order order;
	enum graph_caption caption;
	double threshold; /* percent */
	uint64_t node_limit; /* for each row; 0: none */
	bool branch;
	const char *value; /* what a drawing should show: "period", "count", or NULL for percent */
};

#define GRAPH_SPEC_DEFAULT ((struct graph_spec){ .threshold = 0.5 })

/* Words may come in any order. The first number is the threshold, the second the limit. */
bool graph_spec_parse(struct graph_spec *spec, const char *text, struct error *err);

#endif
