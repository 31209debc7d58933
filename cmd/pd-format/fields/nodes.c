#include "cmd/pd-format/fields/nodes.h"

#include <errno.h>

#include "cmd/pd-format/fields/values.h"

#define MOST_NODES 50000
#define MOST_TYPE_WORDS 8

static bool is_foldable(const struct node_maker *maker, const struct node *node)
{
	for (size_t i = 0; i < ARRAY_SIZE(node->operands); i++)
		if (node_at(maker, node->operands[i])->operation != OP_CONSTANT)
			return false;
	return node->operation >= OP_CAST && type_is_number(node->type);
}

node_id node_add(struct node_maker *maker, struct node node)
{
	struct tree *tree = maker->tree;
	node.has_unknown = node.operation == OP_UNKNOWN;
	for (size_t i = 0; i < ARRAY_SIZE(node.operands); i++) {
		const struct node *operand = node_at(maker, node.operands[i]);
		node.depth = node.depth > operand->depth ? node.depth : operand->depth + 1;
		node.has_unknown |= operand->has_unknown;
		node.fields_used |= operand->fields_used;
	}
	if (maker->failed || node.depth > MOST_DEPTH || tree->nodes.count == MOST_NODES)
		return node_fail(maker);
	const node_id id = tree->nodes.count;
	vec_push(&tree->nodes, node);
	if (is_foldable(maker, &node)) {
		struct evaluation run = { .tree = tree };
		const uint64_t value = value_number(&run, id);
		if (!run.failed)
			tree->nodes.items[id] = (struct node){ .type = node.type, .value = value };
	}
	return id;
}

node_id node_constant(struct node_maker *maker, struct value_type type, uint64_t value)
{
	return node_add(maker, (struct node){ OP_CONSTANT, type, .value = type_fit(type, value) });
}

static node_id character(struct node_maker *maker, struct token token)
{
	AUTO_BUFFER bytes = { 0 };
	token_unescape(&bytes, token.text + 1, token.size - 2);
	return bytes.size == 1 ? node_constant(maker, TYPE_INT, (uint8_t)*bytes.bytes)
			       : node_fail(maker);
}

node_id node_of_token(struct node_maker *maker, struct token token)
{
	if (token.kind == TOKEN_CHARACTER)
		return character(maker, token);
	if (token.kind != TOKEN_NUMBER)
		return node_fail(maker);
	char *suffix;
	errno = 0;
	const uint64_t value = strtoull(token.text, &suffix, 0);
	const size_t letters = token.text + token.size - suffix;
	if (errno || letters != strspn(suffix, "uUlL"))
		return node_fail(maker);
	const bool is_unsigned = strcspn(suffix, "uU") < letters;
	const size_t longs = letters - is_unsigned;
	const uint8_t size = longs > 1 ? 8 : longs ? maker->tree->format->long_size : 4;
	/* It gets the first type that holds it. Only decimal numbers keep their sign for that. */
	const uint64_t most = is_unsigned || *token.text == '0' ? UINT32_MAX : INT32_MAX;
	struct value_type type = { VALUE_INTEGER, value > most ? 8 : size, false };
	type.is_signed = !is_unsigned && !(value >> (8 * type.size - 1));
	return node_constant(maker, type, value);
}

node_id node_field(struct node_maker *maker, struct token name, bool as_bytes)
{
	const struct trace_format *format = maker->tree->format;
	AUTO_FREE char *text = xstrndup(name.text, name.size);
	const struct trace_field *field = trace_format_field(format, text);
	if (!field)
		return node_fail(maker);
	const enum value_kind kind = as_bytes || field->shape != TRACE_INTEGER ? VALUE_BYTES
				     : field->is_pointer		       ? VALUE_POINTER
									       : VALUE_INTEGER;
	const size_t index = field - format->fields.items;
	return node_add(maker,
			(struct node){ OP_FIELD,
				       { kind, field->item_size, field->is_signed },
				       .field = field,
				       .fields_used = UINT64_C(1) << (index < 63 ? index : 63) });
}

node_id node_binary(struct node_maker *maker, enum operation operation, node_id a, node_id b)
{
	const struct value_type left = node_at(maker, a)->type, right = node_at(maker, b)->type;
	const struct value_type type = operation >= OP_LESS	    ? TYPE_INT
				       : operation >= OP_SHIFT_LEFT ? type_promoted(left)
								    : type_common(left, right);
	if (operation < OP_BOTH && !(type_is_number(left) && type_is_number(right)))
		return node_fail(maker);
	/* A pointer moves in steps whose size only the kernel knows. */
	if (operation < OP_LESS && (left.kind == VALUE_POINTER || right.kind == VALUE_POINTER))
		operation = OP_UNKNOWN;
	return node_add(maker, (struct node){ operation, type, .operands = { a, b } });
}

node_id node_choice(struct node_maker *maker, node_id condition, node_id yes, node_id no)
{
	const struct value_type a = node_at(maker, yes)->type, b = node_at(maker, no)->type;
	const struct value_type type = type_is_number(a) && type_is_number(b) ? type_common(a, b)
				       : a.kind == b.kind		      ? a
									      : TYPE_TEXT;
	return node_add(maker,
			(struct node){ OP_CHOICE, type, .operands = { condition, yes, no } });
}

node_id node_index(struct node_maker *maker, node_id array, node_id index)
{
	struct value_type type = node_at(maker, array)->type;
	if (type.kind != VALUE_BYTES || !type.size)
		return node_fail(maker);
	type.kind = VALUE_INTEGER;
	return node_add(maker, (struct node){ OP_INDEX, type, .operands = { array, index } });
}

bool type_name_take(struct token *token, uint8_t long_size, struct type_name *name)
{
	AUTO_BUFFER words = { 0 };
	size_t count = 0;
	*name = (struct type_name){ 0 };
	for (; token->kind == TOKEN_WORD && count < MOST_TYPE_WORDS; *token = token_after(*token)) {
		buffer_add_text(&words, count++ ? " " : "");
		buffer_add(&words, token->text, token->size);
		name->is_bool = token_is(*token, "bool") || token_is(*token, "_Bool");
	}
	const struct trace_integer integer = trace_integer_named(buffer_text(&words), long_size);
	name->type = (struct value_type){ VALUE_INTEGER, integer.size, integer.is_signed };
	for (; token_is(*token, "*"); *token = token_after(*token)) {
		if (name->is_pointer)
			name->type = (struct value_type){ VALUE_INTEGER, long_size, false };
		name->is_pointer = true;
	}
	return count && token_is(*token, ")");
}

node_id node_cast(struct node_maker *maker, struct type_name to, node_id operand)
{
	const struct value_type from = node_at(maker, operand)->type;
	struct value_type type = to.type;
	if (!type_is_number(from) && !to.is_pointer)
		return node_fail(maker);
	if (from.kind == VALUE_TEXT)
		return operand;
	if (from.kind == VALUE_BYTES)
		type.kind = VALUE_BYTES;
	else if (to.is_pointer)
		type = (struct value_type){ VALUE_POINTER, maker->tree->format->long_size, false };
	else if (to.is_bool)
		return node_binary(maker, OP_UNEQUAL, operand, 0);
	else if (!type.size) /* Such as gfp_t. These casts are there for the kernel's checkers. */
		return operand;
	return node_add(maker, (struct node){ OP_CAST, type, .operands = { operand } });
}
