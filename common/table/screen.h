/* Text for a terminal: how wide it is, its colours, and names made safe and short enough. */
#ifndef PD_SCREEN_H
#define PD_SCREEN_H
#include <locale.h>

#include "common/io/output.h"

#define UNLIMITED_WIDTH ((size_t)1 << 30)

struct look {
	size_t width;
	bool colour;
	bool unicode; /* lines and bars may be drawn with more than ASCII */
};

/* Only a terminal has a width or colour. Honours COLUMNS, NO_COLOR, TERM and the locale. */
struct look look_of_output(const struct output *out);

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_FAINT,
	STYLE_RED,
	STYLE_GREEN,
	STYLE_YELLOW,
	STYLE_CYAN,
};

/* Set `look`, `out` and `text`, and zero the rest. */
struct screen {
	struct look look;
	struct output *out;
	struct buffer *text; /* the output's buffer */
	/* Private. */
	enum style style;
	size_t blanks; /* held back, so that no line ends in spaces */
	locale_t utf8;
	struct buffer safe, shorter;
};

void screen_release(struct screen *screen);

static inline const char *screen_glyph(const struct screen *screen, const char *unicode,
				       const char *ascii)
{
	return screen->look.unicode ? unicode : ascii;
}

static inline void screen_skip(struct screen *screen, size_t columns)
{
	screen->blanks += columns;
}

/* These add our own text as it is. */
void screen_add_bytes(struct screen *screen, enum style style, const char *text, size_t size);
static inline void screen_add(struct screen *screen, enum style style, const char *text)
{
	screen_add_bytes(screen, style, text, strlen(text));
}

/* Adds text from the input, made safe and shortened to `most` columns. Returns how many it took. */
size_t screen_add_name(struct screen *screen, enum style style, const char *name, size_t most);
/* The same for text that is no name, and so loses its end. */
size_t screen_add_start(struct screen *screen, enum style style, const char *text, size_t most);
/* Adds text from the input as whole lines, broken between words, after a lead. */
void screen_add_paragraph(struct screen *screen, enum style style, const char *lead,
			  const char *text);
void screen_end_line(struct screen *screen);

/* The columns that the name would take if it were not shortened. */
size_t screen_measure(struct screen *screen, const char *name);

/* What is left of `total` after `used`, but never less than `least`. */
static inline size_t room_left(size_t total, size_t used, size_t least)
{
	return total > used + least ? total - used : least;
}

#endif
