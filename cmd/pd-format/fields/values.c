#include "cmd/pd-format/fields/values.h"

#include "cmd/pd-format/fields/byte_text.h"

static const struct node *node_of(const struct evaluation *run, node_id id)
{
	return &run->tree->nodes.items[id];
}

static uint64_t give_up(struct evaluation *run)
{
	run->failed = true;
	return 0;
}

static struct cursor field_bytes(struct evaluation *run, const struct node *node)
{
	const struct trace_field part = trace_field_part(node->field, node->value);
	const struct cursor bytes = trace_field_bytes(run->tree->format, &part, run->sample->raw,
						      run->sample->raw_size);
	run->failed |= bytes.overran;
	return bytes;
}

/* An array or a string is a pointer that is not null. */
static bool is_true(struct evaluation *run, node_id id)
{
	return !type_is_number(node_of(run, id)->type) || value_number(run, id);
}

static node_id chosen(struct evaluation *run, const struct node *choice)
{
	return choice->operands[is_true(run, choice->operands[0]) ? 1 : 2];
}

static uint64_t take_item(struct value_type type, struct cursor *bytes)
{
	return trace_field_item(
		&(struct trace_field){ .item_size = type.size, .is_signed = type.is_signed },
		bytes);
}

static uint64_t item_at(struct evaluation *run, const struct node *node)
{
	struct cursor bytes = value_bytes(run, node->operands[0]);
	cursor_take_array(&bytes, value_number(run, node->operands[1]), node->type.size);
	const uint64_t item = take_item(node->type, &bytes);
	return bytes.overran ? give_up(run) : item;
}

static uint64_t shift(struct evaluation *run, const struct node *node)
{
	const uint64_t value = value_number(run, node->operands[0]);
	const uint64_t bits = value_number(run, node->operands[1]);
	if (bits >= UINT64_C(8) * node->type.size)
		return give_up(run);
	if (node->operation == OP_SHIFT_LEFT)
		return value << bits;
	return node->type.is_signed && (int64_t)value < 0 ? ~(~value >> bits) : value >> bits;
}

static uint64_t divide(bool wants_remainder, bool is_signed, uint64_t a, uint64_t b)
{
	if (!is_signed)
		return wants_remainder ? a % b : a / b;
	if ((int64_t)b == -1) /* which would trap on the lowest number */
		return wants_remainder ? 0 : -a;
	return wants_remainder ? (int64_t)a % (int64_t)b : (int64_t)a / (int64_t)b;
}

static uint64_t calculate(struct evaluation *run, const struct node *node)
{
	const struct value_type type = type_common(node_of(run, node->operands[0])->type,
						   node_of(run, node->operands[1])->type);
	const uint64_t a = type_fit(type, value_number(run, node->operands[0]));
	const uint64_t b = type_fit(type, value_number(run, node->operands[1]));
	const int order = type.is_signed ? COMPARE((int64_t)a, (int64_t)b) : COMPARE(a, b);
	switch (node->operation) {
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
	case OP_REMAINDER:
		return b ? divide(node->operation == OP_REMAINDER, type.is_signed, a, b)
			 : give_up(run);
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_AND:
		return a & b;
	case OP_XOR:
		return a ^ b;
	case OP_OR:
		return a | b;
	case OP_LESS:
		return order < 0;
	case OP_GREATER:
		return order > 0;
	case OP_AT_MOST:
		return order <= 0;
	case OP_AT_LEAST:
		return order >= 0;
	case OP_EQUAL:
		return order == 0;
	case OP_UNEQUAL:
		return order != 0;
	default:
		return give_up(run);
	}
}

static uint64_t unfitted_number(struct evaluation *run, const struct node *node)
{
	struct cursor bytes;
	switch (node->operation) {
	case OP_CONSTANT:
		return node->value;
	case OP_UNKNOWN:
		return give_up(run);
	case OP_FIELD:
		bytes = field_bytes(run, node);
		return trace_field_item(node->field, &bytes);
	case OP_CAST:
		return value_number(run, node->operands[0]);
	case OP_INDEX:
		return item_at(run, node);
	case OP_LENGTH:
		return value_bytes(run, node->operands[0]).left;
	case OP_CHOICE:
		return value_number(run, chosen(run, node));
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT:
		return shift(run, node);
	case OP_BOTH:
		return is_true(run, node->operands[0]) && is_true(run, node->operands[1]);
	case OP_EITHER:
		return is_true(run, node->operands[0]) || is_true(run, node->operands[1]);
	default:
		return calculate(run, node);
	}
}

uint64_t value_number(struct evaluation *run, node_id id)
{
	const struct node *node = node_of(run, id);
	return type_is_number(node->type) ? type_fit(node->type, unfitted_number(run, node))
					  : give_up(run);
}

struct cursor value_bytes(struct evaluation *run, node_id id)
{
	const struct node *node = node_of(run, id);
	if (node->type.kind != VALUE_BYTES)
		return cursor_over("", give_up(run));
	if (node->operation == OP_FIELD)
		return field_bytes(run, node);
	return value_bytes(run,
			   node->operation == OP_CHOICE ? chosen(run, node) : node->operands[0]);
}

/* The first `count` items of the node's first operand. */
static struct cursor first_items(struct evaluation *run, const struct node *node, uint64_t size)
{
	struct cursor bytes = value_bytes(run, node->operands[0]);
	const uint64_t count = value_number(run, node->operands[1]);
	struct cursor items = bytes;
	cursor_take_array(&bytes, count, size);
	items.left = bytes.overran ? give_up(run) : count * size;
	return items;
}

/* What has no name is shown in the width of its type. */
static void add_unnamed(struct evaluation *run, const struct node *node, uint64_t value,
			struct buffer *out)
{
	const struct value_type bits = { .size = node_of(run, node->operands[0])->type.size };
	buffer_add_text(out, "0x");
	buffer_add_hex(out, type_fit(bits, value));
}

static void add_symbol(struct evaluation *run, const struct node *node, struct buffer *out)
{
	const struct tree *tree = run->tree;
	const uint64_t value = value_number(run, node->operands[0]);
	for (size_t i = node->value; i < node->value + node->count; i++) {
		if (tree->names.items[i].value == value) {
			buffer_add_text(out, tree->strings.bytes + tree->names.items[i].name);
			return;
		}
	}
	add_unnamed(run, node, value, out);
}

static void add_flags(struct evaluation *run, const struct node *node, struct buffer *out)
{
	const struct tree *tree = run->tree;
	const struct value_type bits = { .size = node_of(run, node->operands[0])->type.size };
	const char *between = tree->strings.bytes + node_of(run, node->operands[1])->value;
	const uint64_t all = type_fit(bits, value_number(run, node->operands[0]));
	uint64_t left = all;
	for (size_t i = node->value; left && i < node->value + node->count; i++) {
		const struct value_name *flag = &tree->names.items[i];
		if (!flag->value || (left & flag->value) != flag->value)
			continue;
		buffer_add_text(out, left == all ? "" : between);
		buffer_add_text(out, tree->strings.bytes + flag->name);
		left &= ~flag->value;
	}
	if (left) {
		buffer_add_text(out, left == all ? "" : between);
		add_unnamed(run, node, left, out);
	}
}

static void add_array(struct evaluation *run, const struct node *node, struct buffer *out)
{
	const uint64_t size = value_number(run, node->operands[2]);
	if (size != 1 && size != 2 && size != 4 && size != 8) {
		give_up(run);
		return;
	}
	struct cursor items = first_items(run, node, size);
	buffer_add_char(out, '{');
	while (items.left) {
		buffer_add_text(out, "0x");
		buffer_add_hex(out, take_item((struct value_type){ .size = size }, &items));
		buffer_add_text(out, items.left ? "," : "");
	}
	buffer_add_char(out, '}');
}

/* pd-decode has put the string in the field's label, if the recording has it. */
static void add_pointed_text(struct evaluation *run, node_id id, struct buffer *out)
{
	const struct node *node = node_of(run, id);
	struct label label;
	if (node->operation == OP_CAST)
		add_pointed_text(run, node->operands[0], out);
	else if (node->operation == OP_CONSTANT && !node->value)
		buffer_add_text(out, "(null)");
	else if (node->operation == OP_FIELD &&
		 labels_find(run->sample->labels, node->field->name, &label) && !label.is_number)
		buffer_add_text(out, label.value);
	else
		buffer_add_hex(out, value_number(run, id));
}

bool value_add_function(const struct evaluation *run, node_id id, bool with_offset,
			struct buffer *out)
{
	const struct node *node = node_of(run, id);
	while (node->operation == OP_CAST)
		node = node_of(run, node->operands[0]);
	if (node->operation != OP_FIELD)
		return false;
	AUTO_FREE char *name = xasprintf("%s" LABEL_FUNCTION_SUFFIX, node->field->name);
	struct label label;
	const char *offset =
		labels_find(run->sample->labels, name, &label) ? strrchr(label.value, '+') : NULL;
	if (offset)
		buffer_add(out, label.value,
			   offset - label.value + (with_offset ? strlen(offset) : 0));
	return offset;
}

static void add_made_text(struct evaluation *run, const struct node *node, struct buffer *out)
{
	const uint8_t long_size = run->tree->format->long_size;
	switch (node->operation) {
	case OP_LITERAL:
		buffer_add_text(out, run->tree->strings.bytes + node->value);
		break;
	case OP_FLAGS:
		add_flags(run, node, out);
		break;
	case OP_SYMBOLIC:
		add_symbol(run, node, out);
		break;
	case OP_HEX:
	case OP_HEX_STRING:
		byte_text_hex(out, first_items(run, node, 1), node->operation == OP_HEX ? " " : "");
		break;
	case OP_ARRAY:
		add_array(run, node, out);
		break;
	case OP_BITMASK:
	case OP_CPU_LIST: {
		const struct cursor bytes = value_bytes(run, node->operands[0]);
		run->failed |= !byte_text_bitmap(out, bytes, long_size, 8 * bytes.left,
						 node->operation == OP_CPU_LIST);
		break;
	}
	default:
		give_up(run);
	}
}

void value_add_text(struct evaluation *run, node_id id, struct buffer *out)
{
	const struct node *node = node_of(run, id);
	if (node->operation == OP_CHOICE) {
		value_add_text(run, chosen(run, node), out);
	} else if (node->type.kind == VALUE_TEXT) {
		add_made_text(run, node, out);
	} else if (node->type.kind == VALUE_BYTES) {
		const struct cursor bytes = value_bytes(run, id);
		if (bytes.left)
			buffer_add(out, bytes.at, strnlen((const char *)bytes.at, bytes.left));
	} else {
		add_pointed_text(run, id, out);
	}
}
