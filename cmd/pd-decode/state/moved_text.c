#include "cmd/pd-decode/state/moved_text.h"

#define HUGE_PAGE ((uint64_t)2 << 20)

static bool is_on_huge_pages(const struct mapping *map)
{
	return !((map->start | map->end) % HUGE_PAGE);
}

static bool is_code_of_kind(const struct dictionary *dict, const struct mapping *map,
			    enum module_kind kind)
{
	return map && map->executable && dict->modules.items[map->module].kind == kind;
}

static bool overlap(const struct mapping *a, const struct mapping *b)
{
	return a->start < b->end && b->start < a->end;
}

/* A map from the file's first byte may have been reported with the size of the whole image, and so
 * cover .bss, where some programs do generate code. */
static bool was_text(const struct text_history *history, const struct mapping *text,
		     const struct mapping *anonymous)
{
	if (anonymous->start < text->start || anonymous->end > text->end)
		return false;
	if (is_on_huge_pages(anonymous))
		return true;
	if (text->module == history->program.module)
		return text->offset || anonymous->start == text->start;
	return anonymous->start == text->start && anonymous->end == text->end &&
	       history->last_copy_size == text->end - text->start;
}

static const struct mapping *text_replaced(const struct text_history *history,
					   const struct dictionary *dict, const struct space *space,
					   const struct mapping *anonymous)
{
	const struct mapping *text = space_find(space, anonymous->start);
	/* The copy may have been made in place, while it could not be run. */
	if (text && !text->executable && overlap(&history->program, text))
		text = &history->program;
	if (is_code_of_kind(dict, text, MODULE_FILE) && was_text(history, text, anonymous))
		return text;
	if (!is_on_huge_pages(anonymous))
		return NULL;
	if (overlap(&history->program, anonymous))
		return &history->program;
	text = space_find(space, anonymous->start - 1);
	const bool goes_on =
		is_code_of_kind(dict, text, MODULE_FILE) && text->module == history->program.module;
	return goes_on ? text : NULL;
}

/* As much of the range as lies in the file, if that is placed as in `text`. */
static struct mapping as_text(const struct mapping *text, uint64_t start, uint64_t end)
{
	if (start < text->start && text->start - start > text->offset)
		start = text->start - text->offset;
	return (struct mapping){ start, end, text->offset + start - text->start, text->module,
				 true };
}

bool moved_text_replaces(const struct text_history *history, const struct dictionary *dict,
			 const struct space *space, struct mapping *anonymous)
{
	const struct mapping *text = text_replaced(history, dict, space, anonymous);
	if (text)
		*anonymous = as_text(text, anonymous->start, anonymous->end);
	return text;
}

void moved_text_precedes(const struct text_history *history, const struct dictionary *dict,
			 const struct space *space, struct mapping *of_file)
{
	if (of_file->module != history->program.module || !of_file->executable)
		return;
	const struct mapping *before = space_find(space, of_file->start - 1);
	if (is_code_of_kind(dict, before, MODULE_JIT) && is_on_huge_pages(before) &&
	    before->end == of_file->start && before->end - before->start <= of_file->offset)
		*of_file = as_text(of_file, before->start, of_file->end);
}
