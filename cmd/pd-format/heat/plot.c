#include "cmd/pd-format/heat/plot.h"

#include <inttypes.h>

#include "cmd/pd-format/svg/lettering.h"
#include "common/table/columns.h"

/* In pixels. */
#define PLOT_LEFT 72
#define CELL_HEIGHT 10
#define PLOT_HEIGHT (CELLS_IN_A_COLUMN * CELL_HEIGHT)
#define NARROWEST_CELL 4
#define WIDEST_CELL 64
#define TICK 4
#define LABEL_WIDTH 60
#define FOOT_HEIGHT (2 * LINE_HEIGHT + MARGIN)

#define ROWS_BETWEEN_TICKS 10
#define SHADES 10
/* The darkest shade takes this share of the cells, or one outlier would leave all others pale. */
#define OUTLIERS 0.01

_Static_assert(PLOT_LEFT + MOST_COLUMNS * NARROWEST_CELL <= PICTURE_WIDTH, "every column fits");

EMBED(heat_picker_js, "cmd/pd-format/heat/picker.js");
EMBED(heat_style_css, "cmd/pd-format/heat/style.css");

struct plot {
	const struct heat *heat;
	struct page page;
	uint64_t first_cell; /* the number of the one at the bottom left */
	unsigned columns, cell_width;
	uint64_t heaviest, darkest; /* weights; the shades end at the second */
};

static int compare_weights(const void *a, const void *b, void *context)
{
	(void)context;
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void measure(struct plot *plot)
{
	const struct cells *cells = plot->heat->cells;
	plot->first_cell = cells_column_at(cells, cells->times.first) * CELLS_IN_A_COLUMN;
	plot->columns = cells_column_count(cells);
	const unsigned width = (PICTURE_WIDTH - PLOT_LEFT - MARGIN) / plot->columns;
	plot->cell_width = width < NARROWEST_CELL ? NARROWEST_CELL
			   : width < WIDEST_CELL  ? width
						  : WIDEST_CELL;

	VEC(uint64_t) weights = { 0 };
	vec_each(&cells->list, cell)
		if (weigh(cell->weight, plot->heat->by_samples))
			vec_push(&weights, weigh(cell->weight, plot->heat->by_samples));
	vec_sort(&weights, compare_weights, NULL);
	if (weights.count) {
		const size_t last = weights.count - 1;
		plot->heaviest = weights.items[last];
		plot->darkest = weights.items[last - (size_t)(OUTLIERS * (double)weights.count)];
	}
	vec_release(&weights);
}

/* 0 for samples that weigh nothing. */
static unsigned shade_of(const struct plot *plot, struct total total)
{
	const uint64_t weight = weigh(total, plot->heat->by_samples);
	if (!weight || weight >= plot->darkest)
		return weight ? SHADES : 0;
	const double shades = SHADES * (double)weight / (double)plot->darkest;
	return (unsigned)shades + ((unsigned)shades < shades);
}

static void add_legend(const struct plot *plot, struct page *head)
{
	struct buffer *out = head->out;
	double x = MARGIN + 2 * CHARACTER_WIDTH;
	head->head_height += LINE_HEIGHT / 2;
	const size_t baseline = head->head_height + LINE_HEIGHT - 5;
	buffer_printf(out, "<g id=\"legend\">\n<text x=\"%d\" y=\"%zu\">0</text>\n", MARGIN,
		      baseline);
	for (unsigned shade = 1; shade <= SHADES; shade++) {
		AUTO_FREE char *class = xasprintf("h%u", shade);
		page_add_swatch(head, &x, class, "");
	}
	buffer_printf(out, "<text x=\"%.1f\" y=\"%zu\">", x + TEXT_INSET, baseline);
	if (!plot->heat->by_samples && !head->unit) {
		describe_duration(out, plot->darkest);
	} else {
		buffer_printf(out, "%" PRIu64 " ", plot->darkest);
		add_untrusted(out, !plot->heat->by_samples ? head->unit
				   : plot->darkest == 1	   ? "sample"
							   : "samples");
	}
	buffer_printf(out, "%s in a cell of ", plot->heaviest > plot->darkest ? " or more" : "");
	describe_duration(out, cells_length(plot->heat->cells));
	buffer_add_text(out, "</text>\n</g>\n");
	head->head_height += LINE_HEIGHT;
}

/* 1, 2, 5, 10, 20... */
static unsigned columns_between_ticks(const struct plot *plot)
{
	unsigned step = 1;
	for (unsigned i = 0; step * plot->cell_width < LABEL_WIDTH; i++)
		step = i % 3 == 1 ? step / 2 * 5 : step * 2;
	return step;
}

static void add_axes(const struct plot *plot)
{
	struct buffer *out = plot->page.out;
	const uint64_t seconds = cells_length(plot->heat->cells) * CELLS_IN_A_COLUMN / 1000000000;
	const unsigned width = plot->columns * plot->cell_width;
	buffer_add_text(out, "<g id=\"axes\">\n");
	for (unsigned x = 0, step = columns_between_ticks(plot) * plot->cell_width;
	     x <= width && PLOT_LEFT + x + LABEL_WIDTH / 4 <= PICTURE_WIDTH; x += step)
		buffer_printf(out,
			      "<path d=\"M%u %dv%d\"/><text x=\"%u\" y=\"%d\">%" PRIu64 "</text>\n",
			      x, PLOT_HEIGHT, TICK, x, PLOT_HEIGHT + LINE_HEIGHT,
			      x / plot->cell_width * seconds);
	for (int row = 0; row <= CELLS_IN_A_COLUMN; row += ROWS_BETWEEN_TICKS) {
		const int y = PLOT_HEIGHT - row * CELL_HEIGHT;
		buffer_printf(
			out,
			"<path d=\"M0 %dh%d\"/><text class=\"row\" x=\"%d\" y=\"%d\">%g</text>\n",
			y, -TICK, -2 * TICK, y + TICK, (double)seconds * row / CELLS_IN_A_COLUMN);
	}
	buffer_printf(out,
		      "<text class=\"across\" y=\"%d\">seconds after %" PRIu64 "</text>\n"
		      "<text transform=\"translate(%d %d) rotate(-90)\">%s</text>\n</g>\n",
		      PLOT_HEIGHT + 2 * LINE_HEIGHT, plot->first_cell / CELLS_IN_A_COLUMN * seconds,
		      2 * MARGIN - PLOT_LEFT, PLOT_HEIGHT / 2,
		      seconds == 1 ? "fraction of the second" : "seconds into the column");
}

/* For picker.js, `data-cell` has its place from the bottom left, its samples and its period. */
static void add_cell(const struct plot *plot, const struct cell *cell)
{
	const struct heat *heat = plot->heat;
	struct buffer *out = plot->page.out;
	const unsigned place = cell->number - plot->first_cell;
	buffer_printf(out,
		      "<rect class=\"h%u\" x=\"%u\" y=\"%u\" width=\"%u\" height=\"%d\" "
		      "data-cell=\"%u %" PRIu64 " %" PRIu64 "\"><title>",
		      shade_of(plot, cell->weight), place / CELLS_IN_A_COLUMN * plot->cell_width,
		      PLOT_HEIGHT - (place % CELLS_IN_A_COLUMN + 1) * CELL_HEIGHT, plot->cell_width,
		      CELL_HEIGHT, place, cell->weight.samples, cell->weight.period);
	page_add_weight(&plot->page, cell->weight);
	buffer_printf(out, ", %.2f%%\n--time ",
		      share_of(cell->weight, heat->total, heat->by_samples));
	const struct time_range times = cells_times_of(heat->cells, cell);
	buffer_add_time(out, times.first);
	buffer_add_char(out, ',');
	buffer_add_time(out, times.last);
	buffer_add_text(out, "</title></rect>\n");
}

static void add_plot(const struct plot *plot)
{
	struct buffer *out = plot->page.out;
	buffer_printf(out, "<g id=\"plot\" transform=\"translate(%d %zu)\">\n", PLOT_LEFT,
		      plot->page.head_height);
	add_axes(plot);
	buffer_printf(out, "<g id=\"cells\">\n<rect id=\"ground\" width=\"%u\" height=\"%d\"/>\n",
		      plot->columns * plot->cell_width, PLOT_HEIGHT);
	vec_each(&plot->heat->cells->list, cell)
		add_cell(plot, cell);
	buffer_add_text(out, "</g>\n</g>\n");
}

void heat_write_svg(const struct heat *heat, struct page *head, struct buffer *out)
{
	const struct cells *cells = heat->cells;
	struct plot plot = { .heat = heat };
	measure(&plot);
	if (cells->list.count)
		add_legend(&plot, head);
	page_add_details(head);
	plot.page = (struct page){ out, head->head_height + TICK, head->title, head->unit };

	page_open(&plot.page, plot.page.head_height + PLOT_HEIGHT + FOOT_HEIGHT, "",
		  heat_style_css);
	buffer_printf(out, "<g id=\"head\">\n%s</g>\n", buffer_text(head->out));
	add_plot(&plot);
	/* Times need more bits than JavaScript's plain numbers have. */
	AUTO_FREE char *settings =
		xasprintf("right: %d, columns: %u, rows: %d, cellWidth: %u, cellHeight: %d, "
			  "firstCell: %" PRIu64 "n, cellLength: %" PRIu64 "n, firstTime: %" PRIu64
			  "n, lastTime: %" PRIu64 "n, weight: '%s', total: %" PRIu64,
			  PICTURE_WIDTH - MARGIN, plot.columns, CELLS_IN_A_COLUMN, plot.cell_width,
			  CELL_HEIGHT, plot.first_cell, cells_length(cells), cells->times.first,
			  cells->times.last, heat->by_samples ? "samples" : "period",
			  weigh(heat->total, heat->by_samples));
	page_close(&plot.page, heat_picker_js, settings);
}
