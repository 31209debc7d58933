#include "common/base/nearest.h"

#include <ctype.h>

#define LONGEST_COMPARED 64
#define LONGEST_SHOWN 80

/* The fewest edits that turn the start of one into that of the other, whatever the case. */
static size_t edit_distance(const char *a, const char *b)
{
	const size_t width = strnlen(b, LONGEST_COMPARED);
	size_t row[LONGEST_COMPARED + 1];
	for (size_t j = 0; j <= width; j++)
		row[j] = j;
	for (size_t i = 0; i < LONGEST_COMPARED && a[i]; i++) {
		size_t diagonal = row[0]++;
		for (size_t j = 0; j < width; j++) {
			const size_t replaced =
				diagonal + (tolower((uint8_t)a[i]) != tolower((uint8_t)b[j]));
			const size_t gapped = (row[j] < row[j + 1] ? row[j] : row[j + 1]) + 1;
			diagonal = row[j + 1];
			row[j + 1] = replaced < gapped ? replaced : gapped;
		}
	}
	return row[width];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	for (size_t i = 0; i < nearest->count; i++)
		if (!strcmp(nearest->best[i].name, name))
			return;
	if (!*name)
		return;
	/* A name that holds the other, as when a scope was left out or a thread's name was cut
	 * short, comes before any misspelling. */
	const bool related = strcasestr(name, nearest->wanted) || strcasestr(nearest->wanted, name);
	const size_t distance =
		edit_distance(nearest->wanted, name) + (related ? 0 : LONGEST_COMPARED);
	size_t at = nearest->count;
	for (; at && nearest->best[at - 1].distance > distance; at--)
		if (at < NEAREST_MOST)
			nearest->best[at] = nearest->best[at - 1];
	if (at == NEAREST_MOST)
		return;
	nearest->best[at].name = name;
	nearest->best[at].distance = distance;
	nearest->count += nearest->count < NEAREST_MOST;
}

void nearest_describe(const struct nearest *nearest, struct buffer *out)
{
	for (size_t i = 0; i < nearest->count; i++) {
		const char *name = nearest->best[i].name;
		const char *before = i			  ? ", "
				     : nearest->count > 1 ? "; the nearest are "
							  : "; the nearest is ";
		buffer_printf(out, "%s%.*s%s", before, LONGEST_SHOWN, name,
			      strlen(name) > LONGEST_SHOWN ? "..." : "");
	}
}
