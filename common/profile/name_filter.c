#include "common/profile/name_filter.h"

#include "common/base/nearest.h"
#include "common/base/pattern.h"

#define DECIDED (1U << FILTER_PART_COUNT)
#define ALL_HIDDEN UINT32_MAX

struct frame_answer {
	uint8_t matches; /* a bit for each part that any of its names matches, and DECIDED */
	frame_id shown; /* after --hide */
};

struct name_filter {
	char *arguments[FILTER_PART_COUNT]; /* the first of each; NULL if it was not asked */
	struct interner names[FILTER_SYMBOLS + 1];
	VEC(regex_t) patterns[FILTER_PART_COUNT];
	VEC(uint8_t) string_matches;
	VEC(struct frame_answer) frame_answers;
	VEC(struct location) levels;
	VEC(frame_id) shown;
};

/* Commas inside brackets belong to the name, as in f(int, int). */
static void add_names(struct interner *names, const char *list)
{
	interner_add(names, list, strlen(list));
	int depth = 0;
	for (const char *name = list, *at = list;; at++) {
		bool opens = *at == '(' || *at == '<', closes = *at == ')' || *at == '>';
		depth += opens - (closes && depth);
		if (*at && (*at != ',' || depth))
			continue;
		interner_add(names, name, at - name);
		if (!*at)
			return;
		name = at + 1;
	}
}

bool name_filter_add(struct name_filter **filter, enum name_filter_part part, const char *argument,
		     struct error *err)
{
	if (!*filter)
		*filter = xcalloc(1, sizeof(**filter));
	if (!(*filter)->arguments[part])
		(*filter)->arguments[part] = xstrdup(argument);
	if (part <= FILTER_SYMBOLS) {
		add_names(&(*filter)->names[part], argument);
		return true;
	}
	regex_t pattern;
	if (!pattern_compile(&pattern, argument, err))
		return false;
	vec_push(&(*filter)->patterns[part], pattern);
	return true;
}

void name_filter_free(struct name_filter *filter)
{
	if (!filter)
		return;
	for (size_t part = 0; part < ARRAY_SIZE(filter->names); part++)
		interner_release(&filter->names[part]);
	for (size_t part = 0; part < FILTER_PART_COUNT; part++) {
		vec_each(&filter->patterns[part], pattern)
			regfree(pattern);
		vec_release(&filter->patterns[part]);
		free(filter->arguments[part]);
	}
	vec_release(&filter->string_matches);
	vec_release(&filter->frame_answers);
	vec_release(&filter->levels);
	vec_release(&filter->shown);
	free(filter);
}

const char *name_filter_flag(enum name_filter_part part)
{
	static const char *const FLAGS[FILTER_PART_COUNT] = { "dsos", "symbols", "focus", "ignore",
							      "hide" };
	return FLAGS[part];
}

bool name_filter_uses(const struct name_filter *filter, enum name_filter_part part)
{
	return filter && filter->arguments[part];
}

static unsigned pattern_matches(struct name_filter *filter, const struct dictionary *dict,
				string_id name)
{
	uint8_t *matches = vec_at(&filter->string_matches, name);
	if (*matches)
		return *matches;
	*matches = DECIDED;
	for (size_t part = FILTER_FOCUS; part < FILTER_PART_COUNT; part++)
		vec_each(&filter->patterns[part], pattern)
			if (!regexec(pattern, dictionary_string(dict, name), 0, NULL, 0))
				*matches |= 1U << part;
	return *matches;
}

static bool is_listed(const struct interner *names, const char *name, size_t size)
{
	return size && interner_find(names, name, size) != INTERNER_ABSENT;
}

static unsigned list_matches(const struct name_filter *filter, struct dictionary *dict, frame_id id)
{
	const char *function = dictionary_string(dict, dictionary_frame_name(dict, id, 0));
	const struct frame *frame = &dict->frames.items[id];
	const char *dso = dictionary_module_name(dict, frame->module);
	const char *path = dictionary_string(dict, dict->modules.items[frame->module].path);
	const char *linkage_name = dictionary_string(dict, frame_location(frame, 0).linkage_name);
	const struct interner *dsos = &filter->names[FILTER_DSOS];
	const struct interner *symbols = &filter->names[FILTER_SYMBOLS];

	bool in_dsos = is_listed(dsos, dso, strlen(dso)) || is_listed(dsos, path, strlen(path));
	/* A C++ function may be named without its parameters. */
	bool in_symbols = is_listed(symbols, function, strlen(function)) ||
			  is_listed(symbols, function, strcspn(function, "(")) ||
			  is_listed(symbols, linkage_name, strlen(linkage_name));
	return in_dsos << FILTER_DSOS | in_symbols << FILTER_SYMBOLS;
}

static frame_id without_hidden(struct name_filter *filter, struct dictionary *dict, frame_id id)
{
	struct frame frame = dict->frames.items[id];
	filter->levels.count = 0;
	for (uint32_t i = 0; i < frame.symbol.level_count; i++) {
		const struct location *level = &frame.symbol.levels[i];
		if (!(pattern_matches(filter, dict, level->function) & 1U << FILTER_HIDE))
			vec_push(&filter->levels, *level);
		else if (i == 0)
			frame.symbol.twin = 0;
	}
	if (!filter->levels.count)
		return ALL_HIDDEN;
	frame.symbol.levels = filter->levels.items;
	frame.symbol.level_count = filter->levels.count;
	return dictionary_add_frame(dict, &frame);
}

static struct frame_answer answer_for(struct name_filter *filter, struct dictionary *dict,
				      frame_id id)
{
	struct frame_answer *answer = vec_at(&filter->frame_answers, id);
	if (likely(answer->matches))
		return *answer;
	answer->matches = list_matches(filter, dict, id);
	for (uint32_t level = 0; level < frame_name_count(&dict->frames.items[id]); level++)
		answer->matches |=
			pattern_matches(filter, dict, dictionary_frame_name(dict, id, level));
	answer->shown = answer->matches & 1U << FILTER_HIDE ? without_hidden(filter, dict, id) : id;
	return *answer;
}

/* What a wholly hidden stack becomes, so that its weight still shows. */
static frame_id hidden_frame(struct dictionary *dict)
{
	struct location level = { .function = dictionary_add_string(dict, "[hidden]") };
	struct frame frame = { .flags = FRAME_NO_OFFSET,
			       .symbol = { .levels = &level, .level_count = 1 } };
	return dictionary_add_frame(dict, &frame);
}

bool name_filter_stack(struct name_filter *filter, struct dictionary *dict, struct sample *sample)
{
	if (!filter ||
	    !(name_filter_uses(filter, FILTER_FOCUS) || name_filter_uses(filter, FILTER_IGNORE) ||
	      name_filter_uses(filter, FILTER_HIDE)))
		return true;
	struct frame_answer own = answer_for(filter, dict, sample->ip);
	unsigned matches = own.matches;
	filter->shown.count = 0;
	for (uint32_t i = 0; i < sample->stack.depth; i++) {
		struct frame_answer answer = answer_for(filter, dict, sample->stack.frames[i]);
		matches |= answer.matches;
		if (answer.shown != ALL_HIDDEN)
			vec_push(&filter->shown, answer.shown);
	}
	if (matches & 1U << FILTER_IGNORE ||
	    (name_filter_uses(filter, FILTER_FOCUS) && !(matches & 1U << FILTER_FOCUS)))
		return false;
	if (!(matches & 1U << FILTER_HIDE))
		return true;

	if (!filter->shown.count)
		vec_push(&filter->shown, hidden_frame(dict));
	sample->stack =
		(struct stack){ .frames = filter->shown.items, .depth = filter->shown.count };
	sample->ip = own.shown != ALL_HIDDEN ? own.shown : filter->shown.items[0];
	return true;
}

bool name_filter_frame(struct name_filter *filter, struct dictionary *dict, frame_id frame)
{
	if (!filter)
		return true;
	unsigned wanted = name_filter_uses(filter, FILTER_DSOS) << FILTER_DSOS |
			  name_filter_uses(filter, FILTER_SYMBOLS) << FILTER_SYMBOLS;
	return !wanted || (answer_for(filter, dict, frame).matches & wanted) == wanted;
}

static void add_nearest(struct buffer *text, struct dictionary *dict, enum name_filter_part part,
			const char *wanted)
{
	struct nearest nearest = { .wanted = wanted };
	for (frame_id id = 1; id < dict->frames.count; id++) {
		const struct frame *frame = &dict->frames.items[id];
		if (part == FILTER_DSOS)
			nearest_offer(&nearest, dictionary_module_name(dict, frame->module));
		else if (frame->symbol.level_count)
			nearest_offer(&nearest,
				      dictionary_string(dict, frame->symbol.levels[0].function));
	}
	nearest_describe(&nearest, text);
	if (!nearest.count && part != FILTER_DSOS)
		buffer_add_text(text, "; no frame has a name, so put pd-symbolize first");
}

void name_filter_explain_emptiness(struct name_filter *filter, struct dictionary *dict)
{
	if (!filter)
		return;
	unsigned met = 1U << FILTER_IGNORE;
	for (frame_id id = 1, count = dict->frames.count; id < count; id++)
		met |= answer_for(filter, dict, id).matches;

	AUTO_BUFFER flags = { 0 };
	bool explained = false;
	for (enum name_filter_part part = 0; part < FILTER_HIDE; part++) {
		if (!name_filter_uses(filter, part))
			continue;
		buffer_printf(&flags, " --%s %s", name_filter_flag(part), filter->arguments[part]);
		if (met & 1U << part)
			continue;
		AUTO_BUFFER nearest = { 0 };
		add_nearest(&nearest, dict, part, filter->arguments[part]);
		tell("--%s %s matches no sample%s", name_filter_flag(part), filter->arguments[part],
		     buffer_text(&nearest));
		explained = true;
	}
	if (explained || !flags.size)
		return;
	const bool by_own_address =
		name_filter_uses(filter, FILTER_DSOS) || name_filter_uses(filter, FILTER_SYMBOLS);
	tell("no sample is left after%s%s", buffer_text(&flags),
	     by_own_address
		     ? "; --dsos and --symbols go by a sample's own address, and --focus by its callers too"
		     : "");
}
