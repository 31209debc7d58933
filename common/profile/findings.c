#include "common/profile/findings.h"

#include <inttypes.h>

#include "common/base/text.h"

int weighed_heaviest_first(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct weighed *a = left, *b = right;
	return a->percent != b->percent ? COMPARE(b->percent, a->percent)
					: strcmp(a->text, b->text);
}

void findings_add(struct health *health, const char *kind, struct buffer *text)
{
	string_id kept = dictionary_add_bytes(health->dict, text->bytes, text->size);
	vec_push(health->findings, (struct finding){ kind, dictionary_string(health->dict, kept) });
	text->size = 0;
}

double findings_percent(const struct health *health, event_id event, uint64_t period)
{
	uint64_t total = health->events.items[event].total.period;
	return total ? 100.0 * period / total : 0;
}

void findings_add_percent(struct buffer *text, double percent)
{
	if (percent < 0.05)
		buffer_add_text(text, "under 0.1%");
	else
		buffer_printf(text, "%.1f%%", percent);
}

void findings_add_share(const struct health *health, struct buffer *text, event_id event,
			double percent)
{
	size_t events = 0;
	vec_each(&health->events, counts)
		events += counts->total.samples > 0;
	findings_add_percent(text, percent);
	buffer_add_text(text, " of the weight");
	if (events > 1)
		buffer_printf(text, " of %s", dictionary_event_name(health->dict, event));
}

static bool is_about_names(const char *kind)
{
	return !strcmp(kind, NOTE_NO_BINARY) || !strcmp(kind, NOTE_STRIPPED);
}

static int by_kind_and_text(const void *left, const void *right, void *unused)
{
	(void)unused;
	const struct finding *a = left, *b = right;
	int order = strcmp(a->kind, b->kind);
	return order ? order : strcmp(a->text, b->text);
}

static void find_plain_notes(struct health *health)
{
	double samples = 0;
	vec_each(&health->events, counts)
		samples += counts->total.samples;
	AUTO_BUFFER text = { 0 };
	vec_each(&health->remarks->notes, note) {
		const char *kind = dictionary_string(health->dict, note->kind);
		if ((note->module && is_about_names(kind)) || !strcmp(kind, NOTE_TOLD) ||
		    starts_with(kind, NOTE_CURE) ||
		    (!health->expects_stacks && !strcmp(kind, NOTE_NO_CALLERS)))
			continue;
		if (note->count)
			buffer_printf(&text, "%" PRIu64 " ", note->count);
		buffer_add_text(&text, dictionary_string(health->dict, note->text));
		if (note->count && !strcmp(kind, NOTE_LOST)) {
			buffer_add_text(&text, " (");
			findings_add_percent(&text, 100.0 * note->count / (samples + note->count));
			buffer_add_text(&text, " of these and the reported samples together)");
		}
		findings_add(health, kind, &text);
	}
	if (health->overflowed) {
		buffer_add_text(
			&text,
			"the periods add up to more than 64 bits hold, so the totals are wrong; the input is probably damaged");
		findings_add(health, NOTE_DAMAGE, &text);
	}
	vec_sort(health->findings, by_kind_and_text, NULL);
	/* Several modules may be one file, and have the same note. */
	size_t kept = 0;
	vec_each(health->findings, finding)
		if (!kept || by_kind_and_text(finding, &health->findings->items[kept - 1], NULL))
			health->findings->items[kept++] = *finding;
	health->findings->count = kept;
}

void health_find(struct health *health, const struct remarks *remarks, bool shows_callers,
		 finding_list *findings)
{
	health_settle(health);
	health->remarks = remarks;
	health->expects_stacks = shows_callers;
	health->findings = findings;
	find_plain_notes(health);
	/* Where pd-unwind ran and could not do it, its own note says why. */
	vec_each(health->findings, finding)
		health->expects_stacks &= strcmp(finding->kind, NOTE_NOT_UNWOUND) != 0;
	find_stack_troubles(health);
	find_missing_names(health);
}
