/* Evaluates the nodes of a tree for one sample.
 *
 * As with a cursor, a failure yields nothing and is remembered, so one check covers a whole line.
 * What fails is a read outside the sample, a division by zero, or a value of the wrong kind. */
#ifndef PD_FORMAT_VALUES_H
#define PD_FORMAT_VALUES_H
#include "cmd/pd-format/fields/node_tree.h"
#include "common/sample/sample.h"

struct evaluation {
	const struct tree *tree;
	const struct sample *sample; /* may be NULL for a node whose operands are constants */
	bool failed;
};

/* With its sign extended, if its type has one. */
uint64_t value_number(struct evaluation *run, node_id id);
struct cursor value_bytes(struct evaluation *run, node_id id);
/* Appends what %s shows. */
void value_add_text(struct evaluation *run, node_id id, struct buffer *out);
/* Appends the kernel function that a field points into. False unless pd-symbolize has named it. */
bool value_add_function(const struct evaluation *run, node_id id, bool with_offset,
			struct buffer *out);

#endif
