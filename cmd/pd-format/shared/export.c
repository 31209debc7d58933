#include "cmd/pd-format/shared/export.h"

#define MOST_EVENTS_LISTED 8

bool export_next(struct export *export, struct sample *sample, struct error *err)
{
	struct profile *profile = export->profile;
	while (profile_next(profile, sample, NULL, err))
		if (profile_shows(profile, sample->ip))
			return export->any_shown = true;
	if (!error_is_set(err))
		export_finish(export);
	return false;
}

void export_finish(struct export *export)
{
	profile_finish(export->profile, export->any_shown);
	vec_each(&export->profile->findings, finding)
		if (finding_is_urgent(finding) && !export->plan->reading.inputs.quiet)
			tell("%s%s", export->prefix, finding->text);
}

event_id export_main_event(const struct export *export)
{
	event_id best = 0;
	for (event_id event = 1; event < export->dict->events.count; event++) {
		const uint64_t samples = profile_total(export->profile, event).samples;
		const uint64_t most = profile_total(export->profile, best).samples;
		/* Ties go by name, so that the order of the input does not matter. */
		if (samples > most || (samples && samples == most &&
				       compare_events_by_name(&event, &best, export->dict) < 0))
			best = event;
	}
	return best;
}

char *export_tell_choice(const struct export *export)
{
	const event_id taken = export_main_event(export);
	AUTO_BUFFER others = { 0 };
	size_t count = 0;
	for (event_id event = 0; event < export->dict->events.count; event++)
		if (event != taken && profile_total(export->profile, event).samples &&
		    ++count <= MOST_EVENTS_LISTED)
			buffer_printf(&others, "%s%s", count > 1 ? ", " : "",
				      dictionary_event_name(export->dict, event));
	if (!count)
		return NULL;
	if (count > MOST_EVENTS_LISTED)
		buffer_printf(&others, " and %zu more", count - MOST_EVENTS_LISTED);

	char *words = xasprintf(
		"--%s holds one event: took %s, which has the most samples, and left out %s; choose with --event",
		export->plan->format_name, dictionary_event_name(export->dict, taken),
		buffer_text(&others));
	if (!export->plan->reading.inputs.quiet)
		tell("%s", words);
	return words;
}
