#include "cmd/pd-format/flame/lettering.h"

#include "common/base/text.h"
#include "common/table/shorten.h"

#define LEAST_CAPTION 3 /* columns */

void add_xml(struct buffer *out, const char *text, size_t size)
{
	for (size_t at = 0; at < size; at++) {
		if (text[at] == '&')
			buffer_add_text(out, "&amp;");
		else if (text[at] == '<')
			buffer_add_text(out, "&lt;");
		else if (text[at] == '>')
			buffer_add_text(out, "&gt;");
		else
			buffer_add_char(out, text[at]);
	}
}

void add_untrusted(struct buffer *out, const char *text)
{
	AUTO_BUFFER harmless = { 0 };
	text_make_printable(&harmless, text);
	add_xml(out, harmless.bytes, harmless.size);
}

size_t bytes_that_fit(const char *text, size_t size, size_t columns)
{
	size_t at = 0;
	for (size_t used = 0; at < size;) {
		uint32_t code_point = 0;
		const size_t length = utf8_decode(text + at, size - at, &code_point) ?: 1;
		used += code_point >= 0x1100 ? 2 : 1;
		if (used > columns)
			break;
		at += length;
	}
	return at;
}

/* The ways to write a name, longest first: whole, without its signature, without its scope. */
struct captions {
	struct interned forms[3];
	struct buffer bare;
};

static void find_captions(struct captions *captions, struct interned name)
{
	shorten_to_name(&captions->bare, name.bytes, name.size);
	const char *bare = buffer_text(&captions->bare), *own = bare;
	for (const char *scope; (scope = strstr(own, "::")) && scope[2];)
		own = scope + 2;
	captions->forms[0] = name;
	captions->forms[1] = (struct interned){ bare, strlen(bare) };
	captions->forms[2] = (struct interned){ own, strlen(own) };
}

void add_caption(struct buffer *out, struct interned name, size_t columns)
{
	if (columns < LEAST_CAPTION)
		return;
	struct captions captions = { 0 };
	find_captions(&captions, name);
	const struct interned *form = captions.forms;
	bool fits;
	while (!(fits = bytes_that_fit(form->bytes, form->size, columns) == form->size) &&
	       form + 1 < captions.forms + ARRAY_SIZE(captions.forms))
		form++;
	add_xml(out, form->bytes,
		fits ? form->size : bytes_that_fit(form->bytes, form->size, columns - 1));
	if (!fits)
		buffer_add_text(out, "…");
	buffer_release(&captions.bare);
}

void add_captions_line(struct buffer *out, struct interned name)
{
	struct captions captions = { 0 };
	find_captions(&captions, name);
	for (size_t i = 0; i < ARRAY_SIZE(captions.forms); i++) {
		if (i && captions.forms[i].size == captions.forms[i - 1].size)
			continue;
		if (i)
			buffer_add_char(out, '\t');
		add_xml(out, captions.forms[i].bytes, captions.forms[i].size);
	}
	buffer_add_char(out, '\n');
	buffer_release(&captions.bare);
}
