#include "cmd/pd-aggregate/graph_spec.h"

#include "common/base/text.h"

static const struct word {
	const char *name;
	struct graph_spec sets;
} WORDS[] = {
	{ "graph", { .style = GRAPH_TREE } },
	{ "fractal", { .style = GRAPH_FRACTAL } },
	{ "flat", { .style = GRAPH_FLAT } },
	{ "folded", { .style = GRAPH_FOLDED } },
	{ "none", { .style = GRAPH_NONE } },
	{ "no", { .style = GRAPH_NONE } },
	{ "caller", { .order = ORDER_CALLER } },
	{ "callee", { .order = ORDER_CALLEE } },
	{ "function", { .caption = CAPTION_FUNCTION } },
	{ "srcline", { .caption = CAPTION_SRCLINE } },
	{ "address", { .caption = CAPTION_ADDRESS } },
	{ "branch", { .branch = true } },
	{ "percent", { 0 } },
	{ "period", { .value = "period" } },
	{ "count", { .value = "count" } },
};

static bool take_word(struct graph_spec *spec, const char *name)
{
	for (const struct word *word = WORDS; word < WORDS + ARRAY_SIZE(WORDS); word++) {
		if (strcmp(name, word->name))
			continue;
		spec->style = word->sets.style ? word->sets.style : spec->style;
		spec->order = word->sets.order ? word->sets.order : spec->order;
		spec->caption = word->sets.caption ? word->sets.caption : spec->caption;
		spec->value = word->sets.value ? word->sets.value : spec->value;
		spec->branch |= word->sets.branch;
		return true;
	}
	return false;
}

static bool take_number(struct graph_spec *spec, const char *word, unsigned rank)
{
	if (rank == 0)
		return parse_double(word, &spec->threshold) && spec->threshold >= 0 &&
		       spec->threshold <= 100;
	return rank == 1 && parse_u64(word, &spec->node_limit);
}

bool graph_spec_parse(struct graph_spec *spec, const char *text, struct error *err)
{
	if (spec->style == GRAPH_UNSET || spec->style == GRAPH_NONE)
		spec->style = GRAPH_TREE;
	AUTO_FREE char *copy = xstrdup(text);
	unsigned numbers = 0;
	for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
		if (!*word || take_word(spec, word) || take_number(spec, word, numbers++))
			continue;
		AUTO_BUFFER valid = { 0 };
		for (size_t i = 0; i < ARRAY_SIZE(WORDS); i++)
			buffer_printf(&valid, "%s%s", i ? ", " : "", WORDS[i].name);
		return fail(err,
			    "'%s' is not a threshold from 0 to 100, a limit after it, or one of %s",
			    word, buffer_text(&valid));
	}
	return true;
}
