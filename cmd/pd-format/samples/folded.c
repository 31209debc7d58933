/* --folded: "command;root;...;leaf WEIGHT", as flamegraph.pl and its kin read. */
#include "cmd/pd-format/shared/paths.h"
#include "common/base/text.h"

static void spell(struct buffer *out, const struct caption *caption)
{
	text_make_printable(out, caption->name);
	for (size_t i = 0; i < out->size; i++)
		if (out->bytes[i] == ';')
			out->bytes[i] = ':';
}

static bool write_samples(struct export *export, struct error *err)
{
	AUTO(paths) *paths = paths_new(
		export->dict,
		&(struct paths_options){ .spell = spell, .reverse = export->plan->reverse });
	if (!paths_read(paths, export, SIDE_NEW, err))
		return false;
	free(export_tell_choice(export));
	paths_take(paths, export_main_event(export), SIDE_NEW);
	paths_sort(paths);

	struct buffer *text = output_buffer(export->out);
	vec_each(&paths->list, path) {
		for (size_t i = 0; i < path->depth; i++) {
			buffer_add_text(text, paths->spellings.items[path->captions[i]]);
			buffer_add_char(text, i + 1 < path->depth ? ';' : ' ');
		}
		buffer_add_decimal(text, weigh(path->weight[SIDE_NEW], export->plan->by_samples));
		buffer_add_char(text, '\n');
		if (!output_drain(export->out, err))
			return false;
	}
	return true;
}

const struct format format_folded = { "folded", "one line for each distinct stack",
				      SETTING_WEIGHT | SETTING_REVERSE, .needs = NEEDS_STACKS,
				      .write_samples = write_samples };
