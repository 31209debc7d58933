#include "common/sample/labels.h"

#include "common/base/cursor.h"
#include "common/base/text.h"

#define LONGEST_NUMBER 64

void labels_add(struct buffer *packed, struct label label)
{
	labels_begin(packed, label.name, label.is_number);
	buffer_add_text(packed, label.value);
	labels_end(packed);
}

void labels_add_number(struct buffer *packed, const char *name, uint64_t value)
{
	labels_begin(packed, name, true);
	buffer_add_decimal(packed, value);
	labels_end(packed);
}

bool labels_next(struct labels *labels, struct label *label)
{
	struct cursor in = cursor_over(labels->bytes, labels->size);
	label->is_number = cursor_u8(&in) == LABEL_TYPE_NUMBER;
	label->name = cursor_text(&in);
	label->value = cursor_text(&in);
	if (!label->name || !label->value)
		return false;
	*labels = (struct labels){ (const char *)in.at, in.left };
	return true;
}

bool labels_find(struct labels labels, const char *name, struct label *label)
{
	while (labels_next(&labels, label))
		if (!strcmp(label->name, name))
			return true;
	return false;
}

bool labels_are_sound(struct labels labels)
{
	for (struct label label; labels_next(&labels, &label);)
		if (!*label.name || !*label.value ||
		    (label.is_number && !text_is_label_number(label.value)))
			return false;
	return !labels.size;
}

bool text_is_label_number(const char *text)
{
	uint64_t whole;
	if (starts_with(text, "0x"))
		return parse_hex(text, &whole);
	if (*text == '+' || !is_plain_number(text) || strlen(text) > LONGEST_NUMBER)
		return false;
	const char *exponent = strpbrk(text, "eE");
	double finite;
	return !exponent || (strchr("+-", exponent[1]) && parse_double(text, &finite));
}

long double label_number(const char *text)
{
	uint64_t whole;
	return parse_u64(text, &whole) ? whole : strtold(text, NULL);
}
