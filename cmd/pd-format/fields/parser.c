#include "cmd/pd-format/fields/parser.h"

#include "cmd/pd-format/fields/nodes.h"

struct parser {
	struct node_maker maker;
	struct token token;
	unsigned depth;
};

static node_id expression(struct parser *in);
static node_id unary(struct parser *in);

static struct token take(struct parser *in)
{
	const struct token token = in->token;
	in->token = token_after(token);
	return token;
}

static bool accept(struct parser *in, const char *text)
{
	return !in->maker.failed && token_is(in->token, text) && take(in).size;
}

static void expect(struct parser *in, const char *text)
{
	in->maker.failed |= !accept(in, text);
}

static node_id next_argument(struct parser *in)
{
	expect(in, ",");
	return expression(in);
}

static node_id literal(struct parser *in)
{
	struct buffer *strings = &in->maker.tree->strings;
	const size_t start = strings->size;
	for (; in->token.kind == TOKEN_STRING; take(in))
		token_unescape(strings, in->token.text + 1, in->token.size - 2);
	buffer_add_char(strings, '\0');
	return node_add(&in->maker, (struct node){ OP_LITERAL, TYPE_TEXT, .value = start });
}

/* The rest of __print_flags() or __print_symbolic(): , { 1, "ONE" }, ...
 * A name whose value the kernel left as a word is left out, so that value is shown as a number. */
static node_id named_values(struct parser *in, struct node node)
{
	struct tree *tree = in->maker.tree;
	node.value = tree->names.count;
	for (bool has_ended = false; accept(in, ",") && accept(in, "{"); expect(in, "}")) {
		if (token_is(in->token, "}"))
			continue;
		const node_id value_id = expression(in), name_id = next_argument(in);
		const struct node *value = node_at(&in->maker, value_id);
		const struct node *name = node_at(&in->maker, name_id);
		has_ended |= name->operation == OP_CONSTANT;
		if (has_ended || value->has_unknown)
			continue;
		if (value->operation != OP_CONSTANT || name->operation != OP_LITERAL ||
		    tree->names.count != node.value + node.count++)
			return node_fail(&in->maker);
		vec_push(&tree->names, (struct value_name){ value->value, name->value });
	}
	return node_add(&in->maker, node);
}

static node_id length_of(struct parser *in, node_id bytes)
{
	return node_add(
		&in->maker,
		(struct node){ OP_LENGTH, { VALUE_INTEGER, 4, false }, .operands = { bytes } });
}

static node_id field_helper(struct parser *in, enum operation operation)
{
	const node_id bytes = node_field(&in->maker, take(in), true);
	if (accept(in, "[")) {
		const node_id part = node_of_token(&in->maker, take(in));
		expect(in, "]");
		struct node *nodes = in->maker.tree->nodes.items;
		if (in->maker.failed || nodes[part].value >= trace_field_parts(nodes[bytes].field))
			return node_fail(&in->maker);
		nodes[bytes].value = nodes[part].value;
	}
	if (operation == OP_FIELD)
		return bytes;
	if (operation == OP_LENGTH)
		return length_of(in, bytes);
	struct node node = { operation, TYPE_TEXT, .operands = { bytes } };
	if (operation == OP_ARRAY) {
		const node_id size = node.operands[2] = next_argument(in);
		if (node_at(&in->maker, size)->operation != OP_CONSTANT)
			return node_fail(&in->maker);
		node.operands[1] = node_binary(&in->maker, OP_DIVIDE, length_of(in, bytes), size);
	}
	return node_add(&in->maker, node);
}

static node_id value_helper(struct parser *in, enum operation operation, size_t arguments)
{
	struct node node = { operation, TYPE_TEXT, .operands = { expression(in) } };
	for (size_t i = 1; i < arguments; i++)
		node.operands[i] = next_argument(in);
	if (operation == OP_CAST)
		return node.operands[0];
	if (operation == OP_FLAGS && node_at(&in->maker, node.operands[1])->operation != OP_LITERAL)
		return node_fail(&in->maker);
	return operation == OP_FLAGS || operation == OP_SYMBOLIC ? named_values(in, node)
								 : node_add(&in->maker, node);
}

static node_id call(struct parser *in, struct token name)
{
	static const struct {
		const char *name;
		enum operation operation;
		size_t arguments; /* 0 if it takes the name of a field */
	} HELPERS[] = {
		{ "__get_str", OP_FIELD, 0 },
		{ "__get_rel_str", OP_FIELD, 0 },
		{ "__get_dynamic_array", OP_FIELD, 0 },
		{ "__get_rel_dynamic_array", OP_FIELD, 0 },
		{ "__get_sockaddr", OP_FIELD, 0 },
		{ "__get_rel_sockaddr", OP_FIELD, 0 },
		{ "__get_dynamic_array_len", OP_LENGTH, 0 },
		{ "__get_rel_dynamic_array_len", OP_LENGTH, 0 },
		{ "__get_bitmask", OP_BITMASK, 0 },
		{ "__get_rel_bitmask", OP_BITMASK, 0 },
		{ "__get_cpumask", OP_CPU_LIST, 0 },
		{ "__get_rel_cpumask", OP_CPU_LIST, 0 },
		{ "__print_dynamic_array", OP_ARRAY, 0 },
		{ "__print_flags", OP_FLAGS, 2 },
		{ "__print_flags_u64", OP_FLAGS, 2 },
		{ "__print_symbolic", OP_SYMBOLIC, 1 },
		{ "__print_symbolic_u64", OP_SYMBOLIC, 1 },
		{ "__print_hex", OP_HEX, 2 },
		{ "__print_hex_str", OP_HEX_STRING, 2 },
		{ "__print_array", OP_ARRAY, 3 },
		{ "__builtin_expect", OP_CAST, 2 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(HELPERS); i++)
		if (token_is(name, HELPERS[i].name))
			return HELPERS[i].arguments ? value_helper(in, HELPERS[i].operation,
								   HELPERS[i].arguments)
						    : field_helper(in, HELPERS[i].operation);
	return node_fail(&in->maker);
}

static node_id size_of(struct parser *in)
{
	const uint8_t long_size = in->maker.tree->format->long_size;
	const struct value_type type = { VALUE_INTEGER, long_size, false };
	struct token after = in->token;
	struct type_name name;
	if (type_name_take(&after, long_size, &name) && (name.is_pointer || name.type.size)) {
		in->token = after;
		return node_constant(&in->maker, type,
				     name.is_pointer ? long_size : name.type.size);
	}
	const node_id operand = expression(in);
	const struct trace_field *field = node_at(&in->maker, operand)->field;
	return field && field->place == TRACE_FIXED ? node_constant(&in->maker, type, field->size)
						    : node_fail(&in->maker);
}

static node_id field(struct parser *in, bool as_bytes)
{
	expect(in, "->");
	const struct token name = take(in);
	if (!token_is(name, "ent") || !accept(in, "."))
		return node_field(&in->maker, name, as_bytes);
	/* The kernel's own name for the fields that every event has. */
	const struct token member = take(in);
	AUTO_FREE char *common = xasprintf("common_%.*s", (int)member.size, member.text);
	return node_field(&in->maker, token_at(common), as_bytes);
}

static node_id primary(struct parser *in)
{
	if (in->token.kind == TOKEN_STRING)
		return literal(in);
	const struct token token = take(in);
	if (token.kind == TOKEN_NUMBER || token.kind == TOKEN_CHARACTER)
		return node_of_token(&in->maker, token);
	if (token_is(token, "REC"))
		return field(in, false);
	if (token_is(token, "true") || token_is(token, "false"))
		return node_constant(&in->maker, TYPE_INT, *token.text == 't');
	node_id inside;
	if (token_is(token, "(") && token_is(in->token, "REC") &&
	    token_is(token_after(in->token), ")")) {
		in->token = token_after(token_after(in->token));
		return field(in, false);
	}
	if (token_is(token, "("))
		inside = expression(in);
	else if (token.kind != TOKEN_WORD)
		return node_fail(&in->maker);
	else if (accept(in, "("))
		inside = token_is(token, "sizeof") ? size_of(in) : call(in, token);
	else
		return node_add(&in->maker, (struct node){ OP_UNKNOWN, .type = TYPE_INT });
	expect(in, ")");
	return inside;
}

/* Without the kernel's headers, only what follows tells (gfp_t)1 from (SOME_FLAG) | 1. */
static bool take_cast(struct parser *in, struct type_name *name)
{
	struct token token = token_after(in->token);
	if (!token_is(in->token, "(") ||
	    !type_name_take(&token, in->maker.tree->format->long_size, name))
		return false;
	token = token_after(token);
	if (!name->is_pointer && !name->type.size && token.kind == TOKEN_SIGN &&
	    !token_is(token, "(") && !token_is(token, "~") && !token_is(token, "!"))
		return false;
	in->token = token;
	return token.kind != TOKEN_END || node_fail(&in->maker);
}

static node_id prefixed(struct parser *in)
{
	struct node_maker *maker = &in->maker;
	struct type_name name;
	if (take_cast(in, &name))
		return node_cast(maker, name, unary(in));
	if (accept(in, "-"))
		return node_binary(maker, OP_SUBTRACT, 0, unary(in));
	if (accept(in, "+"))
		return node_binary(maker, OP_ADD, 0, unary(in));
	if (accept(in, "!"))
		return node_binary(maker, OP_EQUAL, 0, unary(in));
	if (accept(in, "*"))
		return node_index(maker, unary(in), 0);
	if (accept(in, "~")) {
		const node_id operand = unary(in);
		return node_binary(maker, OP_XOR, operand, node_constant(maker, TYPE_INT, -1));
	}
	if (accept(in, "&"))
		return accept(in, "REC") ? field(in, true) : node_fail(maker);
	node_id node = primary(in);
	for (; accept(in, "["); expect(in, "]"))
		node = node_index(maker, node, expression(in));
	return node;
}

/* Every recursion of the parser passes through here. */
static node_id nested(struct parser *in, node_id (*parse)(struct parser *in))
{
	if (in->maker.failed || in->depth == 2 * MOST_DEPTH)
		return node_fail(&in->maker);
	in->depth++;
	const node_id node = parse(in);
	in->depth--;
	return node;
}

static node_id unary(struct parser *in)
{
	return nested(in, prefixed);
}

static node_id binary(struct parser *in, unsigned least_binding)
{
	static const struct {
		const char *sign;
		enum operation operation;
		unsigned binding;
	} OPERATORS[] = {
		{ "||", OP_EITHER, 0 },	     { "&&", OP_BOTH, 1 },     { "|", OP_OR, 2 },
		{ "^", OP_XOR, 3 },	     { "&", OP_AND, 4 },       { "==", OP_EQUAL, 5 },
		{ "!=", OP_UNEQUAL, 5 },     { "<", OP_LESS, 6 },      { ">", OP_GREATER, 6 },
		{ "<=", OP_AT_MOST, 6 },     { ">=", OP_AT_LEAST, 6 }, { "<<", OP_SHIFT_LEFT, 7 },
		{ ">>", OP_SHIFT_RIGHT, 7 }, { "+", OP_ADD, 8 },       { "-", OP_SUBTRACT, 8 },
		{ "*", OP_MULTIPLY, 9 },     { "/", OP_DIVIDE, 9 },    { "%", OP_REMAINDER, 9 },
	};
	for (node_id left = unary(in);;) {
		size_t i = 0;
		while (i < ARRAY_SIZE(OPERATORS) &&
		       (OPERATORS[i].binding < least_binding || !accept(in, OPERATORS[i].sign)))
			i++;
		if (i == ARRAY_SIZE(OPERATORS))
			return left;
		left = node_binary(&in->maker, OPERATORS[i].operation, left,
				   binary(in, OPERATORS[i].binding + 1));
	}
}

static node_id conditional(struct parser *in)
{
	const node_id condition = binary(in, 0);
	if (!accept(in, "?"))
		return condition;
	const node_id yes = expression(in);
	expect(in, ":");
	return node_choice(&in->maker, condition, yes, expression(in));
}

static node_id expression(struct parser *in)
{
	return nested(in, conditional);
}

node_id parse_argument(struct tree *tree, const char **text)
{
	struct parser in = { .maker.tree = tree, .token = token_at(*text) };
	if (!tree->nodes.count)
		vec_push(&tree->nodes, (struct node){ .type = TYPE_INT });
	const node_id root = expression(&in);
	*text = in.token.text;
	return in.maker.failed ? 0 : root;
}
