/* --folded: "command;root;...;leaf WEIGHT", as flamegraph.pl and its kin read. */
#include "cmd/pd-format/samples/export.h"
#include "cmd/pd-format/samples/paths.h"
#include "common/base/text.h"

static void spell(struct buffer *out, const struct label *label)
{
	text_make_printable(out, label->name);
	for (size_t i = 0; i < out->size; i++)
		if (out->bytes[i] == ';')
			out->bytes[i] = ':';
}

bool export_folded(struct source *source, const struct options *options, struct output *out,
		   struct error *err)
{
	AUTO(paths) *paths =
		paths_new(&(struct paths_options){ .spell = spell, .reverse = options->reverse });
	if (!paths_read(paths, source, err))
		return false;
	free(source_tell_choice(source, FORMAT_FOLDED));
	paths_take(paths, source, source_main_event(source), SIDE_NEW);
	paths_sort(paths);

	struct buffer *text = output_buffer(out);
	vec_each(&paths->list, path) {
		for (size_t i = 0; i < path->depth; i++) {
			buffer_add_text(text, paths->spellings.items[path->labels[i]]);
			buffer_add_char(text, i + 1 < path->depth ? ';' : ' ');
		}
		buffer_add_decimal(text, weigh(path->weight[SIDE_NEW], options->weight));
		buffer_add_char(text, '\n');
		if (!output_drain(out, err))
			return false;
	}
	return true;
}
