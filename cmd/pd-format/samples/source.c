#include "cmd/pd-format/samples/source.h"

#include "common/base/event_name.h"
#include "common/io/output.h"
#include "common/profile/query.h"

#define MOST_EVENTS_LISTED 8

static bool pass_on(void *output, struct error *err)
{
	return output_flush(output, err);
}

struct source *source_new(const struct cli *cli, struct input *first, struct output *streamed_to)
{
	struct reader_options options = { .inputs = cli_inputs(cli) };
	options.opened = first;
	if (streamed_to)
		options.on_idle = (struct hook){ pass_on, streamed_to };

	struct source *source = xcalloc(1, sizeof(*source));
	source->cli = cli;
	source->dict = dictionary_new();
	source->health = health_new(source->dict);
	health_expect_stacks(source->health);
	source->reader = reader_new(source->dict, &options);
	return source;
}

void source_free(struct source *source)
{
	if (!source)
		return;
	reader_free(source->reader);
	health_free(source->health);
	dictionary_free(source->dict);
	free(source);
}

bool source_next(struct source *source, struct sample *sample, struct error *err)
{
	struct query *query = source->cli->query;
	while (reader_next(source->reader, sample, err)) {
		health_add(source->health, sample);
		source->any_read = true;
		if (!query || (query_stack(query, source->dict, sample) &&
			       query_frame(query, source->dict, sample->ip)))
			return source->any_given = true;
	}
	if (error_is_set(err))
		return false;
	if (source->any_read && !source->any_given && !source->cli->quiet)
		query_explain_emptiness(query, source->dict);
	source->findings = health_finish(source->health, source->cli->quiet);
	return false;
}

bool source_event_is_clock(const struct source *source, event_id event)
{
	const string_id unit = source->dict->events.items[event].unit;
	return unit ? strcmp(dictionary_string(source->dict, unit), "nanoseconds") == 0
		    : event_is_clock(dictionary_event_name(source->dict, event));
}

const char *source_comm(const struct source *source, string_id comm)
{
	return comm ? dictionary_string(source->dict, comm) : "[unknown]";
}

event_id source_main_event(const struct source *source)
{
	event_id best = 0;
	for (event_id event = 1; event < source->dict->events.count; event++) {
		const uint64_t samples = health_total(source->health, event).samples;
		const uint64_t most = health_total(source->health, best).samples;
		/* Ties go by name, so that the order of the input does not matter. */
		if (samples > most || (samples && samples == most &&
				       strcmp(dictionary_event_name(source->dict, event),
					      dictionary_event_name(source->dict, best)) < 0))
			best = event;
	}
	return best;
}

char *source_tell_choice(const struct source *source, enum format format)
{
	const event_id taken = source_main_event(source);
	AUTO_BUFFER others = { 0 };
	size_t count = 0;
	for (event_id event = 0; event < source->dict->events.count; event++)
		if (event != taken && health_total(source->health, event).samples &&
		    ++count <= MOST_EVENTS_LISTED)
			buffer_printf(&others, "%s%s", count > 1 ? ", " : "",
				      dictionary_event_name(source->dict, event));
	if (!count)
		return NULL;
	if (count > MOST_EVENTS_LISTED)
		buffer_printf(&others, " and %zu more", count - MOST_EVENTS_LISTED);

	char *words = xasprintf("--%s holds one event: took %s, which has the most samples, and "
				"left out %s; choose with --event",
				format_name(format), dictionary_event_name(source->dict, taken),
				buffer_text(&others));
	if (!source->cli->quiet)
		tell("%s", words);
	return words;
}
