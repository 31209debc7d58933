/* What every SVG picture has: the document around it, and a head of title, totals, origins, notes
 * and legend, which grows downwards a line at a time. page.css styles these, and page.js has what
 * the pictures' scripts share. */
#ifndef PD_FORMAT_PAGE_H
#define PD_FORMAT_PAGE_H
#include "cmd/pd-format/shared/export.h"

/* In pixels. */
#define PICTURE_WIDTH 1200
#define MARGIN 12
#define LINE_HEIGHT 17
#define CHARACTER_WIDTH 6.65
#define TEXT_INSET 4

/* Declares `name` as the text of a file, which libs.mk must list. */
#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name                \
		":\n.incbin \"" path "\"\n.byte 0\n.popsection");                                  \
	extern const char(name)[]

struct page {
	struct buffer *out;
	size_t head_height; /* so far */
	const char *title; /* once the head has it */
	const char *unit; /* of periods; NULL for nanoseconds */
};

/* The event itself, if it has no unit. */
const char *page_unit_of(const struct export *export, event_id event);

/* Starts the document, after the head has been made. The last two are the picture's own, and
 * `attributes` starts with a space. */
void page_open(const struct page *page, size_t height, const char *attributes, const char *style);
/* Ends it with the script, and a call of its view() with these members. */
void page_close(const struct page *page, const char *script, const char *settings);

/* The head, from the top. */
void page_add_title(struct page *page, const char *title);
/* `remark` is ours, and follows the numbers. Either of the last two may be empty. */
void page_add_total(struct page *page, const char *name, struct total total, const char *remark,
		    const char *origin);
/* Adds a note unless all of the total is drawn. */
void page_note_filters(struct page *page, struct total drawn, struct total total, bool by_samples);
void page_add_note(struct page *page, const char *note);
/* A coloured box with our own words in it, at `x` on the legend's line. Moves `x` past it. */
void page_add_swatch(const struct page *page, double *x, const char *classes, const char *words);
/* Ends the head with an empty line for a script to fill. */
void page_add_details(struct page *page);

/* "12 samples, period 3000000 ns (3.00 ms)", as XML text. */
void page_add_weight(const struct page *page, struct total weight);

static inline double share_of(struct total part, struct total whole, bool by_samples)
{
	const uint64_t total = weigh(whole, by_samples);
	return total ? 100.0 * (double)weigh(part, by_samples) / (double)total : 0;
}

#endif
