#include "cmd/pd-format/svg/page.h"

#include "cmd/pd-format/svg/lettering.h"
#include "common/base/text.h"
#include "common/table/columns.h"

#define TITLE_BASELINE 26
#define NOTE_COLUMNS 150

EMBED(page_js, "cmd/pd-format/svg/page.js");
EMBED(page_css, "cmd/pd-format/svg/page.css");

const char *page_unit_of(const struct export *export, event_id event)
{
	if (export_is_timed(export, event))
		return NULL;
	return profile_unit(export->profile, event) ?: dictionary_event_name(export->dict, event);
}

void page_open(const struct page *page, size_t height, const char *attributes, const char *style)
{
	buffer_printf(page->out,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		      "viewBox=\"0 0 %d %zu\"%s>\n<title id=\"tab\">",
		      PICTURE_WIDTH, height, PICTURE_WIDTH, height, attributes);
	add_untrusted(page->out, page->title);
	buffer_printf(page->out,
		      "</title>\n<style>\n%s%s</style>\n"
		      "<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
		      page_css, style);
}

void page_close(const struct page *page, const char *script, const char *settings)
{
	buffer_add_text(page->out, "<metadata id=\"unit\">");
	add_untrusted(page->out, page->unit ?: "");
	buffer_printf(page->out,
		      "</metadata>\n<script><![CDATA[\n%s\n%s\nview({%s});\n]]></script>\n</svg>\n",
		      page_js, script, settings);
}

static void start_line(struct page *page, const char *attributes)
{
	page->head_height += LINE_HEIGHT;
	buffer_printf(page->out, "<text %s x=\"%d\" y=\"%zu\">", attributes, MARGIN,
		      page->head_height);
}

static void add_paragraph(struct page *page, const char *attributes, const char *lead,
			  const char *words)
{
	AUTO_BUFFER text = { 0 };
	AUTO_FREE char *continuation = xasprintf("%s data-continues=\"\"", attributes);
	buffer_add_text(&text, lead);
	text_make_printable(&text, words);
	for (size_t at = 0, size; at < text.size; at += size) {
		size = bytes_that_fit(text.bytes + at, text.size - at, NOTE_COLUMNS);
		const char *space =
			at + size < text.size ? memrchr(text.bytes + at, ' ', size) : NULL;
		size = space ? (size_t)(space + 1 - text.bytes) - at : size;
		start_line(page, at ? continuation : attributes);
		add_xml(page->out, text.bytes + at, size);
		buffer_add_text(page->out, "</text>\n");
	}
}

void page_add_title(struct page *page, const char *title)
{
	page->title = title;
	page->head_height = TITLE_BASELINE - LINE_HEIGHT;
	start_line(page, "id=\"heading\"");
	add_untrusted(page->out, title);
	buffer_add_text(page->out, "</text>\n");
	page->head_height += 3;
}

void page_add_total(struct page *page, const char *name, struct total total, const char *remark,
		    const char *origin)
{
	start_line(page, "class=\"total\"");
	add_untrusted(page->out, name);
	buffer_add_text(page->out, ": ");
	page_add_weight(page, total);
	buffer_printf(page->out, "%s</text>\n", remark);
	if (*origin)
		add_paragraph(page, "class=\"origin\"", "From ", origin);
}

void page_note_filters(struct page *page, struct total drawn, struct total total, bool by_samples)
{
	if (drawn.samples && drawn.samples == total.samples)
		return;
	AUTO_FREE char *note = xasprintf("only the %.2f%% that matches the filters is drawn",
					 share_of(drawn, total, by_samples));
	page_add_note(page, drawn.samples ? note : "there are no samples to draw");
}

void page_add_note(struct page *page, const char *note)
{
	add_paragraph(page, "class=\"note\"", "Note: ", note);
}

void page_add_swatch(const struct page *page, double *x, const char *classes, const char *words)
{
	const double width = (double)strlen(words) * CHARACTER_WIDTH + 4 * TEXT_INSET;
	buffer_printf(page->out,
		      "<g class=\"%s\"><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" "
		      "rx=\"2\"/><text x=\"%.1f\" y=\"%zu\">%s</text></g>\n",
		      classes, *x, page->head_height, width, LINE_HEIGHT - 1, *x + 2 * TEXT_INSET,
		      page->head_height + LINE_HEIGHT - 5, words);
	*x += width + TEXT_INSET;
}

void page_add_details(struct page *page)
{
	start_line(page, "id=\"details\"");
	buffer_add_text(page->out, "</text>\n");
	page->head_height += LINE_HEIGHT / 2;
}

void page_add_weight(const struct page *page, struct total weight)
{
	describe_weight(page->out, weight.samples, weight.period,
			page->unit ? NULL : "nanoseconds");
	if (!page->unit)
		return;
	buffer_add_char(page->out, ' ');
	add_untrusted(page->out, page->unit);
}
