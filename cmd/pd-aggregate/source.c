#include "cmd/pd-aggregate/source.h"

#include "common/base/event_name.h"
#include "common/base/text.h"
#include "common/profile/query.h"

struct source *source_new(const struct cli *cli, const struct options *options)
{
	struct source *source = xcalloc(1, sizeof(*source));
	struct reader_options reading = { .inputs = cli_inputs(cli) };
	source->dict = dictionary_new();
	source->health = health_new(source->dict);
	if (options->children || options->graph.style != GRAPH_NONE)
		health_expect_stacks(source->health);
	source->reader = reader_new(source->dict, &reading);
	source->query = cli->query;
	source->options = options;
	source->quiet = cli->quiet;
	return source;
}

void source_free(struct source *source)
{
	if (!source)
		return;
	reader_free(source->reader);
	health_free(source->health);
	dictionary_free(source->dict);
	vec_release(&source->branches_of_event);
	vec_release(&source->merged_event);
	free(source);
}

static bool is_of_one_core_type(const char *name)
{
	static const char *const PMUS[] = {
		"cpu_", "cpu/", "armv7_", "armv8_", "armv9_", "apple_"
	};
	for (size_t i = 0; i < ARRAY_SIZE(PMUS); i++)
		if (starts_with(name, PMUS[i]))
			return true;
	return false;
}

/* cpu_core/cycles/u and cpu_atom/cycles/u both become cycles:u. */
static event_id merge_event(struct dictionary *dict, event_id id)
{
	struct event event = dict->events.items[id];
	const char *name = dictionary_string(dict, event.name);
	const struct event_name parts = event_name_parse(name);
	if (!is_of_one_core_type(name) || !parts.terms.size)
		return id;
	AUTO_FREE char *merged = xasprintf("%.*s%s%s", (int)parts.terms.size, parts.terms.text,
					   parts.modifiers.size ? ":" : "", parts.modifiers.text);
	event.name = dictionary_add_string(dict, merged);
	return event.name ? dictionary_add_event(dict, &event) : id;
}

static void note_missing_branches(struct source *source)
{
	const struct options *options = source->options;
	if ((options->branches || options->history) && source->any_samples &&
	    !source->branches_of_event.count)
		dictionary_add_note(
			source->dict, "no-branches", 0, 0,
			"the samples have no branches; record them with `perf record -b`");
}

bool source_next(struct source *source, struct sample *sample, struct error *err)
{
	while (reader_next(source->reader, sample, err)) {
		if (source->options->merge_events) {
			event_id *merged = vec_at(&source->merged_event, sample->event);
			if (!*merged)
				*merged = merge_event(source->dict, sample->event);
			sample->event = *merged;
		}
		source->any_samples = true;
		health_add(source->health, sample);
		if (sample->branch_count)
			*vec_at(&source->branches_of_event, sample->event) +=
				sample->branch_count * sample->count;
		if (!source->query || query_stack(source->query, source->dict, sample))
			return true;
	}
	note_missing_branches(source);
	return false;
}

void source_finish(struct source *source, struct table *table, bool any_left)
{
	if (source->any_samples && !any_left && !source->quiet)
		query_explain_emptiness(source->query, source->dict);
	if (!table)
		return;
	const struct findings findings = health_finish(source->health, true);
	for (size_t i = 0; i < findings.count; i++) {
		const struct finding *finding = &findings.items[i];
		const bool told =
			finding_is_urgent(finding) && !source->quiet && !source->notes_are_drawn;
		(told ? table_tell_note : table_add_note)(table, finding->kind, finding->text);
	}
}
