/* --flamegraph: gathers the profile, the one that it is compared with, and what to say of them. */
#include "cmd/pd-format/samples/export.h"

#include "cmd/pd-format/flame/flame.h"

static void flame_release(struct flame *flame)
{
	paths_free(flame->paths);
	vec_release(&flame->boxes);
	vec_each(&flame->notes, note)
		free(*note);
	vec_release(&flame->notes);
}

static void take_side(struct flame *flame, const struct source *source, event_id event,
		      enum side side)
{
	paths_take(flame->paths, source, event, side);
	flame->totals[side] = health_total(source->health, event);
	for (size_t i = 0; i < source->findings.count; i++)
		vec_push(&flame->notes, xasprintf("%s%s", side == SIDE_OLD ? "in the base: " : "",
						  source->findings.items[i].text));
}

static event_id find_event(const struct source *source, const char *name)
{
	for (event_id event = 1; event < source->dict->events.count; event++)
		if (strcmp(dictionary_event_name(source->dict, event), name) == 0 &&
		    health_total(source->health, event).samples)
			return event;
	return 0;
}

static bool read_base(struct flame *flame, const struct cli *cli, struct input *in,
		      const char *path, struct error *err)
{
	/* A query and a selection each serve one dictionary, so the base gets its own. */
	struct options unused = { 0 };
	AUTO(cli) *base_cli = options_parse(&unused, cli->argc, cli->argv);
	base_cli->inputs.items[0] = path;
	base_cli->inputs.count = 1;
	base_cli->quiet = true;

	AUTO(source) *base = source_new(base_cli, in, NULL);
	if (!paths_read(flame->paths, base, err))
		return false;
	for (size_t i = 0; !cli->quiet && i < base->findings.count; i++)
		tell("%s: %s", path, base->findings.items[i].text);
	const event_id event = find_event(base, flame->event);
	if (!event && flame->totals[SIDE_NEW].samples)
		return fail(err,
			    "%s has no samples of %s to compare with; choose an event that "
			    "both have with --event",
			    path, flame->event);
	take_side(flame, base, event, SIDE_OLD);
	flame->compared = true;
	return true;
}

/* Boxes are as wide as they are now, so what has vanished has no box to be coloured. */
static void note_vanished(struct flame *flame)
{
	struct event_total vanished = { 0 };
	vec_each(&flame->paths->list, path)
		if (!path->weight[SIDE_NEW].samples)
			add_weight(&vanished, path->weight[SIDE_OLD]);
	if (vanished.samples)
		vec_push(
			&flame->notes,
			xasprintf("%.2f%% of the base was in stacks that no longer occur; swap the "
				  "two profiles to see them",
				  flame_share(flame, vanished, SIDE_OLD)));
}

static void build(struct flame *flame)
{
	if (flame->weight == WEIGHT_PERIOD && !flame->totals[SIDE_NEW].period)
		flame->weight = WEIGHT_SAMPLES;
	paths_sort(flame->paths);
	note_vanished(flame);
	const uint64_t least = flame_build(flame);
	if (least)
		vec_push(&flame->notes,
			 xasprintf("frames under %.2g%% are too many to keep, so zoom and search "
				   "miss them; narrow the profile with --focus",
				   flame_share(flame, (struct event_total){ least, least },
					       SIDE_NEW)));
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

bool export_flamegraph(struct source *source, const struct options *options, struct output *out,
		       struct error *err)
{
	AUTO(input) *base = options->base ? open_base(options->base, err) : NULL;
	if (error_is_set(err))
		return false;

	const struct paths_options how = { flame_spell, options->reverse, .mark_broken = true };
	__attribute__((cleanup(flame_release))) struct flame flame = {
		.paths = paths_new(&how),
		.weight = options->weight,
		.hanging = options->reverse,
		.title = options->title
				 ?: options->reverse ? "Flame graph, callees first"
						     : "Flame graph",
	};
	if (!paths_read(flame.paths, source, err))
		return false;
	const event_id event = source_main_event(source);
	flame.event = dictionary_event_name(source->dict, event);
	flame.nanoseconds = source_event_is_clock(source, event);
	char *choice = source_tell_choice(source, FORMAT_FLAMEGRAPH);
	if (choice)
		vec_push(&flame.notes, choice);
	take_side(&flame, source, event, SIDE_NEW);

	if (base && !read_base(&flame, source->cli, TAKE(base), options->base, err))
		return false;
	build(&flame);
	return flame_write_svg(&flame, out, err);
}
