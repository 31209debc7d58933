#include "cmd/pd-format/svg/lettering.h"

#include "common/base/short_names.h"
#include "common/base/text.h"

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
	AUTO_BUFFER printable = { 0 };
	text_make_printable(&printable, text);
	add_xml(out, printable.bytes, printable.size);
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
struct spellings {
	struct interned forms[3];
	struct buffer bare;
};

static void find_spellings(struct spellings *spellings, struct interned name)
{
	AUTO_FREE char *whole = xstrndup(name.bytes, name.size);
	bare_name(&spellings->bare, whole);
	const char *bare = buffer_text(&spellings->bare), *own = bare;
	for (const char *scope; (scope = strstr(own, "::")) && scope[2];)
		own = scope + 2;
	spellings->forms[0] = name;
	spellings->forms[1] = (struct interned){ bare, strlen(bare) };
	spellings->forms[2] = (struct interned){ own, strlen(own) };
}

void add_caption(struct buffer *out, struct interned name, size_t columns)
{
	if (columns < LEAST_CAPTION)
		return;
	struct spellings spellings = { 0 };
	find_spellings(&spellings, name);
	const struct interned *form = spellings.forms;
	bool fits;
	while (!(fits = bytes_that_fit(form->bytes, form->size, columns) == form->size) &&
	       form + 1 < spellings.forms + ARRAY_SIZE(spellings.forms))
		form++;
	add_xml(out, form->bytes,
		fits ? form->size : bytes_that_fit(form->bytes, form->size, columns - 1));
	if (!fits)
		buffer_add_text(out, "…");
	buffer_release(&spellings.bare);
}

void add_captions_line(struct buffer *out, struct interned name)
{
	struct spellings spellings = { 0 };
	find_spellings(&spellings, name);
	for (size_t i = 0; i < ARRAY_SIZE(spellings.forms); i++) {
		if (i && spellings.forms[i].size == spellings.forms[i - 1].size)
			continue;
		if (i)
			buffer_add_char(out, '\t');
		add_xml(out, spellings.forms[i].bytes, spellings.forms[i].size);
	}
	buffer_add_char(out, '\n');
	buffer_release(&spellings.bare);
}
