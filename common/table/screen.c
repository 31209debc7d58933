#include "common/table/screen.h"

#include <sys/ioctl.h>
#include <wchar.h>

#include "common/base/short_names.h"
#include "common/base/text.h"

#define DEFAULT_WIDTH 80
/* Brackets nested deeper than this are the first thing that a long name loses. */
#define DEEPEST_BRACKETS 3

static const char *setting(const char *name)
{
	const char *value = getenv(name);
	return value && *value ? value : NULL;
}

static size_t terminal_width(int fd)
{
	const char *columns = setting("COLUMNS");
	uint64_t width;
	if (columns && parse_u64(columns, &width) && width && width < UNLIMITED_WIDTH)
		return width;
	struct winsize size;
	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

struct look look_of_output(const struct output *out)
{
	const char *locale = setting("LC_ALL") ?: setting("LC_CTYPE") ?: setting("LANG") ?: "C";
	struct look look = {
		.width = UNLIMITED_WIDTH,
		.unicode = strcasestr(locale, "utf-8") || strcasestr(locale, "utf8"),
	};
	if (output_is_terminal(out)) {
		look.width = terminal_width(output_fd(out));
		look.colour = !setting("NO_COLOR") && strcmp(setting("TERM") ?: "", "dumb") != 0;
	}
	return look;
}

void screen_release(struct screen *screen)
{
	if (screen->utf8)
		freelocale(screen->utf8);
	buffer_release(&screen->safe);
	buffer_release(&screen->shorter);
}

static void set_style(struct screen *screen, enum style style)
{
	static const char *const codes[] = {
		[STYLE_PLAIN] = "\033[0m",    [STYLE_BOLD] = "\033[0;1m",
		[STYLE_FAINT] = "\033[0;2m",  [STYLE_RED] = "\033[0;31m",
		[STYLE_GREEN] = "\033[0;32m", [STYLE_YELLOW] = "\033[0;33m",
		[STYLE_CYAN] = "\033[0;36m",
	};
	if (screen->look.colour && style != screen->style)
		buffer_add_text(screen->text, codes[style]);
	screen->style = style;
}

void screen_add_bytes(struct screen *screen, enum style style, const char *text, size_t size)
{
	if (!size)
		return;
	if (screen->blanks) {
		memset(buffer_room(screen->text, screen->blanks), ' ', screen->blanks);
		screen->text->size += screen->blanks;
		screen->blanks = 0;
	}
	set_style(screen, style);
	buffer_add(screen->text, text, size);
}

void screen_end_line(struct screen *screen)
{
	screen->blanks = 0;
	set_style(screen, STYLE_PLAIN);
	buffer_add_char(screen->text, '\n');
}

/* Text that can be shown as it is. */
struct span {
	const char *text;
	size_t size, width;
};

static size_t character_width(struct screen *screen, uint32_t code_point)
{
	if (code_point < 0x300)
		return 1;
	if (!screen->utf8)
		screen->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	const locale_t previous = uselocale(screen->utf8);
	const int width = wcwidth((wchar_t)code_point);
	uselocale(previous);
	return width < 0 ? 1 : width;
}

/* The longest start of the text that fits in `most` columns. */
static struct span start_of(struct screen *screen, const char *text, size_t size, size_t most)
{
	struct span span = { .text = text };
	while (span.size < size) {
		uint32_t code_point = (uint8_t)text[span.size];
		size_t length = 1;
		if (code_point >= 0x80)
			length = utf8_decode(text + span.size, size - span.size, &code_point) ?: 1;
		const size_t width = character_width(screen, code_point);
		if (span.width + width > most)
			break;
		span.size += length;
		span.width += width;
	}
	return span;
}

static bool is_printable_ascii(const char *text, size_t size)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t unprintable = 0;
	size_t at = 0;
	for (uint64_t word; at + sizeof(word) <= size; at += sizeof(word)) {
		memcpy(&word, text + at, sizeof(word));
		unprintable |= (word - ' ' * ones) | (word + ones) | word;
	}
	for (; at < size; at++)
		unprintable |= text[at] < ' ' || text[at] > '~' ? 0x80 : 0;
	return !(unprintable & 0x80 * ones);
}

static struct span make_safe(struct screen *screen, const char *name)
{
	const size_t size = strlen(name);
	if (likely(is_printable_ascii(name, size)))
		return (struct span){ name, size, size };
	screen->safe.size = 0;
	text_make_printable(&screen->safe, name);
	return start_of(screen, buffer_text(&screen->safe), screen->safe.size, SIZE_MAX);
}

size_t screen_measure(struct screen *screen, const char *name)
{
	return make_safe(screen, name).width;
}

static const char *ellipsis(const struct screen *screen)
{
	return screen_glyph(screen, "…", "~");
}

/* Keeps more of the end, where a path has its file, and only the end of a qualified name. */
static size_t add_without_middle(struct screen *screen, enum style style, struct span name,
				 size_t most)
{
	const size_t head_room = memmem(name.text, name.size, "::", 2) ? 0 : (most - 1) * 2 / 5;
	const struct span head = start_of(screen, name.text, name.size, head_room);
	const size_t unwanted = name.width - (most - 1 - head.width);
	struct span before_tail = start_of(screen, name.text, name.size, unwanted);
	if (before_tail.width < unwanted) /* a wide character straddles the cut */
		before_tail = start_of(screen, name.text, name.size, unwanted + 1);

	screen_add_bytes(screen, style, head.text, head.size);
	screen_add(screen, style, ellipsis(screen));
	screen_add_bytes(screen, style, name.text + before_tail.size, name.size - before_tail.size);
	return head.width + 1 + name.width - before_tail.width;
}

size_t screen_add_name(struct screen *screen, enum style style, const char *name, size_t most)
{
	if (!most)
		return 0;
	const struct span whole = make_safe(screen, name);
	struct span shown = whole;
	struct buffer *shorter = &screen->shorter;
	for (int kept = DEEPEST_BRACKETS - 1; shown.width > most && kept >= -1; kept--) {
		shorter->size = 0;
		if (kept >= 0)
			elided_name(shorter, whole.text, kept, ellipsis(screen));
		else
			bare_name(shorter, whole.text);
		shown = start_of(screen, buffer_text(shorter), shorter->size, SIZE_MAX);
	}
	if (shown.width > most)
		return add_without_middle(screen, style, shown, most);
	screen_add_bytes(screen, style, shown.text, shown.size);
	return shown.width;
}

size_t screen_add_start(struct screen *screen, enum style style, const char *text, size_t most)
{
	if (!most)
		return 0;
	struct span shown = make_safe(screen, text);
	const bool is_cut = shown.width > most;
	if (is_cut)
		shown = start_of(screen, shown.text, shown.size, most - 1);
	screen_add_bytes(screen, style, shown.text, shown.size);
	screen_add(screen, style, is_cut ? ellipsis(screen) : "");
	return shown.width + is_cut;
}

void screen_add_paragraph(struct screen *screen, enum style style, const char *lead,
			  const char *text)
{
	const size_t indent = strlen(lead);
	const size_t most = room_left(screen->look.width, indent, 10);
	struct span rest = make_safe(screen, text);
	screen_add(screen, style, lead);
	for (;;) {
		size_t size = start_of(screen, rest.text, rest.size, most).size;
		const char *space = size < rest.size ? memrchr(rest.text, ' ', size + 1) : NULL;
		if (space)
			size = space - rest.text;
		screen_add_bytes(screen, style, rest.text, size);
		screen_end_line(screen);
		size += space != NULL;
		if (size == rest.size)
			return;
		rest.text += size;
		rest.size -= size;
		screen_skip(screen, indent);
	}
}
