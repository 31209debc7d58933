#include "cmd/pd-format/flame/waits.h"

#include "cmd/pd-format/svg/page.h"
#include "common/table/columns.h"

#define WARM "#f9ab59"
#define COLD "#8db8ec"

unsigned waits_shade(const struct flame *flame, const struct box *box)
{
	const uint64_t waiting = weigh(box->weight[WAITING_PART], flame->by_samples);
	if (!waiting || waiting >= weigh(box->weight[SIDE_NEW], flame->by_samples))
		return waiting ? 100 : 0;
	const double percent =
		share_of(box->weight[WAITING_PART], box->weight[SIDE_NEW], flame->by_samples);
	return percent < 1 ? 1 : percent > 99 ? 99 : (unsigned)(percent + 0.5);
}

void waits_add_styles(const struct flame *flame, struct buffer *out)
{
	/* These three are in the legend. */
	bool used[101] = { [0] = true, [50] = true, [100] = true };
	vec_each(&flame->boxes, box)
		used[waits_shade(flame, box)] = true;
	for (unsigned shade = 1; shade < 100; shade++)
		if (used[shade])
			buffer_printf(out,
				      "<linearGradient id=\"w%u\"><stop offset=\"%u%%\" "
				      "stop-color=\"" WARM "\"/><stop offset=\"%u%%\" "
				      "stop-color=\"" COLD "\"/></linearGradient>\n",
				      shade, 100 - shade, 100 - shade);
	buffer_add_text(out, "<style>\n");
	for (unsigned shade = 0; shade <= 100; shade++) {
		AUTO_FREE char *gradient = xasprintf("url(#w%u)", shade);
		if (used[shade])
			buffer_printf(out, ".waits .w%u:not(.broken) { fill: %s; }\n", shade,
				      shade % 100 ? gradient
				      : shade	  ? COLD
						  : WARM);
	}
	buffer_add_text(out, "</style>\n");
}

static void describe_part(const struct flame *flame, struct total part, struct total whole,
			  struct buffer *out)
{
	if (flame->by_samples || flame->unit)
		buffer_add_decimal(out, weigh(part, flame->by_samples));
	else
		describe_duration(out, part.period);
	buffer_printf(out, " (%.2f%%)", share_of(part, whole, flame->by_samples));
}

void waits_describe(const struct flame *flame, const struct box *box, struct buffer *out)
{
	const struct total whole = box->weight[SIDE_NEW], waiting = box->weight[WAITING_PART];
	const struct total running = { whole.samples - waiting.samples,
				       whole.period - waiting.period };
	buffer_add_text(out, "running ");
	describe_part(flame, running, whole, out);
	buffer_add_text(out, ", waiting ");
	describe_part(flame, waiting, whole, out);
}
