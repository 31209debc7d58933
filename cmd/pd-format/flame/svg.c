/* Draws a flame graph as SVG. The picture is complete without scripts, as in a README; viewer.js
 * adds zoom and search from a list of every box. */
#include <inttypes.h>

#include "cmd/pd-format/flame/waits.h"
#include "cmd/pd-format/svg/lettering.h"
#include "cmd/pd-format/svg/page.h"

/* In pixels. */
#define ROW_HEIGHT 17
#define THINNEST_BOX 0.5

#define NAME_SHADES 6
#define CHANGE_SHADES 6

EMBED(flame_viewer_js, "cmd/pd-format/flame/viewer.js");
EMBED(flame_style_css, "cmd/pd-format/flame/style.css");

static const struct {
	const char *class, *remark, *legend;
} kinds[CAPTION_KIND_COUNT] = {
	[CAPTION_USER] = { "user", "", "user" },
	[CAPTION_INLINED] = { "user inlined", " (inlined)", "inlined" },
	[CAPTION_KERNEL] = { "kernel", " (kernel)", "kernel" },
	[CAPTION_KERNEL_INLINED] = { "kernel inlined", " (kernel, inlined)", "kernel, inlined" },
	[CAPTION_COMMAND] = { "command", "", NULL },
	[CAPTION_BROKEN] = { "broken", " (the stack's outer frames are missing)", "broken stack" },
};

struct picture {
	const struct flame *flame;
	struct page page;
	double scale; /* pixels for a unit of weight */
	double greatest_change;
	size_t rows;
	bool has_kind[CAPTION_KIND_COUNT];
};

static double width_of(const struct picture *picture, const struct box *box)
{
	return picture->scale * (double)weigh(box->weight[SIDE_NEW], picture->flame->by_samples);
}

static double change_of(const struct flame *flame, const struct box *box)
{
	return flame_share(flame, box->weight[SIDE_NEW], SIDE_NEW) -
	       flame_share(flame, box->weight[SIDE_OLD], SIDE_OLD);
}

static void measure(struct picture *picture)
{
	const struct flame *flame = picture->flame;
	const uint64_t total = weigh(flame->boxes.items[0].weight[SIDE_NEW], flame->by_samples);
	picture->scale = total ? (PICTURE_WIDTH - 2 * MARGIN) / (double)total : 0;
	picture->rows = 1;
	/* So that a profile in which nothing much changed looks pale. */
	picture->greatest_change = 1;
	vec_each(&flame->boxes, box) {
		const double change = flame->compared ? __builtin_fabs(change_of(flame, box)) : 0;
		if (change > picture->greatest_change)
			picture->greatest_change = change;
		if (width_of(picture, box) >= THINNEST_BOX && box->depth >= picture->rows)
			picture->rows = box->depth + 1;
		picture->has_kind[flame_caption_kind(flame, box->caption)] = true;
	}
}

/* The class that picks the box's colour: by its waiting, its change, or else its name. */
static void add_shade(const struct picture *picture, const struct box *box)
{
	const struct flame *flame = picture->flame;
	if (flame->shows_waits) {
		buffer_add_char(picture->page.out, 'w');
		buffer_add_decimal(picture->page.out, waits_shade(flame, box));
		return;
	}
	if (!flame->compared) {
		const struct interned name = flame_caption_name(flame, box->caption);
		buffer_add_char(picture->page.out, 's');
		buffer_add_decimal(picture->page.out,
				   hash_bytes(name.bytes, name.size) % NAME_SHADES);
		return;
	}
	/* On a square-root scale, which keeps small changes visible beside a large one. */
	const double change = change_of(flame, box);
	const double squared =
		__builtin_fabs(change) / picture->greatest_change * CHANGE_SHADES * CHANGE_SHADES;
	int shade = 0;
	while ((shade + 0.5) * (shade + 0.5) <= squared)
		shade++;
	buffer_add_text(picture->page.out, !shade ? "same" : change > 0 ? "more" : "less");
	if (shade)
		buffer_add_decimal(picture->page.out, shade);
}

static void add_tooltip(const struct picture *picture, const struct box *box)
{
	const struct flame *flame = picture->flame;
	struct buffer *out = picture->page.out;
	const struct interned name = flame_caption_name(flame, box->caption);
	buffer_add_text(out, "<title>");
	add_xml(out, name.bytes, name.size);
	buffer_printf(out, "%s\n", kinds[flame_caption_kind(flame, box->caption)].remark);
	page_add_weight(&picture->page, box->weight[SIDE_NEW]);
	buffer_printf(out, ", %.2f%%", flame_share(flame, box->weight[SIDE_NEW], SIDE_NEW));
	if (flame->compared) {
		buffer_printf(out, "\n%+.2f points from ", change_of(flame, box));
		page_add_weight(&picture->page, box->weight[SIDE_OLD]);
		buffer_printf(out, ", %.2f%%", flame_share(flame, box->weight[SIDE_OLD], SIDE_OLD));
	}
	if (flame->shows_waits) {
		buffer_add_char(out, '\n');
		waits_describe(flame, box, out);
	}
	buffer_add_text(out, "</title>");
}

static void add_box(const struct picture *picture, const struct box *box)
{
	const struct flame *flame = picture->flame;
	struct buffer *out = picture->page.out;
	const double x = MARGIN + picture->scale * (double)box->start;
	const int64_t y = (flame->hanging ? 1 : -1) * (int64_t)box->depth * ROW_HEIGHT;

	buffer_printf(out, "<g data-box=\"%td\" class=\"%s ", box - flame->boxes.items,
		      kinds[flame_caption_kind(flame, box->caption)].class);
	add_shade(picture, box);
	buffer_add_text(out, "\">");
	add_tooltip(picture, box);
	buffer_printf(out,
		      "<rect x=\"%.1f\" y=\"%" PRId64 "\" width=\"%.1f\" height=\"%d\" rx=\"2\"/>",
		      x, y, width_of(picture, box), ROW_HEIGHT - 1);
	buffer_printf(out, "<text x=\"%.1f\" y=\"%" PRId64 "\">", x + TEXT_INSET,
		      y + ROW_HEIGHT - 5);
	const double columns = (width_of(picture, box) - 2 * TEXT_INSET) / CHARACTER_WIDTH;
	add_caption(out, flame_caption_name(flame, box->caption),
		    columns > 0 ? (size_t)columns : 0);
	buffer_add_text(out, "</text></g>\n");
}

static void add_legend(struct picture *picture)
{
	const struct flame *flame = picture->flame;
	struct page *page = &picture->page;
	const bool colours_kinds = !flame->compared && !flame->shows_waits;
	const char *shade = colours_kinds ? "s2" : "same";
	double x = MARGIN;
	page->head_height += LINE_HEIGHT / 2;
	buffer_add_text(page->out, "<g id=\"legend\">\n");
	if (flame->compared) {
		AUTO_FREE char *less = xasprintf("-%.1f points", picture->greatest_change);
		AUTO_FREE char *more = xasprintf("+%.1f points", picture->greatest_change);
		page_add_swatch(page, &x, "user less6", less);
		page_add_swatch(page, &x, "user same", "same share");
		page_add_swatch(page, &x, "user more6", more);
	} else if (flame->shows_waits) {
		page_add_swatch(page, &x, "user w0", "running");
		page_add_swatch(page, &x, "user w100", "waiting");
		page_add_swatch(page, &x, "user w50", "both, in proportion");
	}
	for (enum caption_kind kind = colours_kinds ? 0 : CAPTION_INLINED;
	     kind < CAPTION_KIND_COUNT; kind++) {
		AUTO_FREE char *classes = xasprintf("%s %s", kinds[kind].class, shade);
		if (picture->has_kind[kind] && kinds[kind].legend)
			page_add_swatch(page, &x, classes, kinds[kind].legend);
	}
	buffer_add_text(page->out, "</g>\n");
	page->head_height += LINE_HEIGHT;
}

/* Everything above the boxes. */
static void add_head(struct picture *picture)
{
	const struct flame *flame = picture->flame;
	struct page *page = &picture->page;
	page_add_title(page, flame->title);
	page_add_total(page, flame->event, flame->totals[SIDE_NEW],
		       flame->by_samples ? "; widths count samples" : "",
		       flame->origins[SIDE_NEW].bytes);
	if (flame->compared)
		page_add_total(page, "base", flame->totals[SIDE_OLD], "",
			       flame->origins[SIDE_OLD].bytes);
	page_note_filters(page, flame->boxes.items[0].weight[SIDE_NEW], flame->totals[SIDE_NEW],
			  flame->by_samples);
	vec_each(&flame->notes, note)
		page_add_note(page, *note);
	add_legend(picture);
	page_add_details(page);
}

/* For viewer.js. A line for each kind, and for each caption; the root's caption is the last. */
static void add_caption_list(const struct picture *picture)
{
	const struct flame *flame = picture->flame;
	struct buffer *out = picture->page.out;
	buffer_add_text(out, "<metadata id=\"kinds\">");
	for (enum caption_kind kind = 0; kind < CAPTION_KIND_COUNT; kind++)
		buffer_printf(out, "%s|%s\n", kinds[kind].class, kinds[kind].remark);
	buffer_add_text(out, "</metadata>\n<metadata id=\"labels\">");
	for (size_t i = 0; i <= flame->paths->spellings.count; i++) {
		const uint32_t caption = i < flame->paths->spellings.count ? i : ROOT_CAPTION;
		buffer_add_decimal(out, flame_caption_kind(flame, caption));
		add_captions_line(out, flame_caption_name(flame, caption));
	}
	buffer_add_text(out, "</metadata>\n");
}

/* For viewer.js: shade, caption, depth, start, then samples and period for each side. */
static void add_box_line(const struct picture *picture, const struct box *box)
{
	const struct flame *flame = picture->flame;
	const uint64_t numbers[] = {
		box->caption == ROOT_CAPTION ? flame->paths->spellings.count : box->caption,
		box->depth,
		box->start,
		box->weight[SIDE_NEW].samples,
		box->weight[SIDE_NEW].period,
		box->weight[SIDE_OLD].samples,
		box->weight[SIDE_OLD].period,
	};
	const size_t count = ARRAY_SIZE(numbers) - (flame->compared || flame->shows_waits ? 0 : 2);
	add_shade(picture, box);
	for (size_t i = 0; i < count; i++) {
		buffer_add_char(picture->page.out, ' ');
		buffer_add_decimal(picture->page.out, numbers[i]);
	}
	buffer_add_char(picture->page.out, '\n');
}

static void add_script(const struct picture *picture)
{
	const struct flame *flame = picture->flame;
	AUTO_FREE char *settings = xasprintf(
		"margin: %d, rowHeight: %d, characterWidth: %g, thinnest: %g, inset: %d, width: %d, "
		"headHeight: %zu, rows: %zu, hanging: %d, compared: %d, waits: %d, weight: '%s', "
		"total: %" PRIu64 ", oldTotal: %" PRIu64,
		MARGIN, ROW_HEIGHT, CHARACTER_WIDTH, THINNEST_BOX, TEXT_INSET, PICTURE_WIDTH,
		picture->page.head_height, picture->rows, flame->hanging, flame->compared,
		flame->shows_waits, flame->by_samples ? "samples" : "period",
		weigh(flame->totals[SIDE_NEW], flame->by_samples),
		weigh(flame->totals[SIDE_OLD], flame->by_samples));
	page_close(&picture->page, flame_viewer_js, settings);
}

static void add_opening(const struct picture *picture)
{
	const struct flame *flame = picture->flame;
	const struct page *page = &picture->page;
	const size_t height = page->head_height + picture->rows * ROW_HEIGHT + MARGIN;
	const size_t root_y =
		page->head_height + (flame->hanging ? 0 : (picture->rows - 1) * ROW_HEIGHT);
	const char *class = flame->compared	 ? " class=\"compared\""
			    : flame->shows_waits ? " class=\"waits\""
						 : "";
	page_open(page, height, class, flame_style_css);
	if (flame->shows_waits)
		waits_add_styles(flame, page->out);
	buffer_printf(page->out,
		      "<pattern id=\"hatching\" width=\"8\" height=\"8\" "
		      "patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\">"
		      "<path d=\"M0 0h8v8H0z\" fill=\"#f3f3f3\"/><path d=\"M0 0h3v8H0z\" "
		      "fill=\"#d2d2d2\"/></pattern>\n"
		      "<g id=\"boxes\" transform=\"translate(0 %zu)\">\n",
		      root_y);
}

bool flame_write_svg(const struct flame *flame, struct output *out, struct error *err)
{
	/* The head is drawn last, to lie over the boxes as they scroll, but its height is needed
	 * first. */
	AUTO_BUFFER head = { 0 };
	struct picture picture = { .flame = flame, .page = { .out = &head, .unit = flame->unit } };
	measure(&picture);
	add_head(&picture);

	picture.page.out = output_buffer(out);
	add_opening(&picture);
	vec_each(&flame->boxes, box) {
		if (width_of(&picture, box) >= THINNEST_BOX)
			add_box(&picture, box);
		if (!output_drain(out, err))
			return false;
	}
	buffer_printf(
		picture.page.out,
		"</g>\n<g id=\"head\">\n<rect class=\"paper\" width=\"100%%\" height=\"%zu\"/>\n"
		"%s</g>\n",
		picture.page.head_height, buffer_text(&head));

	add_caption_list(&picture);
	buffer_add_text(picture.page.out, "<metadata id=\"list\">");
	vec_each(&flame->boxes, box) {
		add_box_line(&picture, box);
		if (!output_drain(out, err))
			return false;
	}
	buffer_add_text(picture.page.out, "</metadata>\n");
	add_script(&picture);
	return true;
}
