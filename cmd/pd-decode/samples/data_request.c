#include "cmd/pd-decode/samples/data_request.h"

/* The short options of perf record that take the rest of their word, or else the next word. */
#define LETTERS_WITH_VALUE "CDFGcejkmoprtu"
#define LETTERS_WITH_OPTIONAL_VALUE "ISz"

/* Looks no further than the command that was recorded, whose options are its own. */
static bool has_data_option(const char *command_line)
{
	const char *start = command_line ? strstr(command_line, " record ") : NULL;
	if (!start)
		return false;
	AUTO_FREE char *words = xstrdup(start + strlen(" record "));
	bool may_be_value = false;
	for (char *rest = words, *word; (word = strsep(&rest, " ")) && strcmp(word, "--");) {
		if (*word != '-' && !may_be_value)
			return false;
		if (*word != '-' || !word[1]) {
			may_be_value = false;
		} else if (word[1] == '-') {
			if (!strcmp(word, "--data") || !strcmp(word, "--sample-mem-info"))
				return true;
			may_be_value = !strchr(word, '=');
		} else {
			word += strcspn(word, "d" LETTERS_WITH_VALUE LETTERS_WITH_OPTIONAL_VALUE);
			if (*word == 'd')
				return true;
			may_be_value = *word && !word[1] && strchr(LETTERS_WITH_VALUE, *word);
		}
	}
	return false;
}

bool data_was_requested(const struct recording *recording)
{
	uint64_t fields = 0;
	vec_each(&recording->events.list, event)
		fields |= event->attr.sample_type;
	if (!(fields & (FIELD_ADDR | FIELD_DATA_SRC)))
		return false;
	return !(fields & FIELD_STACK_USER) ||
	       fields & (FIELD_WEIGHT | FIELD_WEIGHT_STRUCT | FIELD_PHYS_ADDR |
			 FIELD_DATA_PAGE_SIZE) ||
	       has_data_option(recording->features.command_line);
}
