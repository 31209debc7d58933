/* --flamegraph: gathers the profile, the one that it is compared with, and what to say of them. */
#include "cmd/pd-format/flame/renamed_commands.h"
#include "cmd/pd-format/svg/page.h"
#include "common/base/text.h"
#include "common/sample/origin.h"

static void flame_release(struct flame *flame)
{
	paths_free(flame->paths);
	vec_release(&flame->boxes);
	vec_each(&flame->notes, note)
		free(*note);
	vec_release(&flame->notes);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		buffer_release(&flame->origins[side]);
}

static void take_side(struct flame *flame, const struct profile *profile, event_id event,
		      enum side side)
{
	paths_take(flame->paths, event, side);
	flame->totals[side] = profile_total(profile, event);
	origins_summarize(&profile->remarks, &flame->origins[side]);
	buffer_text(&flame->origins[side]);
	vec_each(&profile->findings, finding)
		vec_push(&flame->notes,
			 xasprintf("%s%s", side == SIDE_OLD ? "in the base: " : "", finding->text));
}

/* Takes over the input. */
static bool read_base(struct flame *flame, const struct export *export, struct input *in,
		      event_id event, struct error *err)
{
	const struct plan *plan = export->plan;
	AUTO(profile) *profile = profile_new(export->dict, &export->profile->options);
	profile_open(profile, &plan->base, 1, in);
	const char *name = starts_with(plan->base, "/dev/fd/") ? "the base" : plan->base;
	AUTO_FREE char *prefix = xasprintf("%s: ", name);
	struct export base = { plan, profile, export->dict, NULL, prefix, .any_shown = true };
	if (!paths_read(flame->paths, &base, SIDE_OLD, err))
		return false;
	if (event && !profile_total(profile, event).samples)
		return fail(
			err,
			"%s has no samples of %s to compare with; choose an event that both have with --event",
			name, flame->event);
	take_side(flame, profile, event, SIDE_OLD);
	flame->compared = true;
	return true;
}

/* Boxes are as wide as they are now, so what has vanished has no box to be coloured. */
static void note_vanished(struct flame *flame)
{
	struct total vanished = { 0 };
	vec_each(&flame->paths->list, path)
		if (!path->weight[SIDE_NEW].samples)
			total_add(&vanished, path->weight[SIDE_OLD]);
	if (vanished.samples)
		vec_push(
			&flame->notes,
			xasprintf("%.2f%% of the base was in stacks that no longer occur; swap the "
				  "two profiles to see them",
				  flame_share(flame, vanished, SIDE_OLD)));
}

static struct input *open_base(const char *path, struct error *err)
{
	AUTO(input) *in = input_open(path, err);
	if (!in || input_kind(in) != INPUT_TABLE)
		return TAKE(in);
	error_set(err, "%s is a table, but --base needs samples, as pd-symbolize writes them",
		  path);
	return NULL;
}

static bool write_samples(struct export *export, struct error *err)
{
	const struct plan *plan = export->plan;
	AUTO(input) *base = plan->base ? open_base(plan->base, err) : NULL;
	if (error_is_set(err))
		return false;

	const struct paths_options how = { flame_spell, plan->reverse, .mark_broken = true,
					   .joins_unnamed = true, .part_waits = !base };
	__attribute__((cleanup(flame_release))) struct flame flame = {
		.paths = paths_new(export->dict, &how),
		.by_samples = plan->by_samples,
		.hanging = plan->reverse,
		.title = plan->title
				 ?: plan->reverse ? "Flame graph, callees first"
						  : "Flame graph",
	};
	if (!paths_read(flame.paths, export, SIDE_NEW, err))
		return false;
	const event_id event = export_main_event(export);
	flame.event = dictionary_event_name(export->dict, event);
	flame.unit = page_unit_of(export, event);
	char *choice = export_tell_choice(export);
	if (choice)
		vec_push(&flame.notes, choice);
	take_side(&flame, export->profile, event, SIDE_NEW);
	const enum waits waits = paths_waits(flame.paths, event);
	flame.shows_waits = waits == WAITS_KNOWN;
	if (waits == WAITS_UNKNOWN)
		vec_push(
			&flame.notes,
			xstrdup("running and waiting are not coloured apart, as some samples have "
				"no @state; give pd-aggregate --samples that key, as in --sort comm,@state"));

	if (base && !read_base(&flame, export, TAKE(base), event, err))
		return false;
	flame.by_samples |= !flame.totals[SIDE_NEW].period;
	if (flame.compared)
		pair_renamed_commands(&flame);
	paths_sort(flame.paths);
	note_vanished(&flame);
	return flame_write_svg(&flame, export->out, err);
}

const struct format format_flamegraph = { "flamegraph", "an SVG flame graph, with zoom and search",
					  SETTING_WEIGHT | SETTING_REVERSE | SETTING_BASE |
						  SETTING_TITLE,
					  .needs = NEEDS_STACKS, .write_samples = write_samples };
