#include "common/profile/query.h"

#include <regex.h>

#include "common/base/nearest.h"

#define DECIDED (1U << QUERY_PART_COUNT)
#define ALL_HIDDEN UINT32_MAX

struct frame_answer {
	uint8_t matches; /* a bit for each part that any of its names matches, and DECIDED */
	frame_id shown; /* after --hide */
};

struct query {
	char *arguments[QUERY_PART_COUNT]; /* the first of each; NULL if it was not asked */
	struct interner names[QUERY_SYMBOLS + 1];
	VEC(regex_t) patterns[QUERY_PART_COUNT];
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

bool query_add(struct query **query, enum query_part part, const char *argument, struct error *err)
{
	if (!*query)
		*query = xcalloc(1, sizeof(**query));
	if (!(*query)->arguments[part])
		(*query)->arguments[part] = xstrdup(argument);
	if (part <= QUERY_SYMBOLS) {
		add_names(&(*query)->names[part], argument);
		return true;
	}
	regex_t pattern;
	int fault = regcomp(&pattern, argument, REG_EXTENDED | REG_NOSUB);
	if (fault) {
		char reason[128];
		regerror(fault, &pattern, reason, sizeof(reason));
		return fail(err, "'%s' is not a regular expression: %s", argument, reason);
	}
	vec_push(&(*query)->patterns[part], pattern);
	return true;
}

void query_free(struct query *query)
{
	if (!query)
		return;
	for (size_t part = 0; part < ARRAY_SIZE(query->names); part++)
		interner_release(&query->names[part]);
	for (size_t part = 0; part < QUERY_PART_COUNT; part++) {
		vec_each(&query->patterns[part], pattern)
			regfree(pattern);
		vec_release(&query->patterns[part]);
		free(query->arguments[part]);
	}
	vec_release(&query->string_matches);
	vec_release(&query->frame_answers);
	vec_release(&query->levels);
	vec_release(&query->shown);
	free(query);
}

const char *query_flag(enum query_part part)
{
	static const char *const FLAGS[QUERY_PART_COUNT] = { "dsos", "symbols", "focus", "ignore",
							     "hide" };
	return FLAGS[part];
}

bool query_uses(const struct query *query, enum query_part part)
{
	return query && query->arguments[part];
}

static unsigned pattern_matches(struct query *query, const struct dictionary *dict, string_id name)
{
	uint8_t *matches = vec_at(&query->string_matches, name);
	if (*matches)
		return *matches;
	*matches = DECIDED;
	for (size_t part = QUERY_FOCUS; part < QUERY_PART_COUNT; part++)
		vec_each(&query->patterns[part], pattern)
			if (!regexec(pattern, dictionary_string(dict, name), 0, NULL, 0))
				*matches |= 1U << part;
	return *matches;
}

static bool is_listed(const struct interner *names, const char *name, size_t size)
{
	return size && interner_find(names, name, size) != INTERNER_ABSENT;
}

static unsigned list_matches(const struct query *query, struct dictionary *dict, frame_id id)
{
	const char *function = dictionary_string(dict, dictionary_frame_name(dict, id, 0));
	const struct frame *frame = &dict->frames.items[id];
	const char *dso = dictionary_module_name(dict, frame->module);
	const char *path = dictionary_string(dict, dict->modules.items[frame->module].path);
	const char *linkage_name = dictionary_string(dict, frame->symbol.linkage_name);
	const struct interner *dsos = &query->names[QUERY_DSOS];
	const struct interner *symbols = &query->names[QUERY_SYMBOLS];

	bool in_dsos = is_listed(dsos, dso, strlen(dso)) || is_listed(dsos, path, strlen(path));
	/* A C++ function may be named without its parameters. */
	bool in_symbols = is_listed(symbols, function, strlen(function)) ||
			  is_listed(symbols, function, strcspn(function, "(")) ||
			  is_listed(symbols, linkage_name, strlen(linkage_name));
	return in_dsos << QUERY_DSOS | in_symbols << QUERY_SYMBOLS;
}

static frame_id without_hidden(struct query *query, struct dictionary *dict, frame_id id)
{
	struct frame frame = dict->frames.items[id];
	query->levels.count = 0;
	for (uint32_t i = 0; i < frame.symbol.level_count; i++) {
		const struct location *level = &frame.symbol.levels[i];
		if (!(pattern_matches(query, dict, level->function) & 1U << QUERY_HIDE))
			vec_push(&query->levels, *level);
		else if (i == 0)
			frame.symbol.linkage_name = frame.symbol.twin = 0;
	}
	if (!query->levels.count)
		return ALL_HIDDEN;
	frame.symbol.levels = query->levels.items;
	frame.symbol.level_count = query->levels.count;
	return dictionary_add_frame(dict, &frame);
}

static struct frame_answer answer_for(struct query *query, struct dictionary *dict, frame_id id)
{
	struct frame_answer *answer = vec_at(&query->frame_answers, id);
	if (likely(answer->matches))
		return *answer;
	answer->matches = list_matches(query, dict, id);
	for (uint32_t level = 0; level < frame_name_count(&dict->frames.items[id]); level++)
		answer->matches |=
			pattern_matches(query, dict, dictionary_frame_name(dict, id, level));
	answer->shown = answer->matches & 1U << QUERY_HIDE ? without_hidden(query, dict, id) : id;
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

bool query_stack(struct query *query, struct dictionary *dict, struct sample *sample)
{
	if (!query || !(query_uses(query, QUERY_FOCUS) || query_uses(query, QUERY_IGNORE) ||
			query_uses(query, QUERY_HIDE)))
		return true;
	struct frame_answer own = answer_for(query, dict, sample->ip);
	unsigned matches = own.matches;
	query->shown.count = 0;
	for (uint32_t i = 0; i < sample->stack.depth; i++) {
		struct frame_answer answer = answer_for(query, dict, sample->stack.frames[i]);
		matches |= answer.matches;
		if (answer.shown != ALL_HIDDEN)
			vec_push(&query->shown, answer.shown);
	}
	if (matches & 1U << QUERY_IGNORE ||
	    (query_uses(query, QUERY_FOCUS) && !(matches & 1U << QUERY_FOCUS)))
		return false;
	if (!(matches & 1U << QUERY_HIDE))
		return true;

	if (!query->shown.count)
		vec_push(&query->shown, hidden_frame(dict));
	sample->stack = (struct stack){ .frames = query->shown.items, .depth = query->shown.count };
	sample->ip = own.shown != ALL_HIDDEN ? own.shown : query->shown.items[0];
	return true;
}

bool query_frame(struct query *query, struct dictionary *dict, frame_id frame)
{
	if (!query)
		return true;
	unsigned wanted = query_uses(query, QUERY_DSOS) << QUERY_DSOS |
			  query_uses(query, QUERY_SYMBOLS) << QUERY_SYMBOLS;
	return !wanted || (answer_for(query, dict, frame).matches & wanted) == wanted;
}

static void add_nearest(struct buffer *text, struct dictionary *dict, enum query_part part,
			const char *wanted)
{
	struct nearest nearest = { .wanted = wanted };
	for (frame_id id = 1; id < dict->frames.count; id++) {
		const struct frame *frame = &dict->frames.items[id];
		if (part == QUERY_DSOS)
			nearest_offer(&nearest, dictionary_module_name(dict, frame->module));
		else if (frame->symbol.level_count)
			nearest_offer(&nearest,
				      dictionary_string(dict, frame->symbol.levels[0].function));
	}
	nearest_describe(&nearest, text);
	if (!nearest.count && part != QUERY_DSOS)
		buffer_add_text(text, "; no frame has a name, so put pd-symbolize first");
}

void query_explain_emptiness(struct query *query, struct dictionary *dict)
{
	if (!query)
		return;
	unsigned met = 1U << QUERY_IGNORE;
	for (frame_id id = 1, count = dict->frames.count; id < count; id++)
		met |= answer_for(query, dict, id).matches;

	AUTO_BUFFER flags = { 0 };
	bool explained = false;
	for (enum query_part part = 0; part < QUERY_HIDE; part++) {
		if (!query_uses(query, part))
			continue;
		buffer_printf(&flags, " --%s %s", query_flag(part), query->arguments[part]);
		if (met & 1U << part)
			continue;
		AUTO_BUFFER nearest = { 0 };
		add_nearest(&nearest, dict, part, query->arguments[part]);
		tell("--%s %s matches no sample%s", query_flag(part), query->arguments[part],
		     buffer_text(&nearest));
		explained = true;
	}
	if (explained || !flags.size)
		return;
	const bool by_own_address =
		query_uses(query, QUERY_DSOS) || query_uses(query, QUERY_SYMBOLS);
	tell("no sample is left after%s%s", buffer_text(&flags),
	     by_own_address
		     ? "; --dsos and --symbols go by a sample's own address, and --focus by its callers too"
		     : "");
}
