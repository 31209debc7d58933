#include "common/profile/profile.h"

#include "common/base/event_name.h"
#include "common/base/text.h"
#include "common/profile/label_cures.h"
#include "common/sample/origin.h"

unsigned profile_options_needs(const struct profile_options *options)
{
	unsigned needs = options->shows_callers ? NEEDS_CALLERS : 0;
	for (size_t i = 0; options->keys && i < options->keys->count; i++)
		needs |= key_needs(&options->keys->keys[i]);
	const struct key *key;
	for (size_t i = 0; (key = conditions_key(options->inputs.conditions, i)); i++)
		needs |= key_needs(key);
	if (options->weight.kind == WEIGHT_LABEL)
		needs |= key_needs(&options->weight.label);
	for (enum name_filter_part part = FILTER_SYMBOLS; part < FILTER_PART_COUNT; part++)
		if (name_filter_uses(options->filter, part))
			needs |= part == FILTER_SYMBOLS ? NEEDS_NAMES : NEEDS_STACKS;
	return needs;
}

struct profile *profile_new(struct dictionary *dict, const struct profile_options *options)
{
	struct profile *profile = xmalloc(sizeof(*profile));
	*profile =
		(struct profile){ .dict = dict, .options = *options, .health = health_new(dict) };
	for (size_t i = 0; options->keys && i < options->keys->count; i++)
		if (options->keys->keys[i].type->kind == KEY_LABEL)
			vec_push(&profile->unseen_labels, &options->keys->keys[i]);
	profile_open(profile, options->inputs.paths, options->inputs.count, NULL);
	return profile;
}

void profile_free(struct profile *profile)
{
	if (!profile)
		return;
	reader_free(profile->reader);
	health_free(profile->health);
	remarks_release(&profile->remarks);
	vec_release(&profile->findings);
	vec_release(&profile->merged_event);
	vec_release(&profile->unseen_labels);
	buffer_release(&profile->room);
	buffer_release(&profile->weight_faults.room);
	free(profile);
}

void profile_open(struct profile *profile, const char *const *paths, size_t count,
		  struct input *opened)
{
	struct reader_options reading = { .inputs = profile->options.inputs,
					  .opened = opened,
					  .remarks = &profile->remarks,
					  .on_idle = profile->options.on_idle };
	reading.inputs.paths = paths;
	reading.inputs.count = count;
	reader_free(profile->reader);
	profile->reader = reader_new(profile->dict, &reading);
	profile->remarks.branch_filters.count = 0;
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

static void look_for_labels(struct profile *profile, const struct sample *sample)
{
	struct label label;
	__auto_type unseen = &profile->unseen_labels;
	for (size_t i = unseen->count; i--;)
		if (sample_find_label(sample, unseen->items[i]->label, &label, &profile->room))
			unseen->items[i] = unseen->items[--unseen->count];
}

bool profile_next(struct profile *profile, struct sample *sample, bool *wanted, struct error *err)
{
	const struct profile_options *options = &profile->options;
	while (reader_next(profile->reader, sample, err)) {
		if (unlikely(options->merge_events)) {
			event_id *merged = vec_at(&profile->merged_event, sample->event);
			sample->event = *merged =
				*merged ?: merge_event(profile->dict, sample->event);
		}
		if (!conditions_hold(options->inputs.conditions, profile->dict, sample))
			continue;
		if (unlikely(options->weight.kind))
			weight_apply(&options->weight, sample, &profile->weight_faults);
		if (unlikely(profile->unseen_labels.count))
			look_for_labels(profile, sample);
		profile->samples_read++;
		health_add(profile->health, sample);

		const bool passed = !options->filter ||
				    name_filter_stack(options->filter, profile->dict, sample);
		if (wanted)
			*wanted = passed;
		if (passed || wanted)
			return true;
	}
	if (!error_is_set(err))
		conditions_finish(options->inputs.conditions, options->inputs.quiet);
	return false;
}

/* Where a file is missing, its frames have no names either, and another note says so. */
static void note_missing_vaddrs(struct profile *profile)
{
	struct dictionary *dict = profile->dict;
	vec_each(&dict->frames, frame) {
		if (!frame->symbol.level_count ||
		    dict->modules.items[frame->module].kind != MODULE_FILE ||
		    dictionary_shifts(dict, frame->module).count)
			continue;
		remarks_say(
			&profile->remarks, dict, "no-vaddr", 0,
			"some vaddrs are missing, as in %s, since an older pd or a script wrote the stream; run pd-symbolize --code on it where the binaries are",
			dictionary_module_name(dict, frame->module));
		return;
	}
}

static void add_own_notes(struct profile *profile)
{
	struct dictionary *dict = profile->dict;
	const struct weight *weight = &profile->options.weight;
	weight_add_notes(weight, &profile->weight_faults, &profile->remarks, dict);
	if (profile->options.keys && key_list_has(profile->options.keys, "vaddr"))
		note_missing_vaddrs(profile);
	vec_each(&profile->unseen_labels, key) {
		AUTO_FREE char *absence = label_absence((*key)->label);
		remarks_say(&profile->remarks, dict, "no-label", 0, "%s", absence);
	}
	for (event_id event = 0; !weight->kind && event < dict->events.count; event++)
		if (dict->events.items[event].has_mixed_units)
			remarks_say(
				&profile->remarks, dict, "units", 0,
				"the inputs give the periods of %s in different units; make them all with the same --weight",
				dictionary_event_name(dict, event));
}

void profile_finish(struct profile *profile, bool any_shown)
{
	if (profile->samples_read && !any_shown && !profile->options.inputs.quiet)
		name_filter_explain_emptiness(profile->options.filter, profile->dict);
	if (profile->samples_read)
		add_own_notes(profile);
	health_find(profile->health, &profile->remarks, profile->options.shows_callers,
		    &profile->findings);
}

void profile_annotate(const struct profile *profile, const char *prefix, struct table *table)
{
	AUTO_BUFFER origin = { 0 };
	buffer_add_text(&origin, prefix);
	origins_summarize(&profile->remarks, &origin);
	if (origin.size > strlen(prefix))
		table_add_meta(table, "origin", buffer_text(&origin));
	vec_each(&profile->findings, finding)
		table_note(table, finding->kind, finding_is_urgent(finding), "%s%s", prefix,
			   finding->text);
}

struct total profile_total(const struct profile *profile, event_id event)
{
	return health_total(profile->health, event);
}

const char *profile_unit(const struct profile *profile, event_id event)
{
	const string_id unit = profile->dict->events.items[event].unit;
	if (profile->options.weight.kind)
		return weight_unit(&profile->options.weight);
	if (unit)
		return dictionary_string(profile->dict, unit);
	return event_is_clock(dictionary_event_name(profile->dict, event)) ? "nanoseconds" : NULL;
}

int compare_events_by_name(const void *a, const void *b, void *dict)
{
	return strcmp(dictionary_event_name(dict, *(const event_id *)a),
		      dictionary_event_name(dict, *(const event_id *)b));
}
