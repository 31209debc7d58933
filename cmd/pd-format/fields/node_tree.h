/* The arguments of a `print fmt` line, as trees of nodes.
 *
 * They are C, after the kernel's preprocessor. Each node has a type that is known before any sample
 * is seen. What is constant, as most of the text is, has been worked out. A tree has no loop and
 * shares no node, and its depth is bounded, so evaluating it takes one short pass. */
#ifndef PD_FORMAT_NODE_TREE_H
#define PD_FORMAT_NODE_TREE_H
#include "common/sample/trace_format.h"

/* An index in `nodes`. Node 0 is a constant 0, and stands for a missing operand. */
typedef uint32_t node_id;

enum operation {
	OP_CONSTANT,
	OP_UNKNOWN, /* a variable, function or enumerator that only the kernel knows */
	OP_FIELD, /* `value` says which of its parts */
	OP_LITERAL, /* `value` is its place in `strings` */
	OP_CAST,
	OP_INDEX,
	OP_LENGTH, /* in bytes */
	OP_CHOICE, /* a ? b : c */
	/* C's binary operators, in which the unary ones are also expressed. */
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_ADD,
	OP_SUBTRACT,
	OP_AND,
	OP_XOR,
	OP_OR,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_LESS,
	OP_GREATER,
	OP_AT_MOST,
	OP_AT_LEAST,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_BOTH,
	OP_EITHER,
	/* The kernel's helpers, which make text. The first two have `count` names from `value` on.
	 */
	OP_FLAGS,
	OP_SYMBOLIC,
	OP_HEX,
	OP_HEX_STRING,
	OP_ARRAY,
	OP_BITMASK,
	OP_CPU_LIST,
};

enum value_kind {
	VALUE_INTEGER,
	VALUE_POINTER, /* an address in the kernel, and so only a number */
	VALUE_BYTES, /* an array in the sample */
	VALUE_TEXT,
};

struct value_type {
	enum value_kind kind;
	uint8_t size; /* of the number, or of each item of the bytes; 0 if unknown */
	bool is_signed;
};

struct node {
	enum operation operation;
	struct value_type type;
	node_id operands[3];
	uint64_t value;
	uint32_t count;
	const struct trace_field *field;
	/* Of the whole tree from here down. */
	uint32_t depth;
	bool has_unknown;
	uint64_t fields_used; /* by index; the last bit stands for all from there on */
};

struct value_name {
	uint64_t value;
	size_t name; /* its place in `strings` */
};

/* Set `format`, and zero the rest. */
struct tree {
	const struct trace_format *format;
	VEC(struct node) nodes;
	VEC(struct value_name) names;
	struct buffer strings; /* each ends in a zero byte */
};

static inline void tree_release(struct tree *tree)
{
	vec_release(&tree->nodes);
	vec_release(&tree->names);
	buffer_release(&tree->strings);
}

static inline bool type_is_number(struct value_type type)
{
	return type.kind <= VALUE_POINTER;
}

/* Cuts a number down to the type, and extends its sign. */
static inline uint64_t type_fit(struct value_type type, uint64_t value)
{
	if (!type.size || type.size >= sizeof(value))
		return value;
	const uint64_t sign = UINT64_C(1) << (8 * type.size - 1);
	value &= 2 * sign - 1;
	return type.is_signed ? (value ^ sign) - sign : value;
}

/* The type in which C does arithmetic on this one. */
static inline struct value_type type_promoted(struct value_type type)
{
	return type.size < 4 ? (struct value_type){ VALUE_INTEGER, 4, true } : type;
}

/* The same for two operands. */
static inline struct value_type type_common(struct value_type a, struct value_type b)
{
	a = type_promoted(a);
	b = type_promoted(b);
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return a.is_signed ? b : a;
}

#endif
