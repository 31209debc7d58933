/* Draws a flame graph as SVG. The picture is complete without scripts, as in a README; viewer.js
 * adds zoom and search from a list of every box. */
#include <inttypes.h>

#include "cmd/pd-format/flame/boxes.h"
#include "cmd/pd-format/flame/lettering.h"
#include "common/base/text.h"
#include "common/table/columns.h"

/* In pixels. viewer.js is told the first five. */
#define MARGIN 12
#define ROW_HEIGHT 17
#define CHARACTER_WIDTH 6.65
#define THINNEST_BOX 0.5
#define TEXT_INSET 4
#define PICTURE_WIDTH 1200
#define LINE_HEIGHT 17
#define TITLE_BASELINE 26

#define NOTE_COLUMNS 150
#define NAME_SHADES 6
#define CHANGE_SHADES 6

#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name                \
		":\n.incbin \"" path "\"\n.byte 0\n.popsection");                                  \
	extern const char(name)[]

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
	struct buffer *out;
	double scale; /* pixels for a unit of weight */
	double greatest_change;
	size_t rows, head_height;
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
		const double change = __builtin_fabs(change_of(flame, box));
		if (change > picture->greatest_change)
			picture->greatest_change = change;
		if (width_of(picture, box) >= THINNEST_BOX && box->depth >= picture->rows)
			picture->rows = box->depth + 1;
		picture->has_kind[flame_caption_kind(flame, box->caption)] = true;
	}
}

/* The class that picks the box's colour: by its change, or else by its name. */
static void add_shade(const struct picture *picture, const struct box *box)
{
	const struct flame *flame = picture->flame;
	if (!flame->compared) {
		const struct interned name = flame_caption_name(flame, box->caption);
		buffer_add_char(picture->out, 's');
		buffer_add_decimal(picture->out, hash_bytes(name.bytes, name.size) % NAME_SHADES);
		return;
	}
	/* On a square-root scale, which keeps small changes visible beside a large one. */
	const double change = change_of(flame, box);
	const double squared =
		__builtin_fabs(change) / picture->greatest_change * CHANGE_SHADES * CHANGE_SHADES;
	int shade = 0;
	while ((shade + 0.5) * (shade + 0.5) <= squared)
		shade++;
	buffer_add_text(picture->out, !shade ? "same" : change > 0 ? "more" : "less");
	if (shade)
		buffer_add_decimal(picture->out, shade);
}

static void add_weight_text(const struct picture *picture, struct total weight)
{
	describe_weight(picture->out, weight.samples, weight.period,
			picture->flame->nanoseconds ? "nanoseconds" : NULL);
	if (picture->flame->nanoseconds)
		return;
	buffer_add_char(picture->out, ' ');
	add_untrusted(picture->out, picture->flame->unit);
}

static void add_tooltip(const struct picture *picture, const struct box *box)
{
	const struct flame *flame = picture->flame;
	struct buffer *out = picture->out;
	const struct interned name = flame_caption_name(flame, box->caption);
	buffer_add_text(out, "<title>");
	add_xml(out, name.bytes, name.size);
	buffer_printf(out, "%s\n", kinds[flame_caption_kind(flame, box->caption)].remark);
	add_weight_text(picture, box->weight[SIDE_NEW]);
	buffer_printf(out, ", %.2f%%", flame_share(flame, box->weight[SIDE_NEW], SIDE_NEW));
	if (flame->compared) {
		buffer_printf(out, "\n%+.2f points from ", change_of(flame, box));
		add_weight_text(picture, box->weight[SIDE_OLD]);
		buffer_printf(out, ", %.2f%%", flame_share(flame, box->weight[SIDE_OLD], SIDE_OLD));
	}
	buffer_add_text(out, "</title>");
}

static void add_box(const struct picture *picture, const struct box *box)
{
	const struct flame *flame = picture->flame;
	struct buffer *out = picture->out;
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

static void start_line(struct picture *picture, const char *attributes)
{
	picture->head_height += LINE_HEIGHT;
	buffer_printf(picture->out, "<text %s x=\"%d\" y=\"%zu\">", attributes, MARGIN,
		      picture->head_height);
}

static void add_paragraph(struct picture *picture, const char *attributes, const char *lead,
			  const char *words)
{
	AUTO_BUFFER text = { 0 };
	buffer_add_text(&text, lead);
	text_make_printable(&text, words);
	for (size_t at = 0, size; at < text.size; at += size) {
		size = bytes_that_fit(text.bytes + at, text.size - at, NOTE_COLUMNS);
		const char *space =
			at + size < text.size ? memrchr(text.bytes + at, ' ', size) : NULL;
		size = space ? (size_t)(space + 1 - text.bytes) - at : size;
		start_line(picture, attributes);
		add_xml(picture->out, text.bytes + at, size);
		buffer_add_text(picture->out, "</text>\n");
	}
}

static void add_note(struct picture *picture, const char *note)
{
	add_paragraph(picture, "class=\"note\"", "Note: ", note);
}

static void add_swatch(const struct picture *picture, double *x, const char *kind,
		       const char *shade, const char *legend)
{
	const double width = (double)strlen(legend) * CHARACTER_WIDTH + 4 * TEXT_INSET;
	buffer_printf(picture->out,
		      "<g class=\"%s %s\"><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" "
		      "rx=\"2\"/><text x=\"%.1f\" y=\"%zu\">%s</text></g>\n",
		      kind, shade, *x, picture->head_height, width, ROW_HEIGHT - 1,
		      *x + 2 * TEXT_INSET, picture->head_height + ROW_HEIGHT - 5, legend);
	*x += width + TEXT_INSET;
}

static void add_legend(struct picture *picture)
{
	const bool compared = picture->flame->compared;
	double x = MARGIN;
	picture->head_height += LINE_HEIGHT / 2;
	buffer_add_text(picture->out, "<g id=\"legend\">\n");
	if (compared) {
		AUTO_FREE char *less = xasprintf("-%.1f points", picture->greatest_change);
		AUTO_FREE char *more = xasprintf("+%.1f points", picture->greatest_change);
		add_swatch(picture, &x, "user", "less6", less);
		add_swatch(picture, &x, "user", "same", "same share");
		add_swatch(picture, &x, "user", "more6", more);
	}
	for (enum caption_kind kind = compared ? CAPTION_INLINED : 0; kind < CAPTION_KIND_COUNT;
	     kind++)
		if (picture->has_kind[kind] && kinds[kind].legend)
			add_swatch(picture, &x, kinds[kind].class, compared ? "same" : "s2",
				   kinds[kind].legend);
	buffer_add_text(picture->out, "</g>\n");
	picture->head_height += ROW_HEIGHT;
}

/* Everything above the boxes. Sets head_height. */
static void add_head(struct picture *picture)
{
	const struct flame *flame = picture->flame;
	struct buffer *out = picture->out;
	picture->head_height = TITLE_BASELINE - LINE_HEIGHT;
	start_line(picture, "id=\"heading\"");
	add_untrusted(out, flame->title);
	buffer_add_text(out, "</text>\n");
	picture->head_height += 3;

	for (enum side side = 0; side <= (flame->compared ? SIDE_OLD : SIDE_NEW); side++) {
		start_line(picture, "class=\"total\"");
		add_untrusted(out, side == SIDE_OLD ? "base" : flame->event);
		buffer_add_text(out, ": ");
		add_weight_text(picture, flame->totals[side]);
		if (side == SIDE_NEW && flame->by_samples)
			buffer_add_text(out, "; widths count samples");
		buffer_add_text(out, "</text>\n");
		if (flame->origins[side].size)
			add_paragraph(picture, "class=\"origin\"", "From ",
				      flame->origins[side].bytes);
	}
	const struct total drawn = flame->boxes.items[0].weight[SIDE_NEW];
	if (!drawn.samples || drawn.samples != flame->totals[SIDE_NEW].samples) {
		AUTO_FREE char *note =
			xasprintf("only the %.2f%% that matches the filters is drawn",
				  flame_share(flame, drawn, SIDE_NEW));
		add_note(picture, drawn.samples ? note : "there are no samples to draw");
	}
	vec_each(&flame->notes, note)
		add_note(picture, *note);
	add_legend(picture);
	start_line(picture, "id=\"details\"");
	buffer_add_text(out, "</text>\n");
	picture->head_height += LINE_HEIGHT / 2;
}

/* For viewer.js. A line for each kind, and for each caption; the root's caption is the last. */
static void add_caption_list(const struct picture *picture)
{
	const struct flame *flame = picture->flame;
	struct buffer *out = picture->out;
	buffer_add_text(out, "<metadata id=\"kinds\">");
	for (enum caption_kind kind = 0; kind < CAPTION_KIND_COUNT; kind++)
		buffer_printf(out, "%s|%s\n", kinds[kind].class, kinds[kind].remark);
	buffer_add_text(out, "</metadata>\n<metadata id=\"unit\">");
	if (!flame->nanoseconds)
		add_untrusted(out, flame->unit);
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
	add_shade(picture, box);
	for (size_t i = 0; i < ARRAY_SIZE(numbers) - (flame->compared ? 0 : 2); i++) {
		buffer_add_char(picture->out, ' ');
		buffer_add_decimal(picture->out, numbers[i]);
	}
	buffer_add_char(picture->out, '\n');
}

static void add_script(const struct picture *picture)
{
	const struct flame *flame = picture->flame;
	buffer_printf(
		picture->out,
		"<script><![CDATA[\n%s\nview({margin: %d, rowHeight: %d, characterWidth: %g, "
		"thinnest: %g, inset: %d, width: %d, headHeight: %zu, rows: %zu, hanging: %d, "
		"compared: %d, weight: '%s', total: %" PRIu64 ", oldTotal: %" PRIu64
		"});\n]]></script>\n",
		flame_viewer_js, MARGIN, ROW_HEIGHT, CHARACTER_WIDTH, THINNEST_BOX, TEXT_INSET,
		PICTURE_WIDTH, picture->head_height, picture->rows, flame->hanging, flame->compared,
		flame->by_samples ? "samples" : "period",
		weigh(flame->totals[SIDE_NEW], flame->by_samples),
		weigh(flame->totals[SIDE_OLD], flame->by_samples));
}

static void add_opening(const struct picture *picture)
{
	const size_t height = picture->head_height + picture->rows * ROW_HEIGHT + MARGIN;
	const size_t root_y = picture->head_height +
			      (picture->flame->hanging ? 0 : (picture->rows - 1) * ROW_HEIGHT);
	buffer_printf(picture->out,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		      "viewBox=\"0 0 %d %zu\"%s>\n<style>\n%s</style>\n"
		      "<pattern id=\"hatching\" width=\"8\" height=\"8\" "
		      "patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\">"
		      "<path d=\"M0 0h8v8H0z\" fill=\"#f3f3f3\"/><path d=\"M0 0h3v8H0z\" "
		      "fill=\"#d2d2d2\"/></pattern>\n"
		      "<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n"
		      "<g id=\"boxes\" transform=\"translate(0 %zu)\">\n",
		      PICTURE_WIDTH, height, PICTURE_WIDTH, height,
		      picture->flame->compared ? " class=\"compared\"" : "", flame_style_css,
		      root_y);
}

bool flame_write_svg(const struct flame *flame, struct output *out, struct error *err)
{
	/* The head is drawn last, to lie over the boxes as they scroll, but its height is needed
	 * first. */
	AUTO_BUFFER head = { 0 };
	struct picture picture = { .flame = flame, .out = &head };
	measure(&picture);
	add_head(&picture);

	picture.out = output_buffer(out);
	add_opening(&picture);
	vec_each(&flame->boxes, box) {
		if (width_of(&picture, box) >= THINNEST_BOX)
			add_box(&picture, box);
		if (!output_drain(out, err))
			return false;
	}
	buffer_printf(
		picture.out,
		"</g>\n<g id=\"head\">\n<rect class=\"paper\" width=\"100%%\" height=\"%zu\"/>\n"
		"%s</g>\n",
		picture.head_height, buffer_text(&head));

	add_caption_list(&picture);
	buffer_add_text(picture.out, "<metadata id=\"list\">");
	vec_each(&flame->boxes, box) {
		add_box_line(&picture, box);
		if (!output_drain(out, err))
			return false;
	}
	buffer_add_text(picture.out, "</metadata>\n");
	add_script(&picture);
	buffer_add_text(picture.out, "</svg>\n");
	return true;
}
