/* Adds nodes to a tree by C's rules of types, and works out those that are constant.
 *
 * Whatever is wrong with the text sets `failed`, and gives node 0. So a parser may go on, and check
 * once at the end. */
#ifndef PD_FORMAT_NODES_H
#define PD_FORMAT_NODES_H
#include "cmd/pd-format/fields/node_tree.h"
#include "cmd/pd-format/fields/tokens.h"

#define MOST_DEPTH 100
#define TYPE_INT ((struct value_type){ VALUE_INTEGER, 4, true })
#define TYPE_TEXT ((struct value_type){ VALUE_TEXT, 1, false })

struct node_maker {
	struct tree *tree;
	bool failed;
};

static inline node_id node_fail(struct node_maker *maker)
{
	maker->failed = true;
	return 0;
}

/* Borrowed until the next node is made. */
static inline const struct node *node_at(const struct node_maker *maker, node_id id)
{
	return &maker->tree->nodes.items[id];
}

node_id node_add(struct node_maker *maker, struct node node);
node_id node_constant(struct node_maker *maker, struct value_type type, uint64_t value);
/* Of a number or a character. */
node_id node_of_token(struct node_maker *maker, struct token token);
/* `as_bytes` takes even an integer as the bytes that it is made of. */
node_id node_field(struct node_maker *maker, struct token name, bool as_bytes);
node_id node_binary(struct node_maker *maker, enum operation operation, node_id a, node_id b);
node_id node_choice(struct node_maker *maker, node_id condition, node_id yes, node_id no);
node_id node_index(struct node_maker *maker, node_id array, node_id index);

/* What stands in the brackets of a cast. */
struct type_name {
	struct value_type type; /* of what it points to, if it is a pointer */
	bool is_pointer, is_bool;
};

/* Moves `token` over such a name. False if it is none. */
bool type_name_take(struct token *token, uint8_t long_size, struct type_name *name);
node_id node_cast(struct node_maker *maker, struct type_name to, node_id operand);

#endif
