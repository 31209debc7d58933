/* Draws a flame graph as SVG. The picture is complete without scripts, as in a README. In a browser
 * the viewer, which is the scripts in this folder, takes its place. */
#include <inttypes.h>

#include "cmd/pd-format/flame/viewer_data.h"
#include "cmd/pd-format/flame/waits.h"
#include "cmd/pd-format/svg/lettering.h"
#include "cmd/pd-format/svg/page.h"

/* In pixels. */
#define ROW_HEIGHT 17
#define THINNEST_BOX 2.0
#define THIN_ROWS 4

#define CHANGE_SHADES 6
#define FULL_WIDTH (PICTURE_WIDTH - 2 * MARGIN)

EMBED(flame_stacks_js, "cmd/pd-format/flame/stacks.js");
EMBED(flame_search_js, "cmd/pd-format/flame/search.js");
EMBED(flame_wording_js, "cmd/pd-format/flame/wording.js");
EMBED(flame_painter_js, "cmd/pd-format/flame/painter.js");
EMBED(flame_controls_js, "cmd/pd-format/flame/controls.js");
EMBED(flame_viewer_js, "cmd/pd-format/flame/viewer.js");
EMBED(flame_style_css, "cmd/pd-format/flame/style.css");
EMBED(flame_viewer_css, "cmd/pd-format/flame/viewer.css");

struct picture {
	const struct flame *flame;
	struct page page;
	double scale; /* pixels for a unit of weight */
	double greatest_change;
	size_t rows;
	bool has_kind[CAPTION_KIND_COUNT], has_thin_stacks;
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

/* Of the frames that have no box, the picture shows the first few rows. */
static void measure_stacks(struct picture *picture)
{
	const struct flame *flame = picture->flame;
	const size_t most_rows = picture->rows + THIN_ROWS;
	AUTO_FREE bool *is_used = xcalloc(flame->paths->spellings.count + 1, sizeof(*is_used));
	vec_each(&flame->paths->list, path) {
		const double width =
			picture->scale * (double)weigh(path->weight[SIDE_NEW], flame->by_samples);
		if (!(width > 0))
			continue;
		picture->has_thin_stacks |= width < THINNEST_BOX;
		if (path->depth >= picture->rows)
			picture->rows = path->depth < most_rows ? path->depth + 1 : most_rows;
		for (size_t depth = 0; depth < path->depth; depth++)
			is_used[path->captions[depth]] = true;
	}
	for (uint32_t caption = 0; caption < flame->paths->spellings.count; caption++)
		picture->has_kind[flame_caption_kind(flame, caption)] |= is_used[caption];
}

static void measure(struct picture *picture)
{
	const struct flame *flame = picture->flame;
	const uint64_t total = weigh(flame->boxes.items[0].weight[SIDE_NEW], flame->by_samples);
	picture->scale = total ? FULL_WIDTH / (double)total : 0;
	picture->rows = 1;
	/* So that a profile in which nothing much changed looks pale. */
	picture->greatest_change = 1;
	vec_each(&flame->boxes, box) {
		const double change = flame->compared ? __builtin_fabs(change_of(flame, box)) : 0;
		if (change > picture->greatest_change)
			picture->greatest_change = change;
		if (box->depth >= picture->rows)
			picture->rows = box->depth + 1;
	}
	measure_stacks(picture);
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
		buffer_add_char(picture->page.out, 's');
		buffer_add_decimal(picture->page.out, flame_caption_shade(flame, box->caption));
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
	buffer_printf(out, "%s\n", FRAME_KINDS[flame_caption_kind(flame, box->caption)].remark);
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

	buffer_printf(out, "<g class=\"%s ",
		      FRAME_KINDS[flame_caption_kind(flame, box->caption)].class);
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
		AUTO_FREE char *classes = xasprintf("%s %s", FRAME_KINDS[kind].class, shade);
		if (picture->has_kind[kind] && FRAME_KINDS[kind].legend)
			page_add_swatch(page, &x, classes, FRAME_KINDS[kind].legend);
	}
	if (picture->has_thin_stacks)
		page_add_swatch(page, &x, "thin", "thin frames");
	buffer_add_text(page->out, "</g>\n");
	page->head_height += LINE_HEIGHT + LINE_HEIGHT / 2;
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
}

static void add_script(const struct picture *picture, size_t frame_count)
{
	const struct flame *flame = picture->flame;
	AUTO_FREE char *settings = xasprintf(
		"margin: %d, rowHeight: %d, characterWidth: %g, inset: %d, hanging: %d, compared: %d, "
		"waits: %d, weight: '%s', total: %" PRIu64 ", oldTotal: %" PRIu64 ", "
		"greatestChange: %.17g, stackCount: %zu, frameCount: %zu",
		MARGIN, ROW_HEIGHT, CHARACTER_WIDTH, TEXT_INSET, flame->hanging, flame->compared,
		flame->shows_waits, flame->by_samples ? "samples" : "period",
		weigh(flame->totals[SIDE_NEW], flame->by_samples),
		weigh(flame->totals[SIDE_OLD], flame->by_samples), picture->greatest_change,
		flame->paths->list.count, frame_count);
	AUTO_FREE char *script =
		xasprintf("%s\n%s\n%s\n%s\n%s\n%s", flame_stacks_js, flame_search_js,
			  flame_wording_js, flame_painter_js, flame_controls_js, flame_viewer_js);
	page_close(&picture->page, script, settings);
}

/* Behind the boxes, the outline of the stack in each column of pixels. It shows where frames are
 * too thin for boxes. */
static void add_thin_frames(const struct picture *picture)
{
	const struct flame *flame = picture->flame;
	struct buffer *out = picture->page.out;
	const int64_t ground = flame->hanging ? 0 : ROW_HEIGHT,
		      step = flame->hanging ? ROW_HEIGHT : -ROW_HEIGHT;
	buffer_printf(out, "<path id=\"thin\" d=\"M%d %" PRId64, MARGIN, ground);
	uint64_t weight = 0;
	int drawn = 0;
	vec_each(&flame->paths->list, path) {
		weight += weigh(path->weight[SIDE_NEW], flame->by_samples);
		const double end = picture->scale * (double)weight + 0.5;
		if (end < drawn + 1 || end > FULL_WIDTH + 1)
			continue;
		const size_t rows = path->depth < picture->rows ? path->depth + 1 : picture->rows;
		drawn = (int)end;
		buffer_printf(out, "V%" PRId64 "H%d", ground + (int64_t)rows * step,
			      MARGIN + drawn);
	}
	buffer_printf(out, "V%" PRId64 "z\"/>\n", ground);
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
	AUTO_FREE char *style = xasprintf("%s%s", flame_style_css, flame_viewer_css);
	page_open(page, height, class, style);
	if (flame->shows_waits)
		waits_add_styles(flame, page->out);
	buffer_printf(
		page->out,
		"<pattern id=\"hatching\" width=\"8\" height=\"8\" "
		"patternUnits=\"userSpaceOnUse\" patternTransform=\"rotate(45)\">"
		"<path d=\"M0 0h8v8H0z\" fill=\"#f3f3f3\"/><path d=\"M0 0h3v8H0z\" "
		"fill=\"#d2d2d2\"/></pattern>\n"
		"<pattern id=\"rows\" width=\"64\" height=\"%d\" patternUnits=\"userSpaceOnUse\">"
		"<path class=\"thin\" d=\"M0 0h64v%dH0z\"/></pattern>\n"
		"<g id=\"boxes\" transform=\"translate(0 %zu)\">\n",
		ROW_HEIGHT, ROW_HEIGHT - 1, root_y);
}

bool flame_write_svg(struct flame *flame, struct output *out, struct error *err)
{
	flame_build(flame, THINNEST_BOX / FULL_WIDTH);
	/* The head's height is needed first. */
	AUTO_BUFFER head = { 0 };
	struct picture picture = { .flame = flame, .page = { .out = &head, .unit = flame->unit } };
	measure(&picture);
	add_head(&picture);

	picture.page.out = output_buffer(out);
	add_opening(&picture);
	if (picture.has_thin_stacks)
		add_thin_frames(&picture);
	vec_each(&flame->boxes, box) {
		if (width_of(&picture, box) > 0)
			add_box(&picture, box);
		if (!output_drain(out, err))
			return false;
	}
	buffer_printf(picture.page.out, "</g>\n<g id=\"head\">\n%s</g>\n", buffer_text(&head));

	size_t frame_count;
	if (!viewer_data_write(flame, out, &frame_count, err))
		return false;
	add_script(&picture, frame_count);
	return true;
}
