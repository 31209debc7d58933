#include "common/sample/time_spans.h"

#include "common/base/text.h"

#define LAST_TIME (NO_TIME - 1)
/* How far the end of the last slice may miss 100% by rounding alone. */
#define ROUNDING 1e-14

struct moment {
	uint64_t nanoseconds;
	bool from_start;
};

struct written_span {
	bool is_share;
	double from, to; /* from 0 to 1 */
	struct moment start, stop; /* if it is no share */
};

static bool parse_share(char *text, double *share)
{
	const char *number = strsep(&text, "%");
	if (!text || *text || !parse_double(number, share))
		return false;
	*share /= 100;
	return true;
}

/* 0%-10%, 10%/2, or 10% for 10%/1. The arithmetic is perf's, so that the ends are too. */
static bool parse_shares(char *text, struct written_span *span)
{
	span->is_share = true;
	if (strchr(text, '-')) {
		if (!parse_share(strsep(&text, "-"), &span->from) || !parse_share(text, &span->to))
			return false;
	} else {
		double width;
		uint64_t number = 1;
		if (!parse_share(strsep(&text, "/"), &width) || width <= 0 ||
		    (text && !parse_u64(text, &number)) || !number)
			return false;
		span->from = width * (double)(number - 1);
		span->to = width * (double)number;
	}
	if (__builtin_fabs(span->to - 1) < ROUNDING)
		span->to = 1;
	return span->from >= 0 && span->from <= span->to && span->to <= 1;
}

static bool parse_moment(const char *text, struct moment *moment)
{
	moment->from_start = *text == '+';
	return !*text || parse_seconds(text + moment->from_start, &moment->nanoseconds);
}

static bool parse_moments(char *text, struct written_span *span)
{
	const char *start = strsep(&text, ",");
	span->stop.nanoseconds = LAST_TIME;
	return text && parse_moment(start, &span->start) && parse_moment(text, &span->stop) &&
	       (span->start.from_start != span->stop.from_start ||
		span->start.nanoseconds <= span->stop.nanoseconds);
}

/* NO_TIME if that is beyond every time. */
static uint64_t place_moment(struct moment moment, uint64_t start)
{
	uint64_t time;
	return __builtin_add_overflow(moment.nanoseconds, moment.from_start ? start : 0, &time)
		       ? NO_TIME
		       : time;
}

static uint64_t place_share(double share, struct time_range bounds)
{
	const uint64_t length = bounds.last - bounds.first;
	const double rounded = share * (double)length + 0.5;
	return bounds.first + (rounded < (double)length ? (uint64_t)rounded : length);
}

static struct time_range place(const struct written_span *span, struct time_range bounds)
{
	if (!span->is_share) {
		const uint64_t last = place_moment(span->stop, bounds.first);
		return (struct time_range){ place_moment(span->start, bounds.first),
					    last < LAST_TIME ? last : LAST_TIME };
	}
	if (bounds.first > bounds.last)
		return NO_TIMES;
	const uint64_t first = place_share(span->from, bounds), end = place_share(span->to, bounds);
	/* A slice leaves its end to the next one, if there is any. */
	if (span->to == 1 || span->to == span->from)
		return (struct time_range){ first, end };
	return end ? (struct time_range){ first, end - 1 } : NO_TIMES;
}

static int compare_starts(const void *a, const void *b, void *context)
{
	(void)context;
	return COMPARE(((const struct time_range *)a)->first,
		       ((const struct time_range *)b)->first);
}

static void place_all(struct time_spans *spans, struct time_range bounds)
{
	spans->bounds = bounds;
	spans->placed.count = 0;
	vec_each(&spans->written, span)
		vec_push(&spans->placed, place(span, bounds));
	vec_sort(&spans->placed, compare_starts, NULL);
}

static bool add_word(struct time_spans *spans, char *word)
{
	const bool are_shares = strchr(word, '%');
	while (word) {
		struct written_span span = { 0 };
		if (are_shares ? !parse_shares(strsep(&word, ","), &span)
			       : !parse_moments(TAKE(word), &span))
			return false;
		vec_push(&spans->written, span);
		if (are_shares)
			spans->needs = TIME_NEEDS_END;
		else if (!spans->needs && (span.start.from_start || span.stop.from_start))
			spans->needs = TIME_NEEDS_START;
	}
	return true;
}

bool time_spans_add(struct time_spans *spans, const char *argument, struct error *err)
{
	AUTO_FREE char *copy = xstrdup(argument);
	for (char *rest = copy, *word; (word = strsep(&rest, " "));) {
		const char *form =
			strchr(word, '%')
				? "a part of 0% to 100%, such as 0%-10%, or 10%/2 for the second tenth"
				: "START,STOP in seconds, such as 12.5,13 or 12.5, or, from the first sample, +1.5,+3";
		if (!add_word(spans, word))
			return fail(err, "'%s' is not %s", argument, form);
	}
	place_all(spans, NO_TIMES);
	return true;
}

void time_spans_release(struct time_spans *spans)
{
	vec_release(&spans->written);
	vec_release(&spans->placed);
}

void time_spans_set_bounds(struct time_spans *spans, struct time_range bounds)
{
	if ((spans->needs && bounds.first != spans->bounds.first) ||
	    (spans->needs == TIME_NEEDS_END && bounds.last != spans->bounds.last))
		place_all(spans, bounds);
}

struct time_overlap time_spans_overlap(const struct time_spans *spans, uint64_t start, uint64_t end)
{
	struct time_overlap overlap = { 0, NO_TIME };
	vec_each(&spans->placed, span) {
		const uint64_t from = span->first > start ? span->first : start;
		const uint64_t to = span->last < end ? span->last + 1 : end;
		if (from >= to)
			continue;
		overlap.nanoseconds += to - from;
		overlap.last = to - 1;
		start = to; /* so that no later span counts the same again */
	}
	return overlap;
}
