/* Without a format's flag: the table as a terminal would show it. */
#include "cmd/pd-format/shared/export.h"
#include "common/table/draw.h"

static bool write_table(const struct table *table, const struct plan *plan, struct output *out,
			struct error *err)
{
	struct look look = look_of_output(out);
	look.width = plan->width ?: look.width;
	look.colour =
		plan->colouring == COLOUR_AUTO ? look.colour : plan->colouring == COLOUR_ALWAYS;
	return table_draw(table, look, plan->hist, out, err);
}

const struct format format_aligned = { "", NULL,
				       SETTINGS_OF_TABLES | SETTING_WIDTH | SETTING_COLOR |
					       SETTING_HIST,
				       .write_table = write_table };
