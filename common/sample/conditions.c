#include "common/sample/conditions.h"

#include "common/base/pattern.h"
#include "common/base/text.h"

#define OPERATOR_CHARACTERS "=!<>~"
#define MOST_EXAMPLES 8

/* What a comparison can find. Each operator passes some of these. */
enum outcome {
	LESS = 1,
	EQUAL = 2, /* or the regular expression matches */
	GREATER = 4,
	UNRELATED = 8, /* a missing value, text against a number, or no match */
};

static const struct comparator {
	const char *spelling;
	unsigned passes;
} COMPARATORS[] = {
	{ "=", EQUAL },	  { "==", EQUAL },	     { "!=", ~(unsigned)EQUAL },
	{ "<", LESS },	  { "<=", LESS | EQUAL },    { "~", EQUAL },
	{ ">", GREATER }, { ">=", GREATER | EQUAL }, { "!~", ~(unsigned)EQUAL },
};

struct condition {
	char *text;
	struct key key;
	unsigned passes;
	char *value; /* NULL for "-" */
	bool is_number, is_pattern;
	long double number;
	regex_t pattern;
	/* By the frame, jump or string that decides it: 0 if not known yet, or else 1 + the answer.
	 */
	VEC(uint8_t) answers;
	/* For conditions_finish(). */
	bool ever_passed, saw_value, saw_symbol;
	char *incomparable; /* the first text that was to be put in order with a number */
	struct interner examples; /* of values, or of the labels that there were instead */
};

struct conditions {
	VEC(struct condition *) all;
	uint32_t frame_epoch;
	struct buffer room;
	bool any_tested, any_passed, explained;
};

static char *trimmed(const char *text, size_t size)
{
	for (; size && *text == ' '; size--)
		text++;
	while (size && text[size - 1] == ' ')
		size--;
	return xstrndup(text, size);
}

static bool parse_value(struct condition *condition, const char *text, bool is_pattern,
			struct error *err)
{
	char *value = condition->value = trimmed(text, strlen(text));
	const size_t size = strlen(value);
	if (size >= 2 && strchr("'\"", *value) && value[size - 1] == *value) {
		memmove(value, value + 1, size - 2);
		value[size - 2] = '\0';
	} else if (!is_pattern && !strcmp(value, "-")) {
		free(TAKE(condition->value));
		return true;
	}
	if (!*value)
		return fail(err, "'%s' has no value to compare with; - stands for a missing one",
			    condition->text);
	if (is_pattern) {
		condition->is_pattern = pattern_compile(&condition->pattern, value, err);
		return condition->is_pattern;
	}

	const enum key_kind kind = condition->key.type->kind;
	double unused;
	condition->is_number =
		kind != KEY_NAME && (text_is_label_number(value) || parse_double(value, &unused));
	condition->number = condition->is_number ? label_number(value) : 0;
	return condition->is_number || kind == KEY_NAME || kind == KEY_LABEL ||
	       fail(err, "%s is a number, and '%s' is not", condition->key.name, value);
}

bool conditions_add(struct conditions **conditions, const char *text, struct error *err)
{
	const char *sign = text + strcspn(text, OPERATOR_CHARACTERS);
	AUTO_FREE char *name = trimmed(text, sign - text);
	/* The longest that fits, so that < does not take the start of <=. */
	const struct comparator *found = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(COMPARATORS); i++)
		if (starts_with(sign, COMPARATORS[i].spelling) && (!found || !found->spelling[1]))
			found = &COMPARATORS[i];
	const char *value = found ? sign + strlen(found->spelling) : "";
	if (!found || !*name || (*value && strchr(OPERATOR_CHARACTERS, *value)))
		return fail(err, "'%s' is not KEY OP VALUE, where OP is = != < <= > >= ~ or !~",
			    text);
	struct key key;
	if (!key_parse(&key, name, err))
		return false;

	if (!*conditions)
		*conditions = xcalloc(1, sizeof(**conditions));
	struct condition *condition = xmalloc(sizeof(*condition));
	*condition =
		(struct condition){ .text = xstrdup(text), .key = key, .passes = found->passes };
	vec_push(&(*conditions)->all, condition);
	return parse_value(condition, value, strchr(found->spelling, '~'), err);
}

void conditions_free(struct conditions *conditions)
{
	if (!conditions)
		return;
	vec_each(&conditions->all, each) {
		struct condition *condition = *each;
		if (condition->is_pattern)
			regfree(&condition->pattern);
		free(condition->text);
		free(condition->incomparable);
		free(condition->value);
		vec_release(&condition->answers);
		interner_release(&condition->examples);
		free(condition);
	}
	vec_release(&conditions->all);
	buffer_release(&conditions->room);
	free(conditions);
}

static enum outcome compare(const struct condition *condition, struct key_value value)
{
	if (!value.text || !condition->value)
		return !value.text && !condition->value ? EQUAL : UNRELATED;
	if (condition->is_pattern)
		return regexec(&condition->pattern, value.text, 0, NULL, 0) ? UNRELATED : EQUAL;
	if (value.is_number != condition->is_number)
		return strcmp(value.text, condition->value) ? UNRELATED : EQUAL;
	const long double difference =
		value.is_number ? label_number(value.text) - condition->number : 0;
	const int order =
		value.is_number ? COMPARE(difference, 0) : strcmp(value.text, condition->value);
	return order < 0 ? LESS : order > 0 ? GREATER : EQUAL;
}

static void keep_example(struct condition *condition, const char *text)
{
	if (condition->examples.keys.count < MOST_EXAMPLES)
		interner_add(&condition->examples, text, strlen(text));
}

static bool passes(struct condition *condition, struct key_value value)
{
	if (value.text && !condition->saw_value)
		interner_release(&condition->examples);
	condition->saw_value |= value.text != NULL;
	const bool passed = compare(condition, value) & condition->passes;
	const bool orders =
		condition->passes & (LESS | GREATER) && !(condition->passes & UNRELATED);
	if (orders && value.text && condition->is_number && !value.is_number &&
	    !condition->incomparable)
		condition->incomparable = xstrdup(value.text);
	condition->ever_passed |= passed;
	if (value.text && !condition->ever_passed)
		keep_example(condition, value.text);
	return passed;
}

/* `decider` is the frame, jump or string on which the answer depends. */
static bool passes_once(struct condition *condition, const struct key_subject *subject,
			uint32_t decider)
{
	uint8_t *answer = vec_at(&condition->answers, decider);
	if (!*answer)
		*answer = 1 + passes(condition, key_value(&condition->key, subject));
	return *answer - 1;
}

static bool sample_passes(struct condition *condition, struct key_subject *subject)
{
	const struct key *key = &condition->key;
	const struct sample *sample = subject->sample;
	condition->saw_symbol |= subject->dict->frames.items[sample->ip].symbol.level_count > 0;
	if (key_is_of_branch(key)) {
		for (uint32_t i = 0; i < sample->branch_count; i++) {
			subject->jump = sample->branches[i].jump;
			if (passes_once(condition, subject, subject->jump))
				return true;
		}
		return !sample->branch_count && passes(condition, (struct key_value){ 0 });
	}
	if (key->type->scope != OF_SAMPLE)
		return passes_once(condition, subject, sample->ip);
	if (key->type->kind == KEY_NAME)
		return passes_once(condition, subject, key_code(key, subject));

	struct labels others = sample->labels;
	for (struct label label;
	     !condition->saw_value && key->type->kind == KEY_LABEL && labels_next(&others, &label);)
		keep_example(condition, label.name);
	return passes(condition, key_value(key, subject));
}

static bool count_verdict(struct conditions *conditions, bool passed)
{
	conditions->any_tested = true;
	conditions->any_passed |= passed;
	return passed;
}

bool conditions_test(struct conditions *conditions, struct dictionary *dict,
		     const struct sample *sample)
{
	static const struct key_style exact_time = { .time_quantum = 1 };
	struct key_subject subject = { dict,   &exact_time, &conditions->room,
				       sample, sample->ip,  INNERMOST_LEVEL,
				       0 };
	bool passed = true;
	vec_each(&conditions->all, condition) {
		if (conditions->frame_epoch != dict->frame_epoch)
			(*condition)->answers.count = 0;
		passed &= sample_passes(*condition, &subject);
	}
	conditions->frame_epoch = dict->frame_epoch;
	return count_verdict(conditions, passed);
}

const struct key *conditions_key(const struct conditions *conditions, size_t number)
{
	return conditions && number < conditions->all.count ? &conditions->all.items[number]->key
							    : NULL;
}

bool conditions_hold_for_cells(struct conditions *conditions, const char *const *cells)
{
	bool passed = true;
	vec_each(&conditions->all, condition) {
		const char *cell = *cells++;
		const bool is_number = cell && (*condition)->key.type->kind != KEY_NAME &&
				       text_is_label_number(cell);
		(*condition)->saw_symbol = true;
		passed &= passes(*condition, (struct key_value){ cell, is_number });
	}
	return count_verdict(conditions, passed);
}

/* False if there is nothing to say about it. */
static bool explain(const struct condition *condition)
{
	const struct key *key = &condition->key;
	if (condition->incomparable && condition->ever_passed) {
		tell("--where '%s' left out the samples whose %s is not a number, such as '%.40s'",
		     condition->text, key->name, condition->incomparable);
		return true;
	}
	const bool lacks_symbols = key->type->needs & NEEDS_NAMES && !condition->saw_symbol;
	if (condition->ever_passed && !lacks_symbols && (condition->saw_value || !condition->value))
		return false;
	AUTO_BUFFER why = { 0 };
	if (lacks_symbols)
		buffer_add_text(
			&why,
			"no sample has a symbol, so give this to pd-symbolize or a later stage");
	else if (!condition->saw_value)
		buffer_printf(&why, "no sample has a value for %s%s", key->name,
			      condition->examples.keys.count ? "; the labels include" : "");
	else
		buffer_printf(&why, "the values of %s include", key->name);
	for (size_t i = 0; !lacks_symbols && i < condition->examples.keys.count; i++)
		buffer_printf(&why, "%s %s%s", i ? "," : "", condition->saw_value ? "" : "@",
			      (const char *)condition->examples.keys.items[i].bytes);
	tell("--where '%s'%s: %s", condition->text,
	     condition->ever_passed ? "" : " matches no sample", buffer_text(&why));
	return true;
}

void conditions_finish(struct conditions *conditions, bool quiet)
{
	if (!conditions || quiet || !conditions->any_tested || conditions->explained)
		return;
	vec_each(&conditions->all, condition)
		conditions->explained |= explain(*condition);
	if (conditions->explained || conditions->any_passed)
		return;
	tell("no sample matches every --where, though each matches some");
	conditions->explained = true;
}
