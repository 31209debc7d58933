#include "common/table/side_by_side.h"

#define GAP 2
#define MARK_WIDTH 2
/* The old half has this much if it can, so that most blocks have their new half in one column. */
#define USUAL_HALF 36
/* One long name must not push the new half out of sight on an unlimited screen. */
#define WIDEST_OLD_HALF 100
/* A half with less room than this has no offsets. */
#define ROOM_FOR_OFFSETS 28
#define LEAST_HALF 6

struct line {
	const char *offset, *text;
};

struct half {
	char *copy;
	VEC(struct line) lines;
	size_t next;
	size_t offset_width; /* with its gap */
	size_t width;
};

struct painter {
	struct screen *screen;
	size_t indent;
	struct half old, new;
};

bool edits_change_code(const char *edits)
{
	return edits &&
	       strpbrk(edits, (const char[]){ EDIT_CHANGED, EDIT_DELETED, EDIT_ADDED, '\0' });
}

static size_t at_least(size_t value, size_t least)
{
	return value > least ? value : least;
}

static size_t at_most(size_t value, size_t most)
{
	return value < most ? value : most;
}

static struct half read_half(struct screen *screen, const char *cell)
{
	struct half half = { .copy = cell ? xstrdup(cell) : NULL };
	size_t text_width = 0;
	for (char *rest = half.copy; rest;) {
		char *text = strsep(&rest, (const char[]){ INSN_SEPARATOR, '\0' });
		const size_t digits = strspn(text, "0123456789abcdefx");
		const bool has_offset =
			*text == '0' && text[digits] == ' ' && digits <= strlen("0xffffffff");
		const char *offset = has_offset ? strsep(&text, " ") : "";
		vec_push(&half.lines, (struct line){ offset, text });
		half.offset_width = at_least(half.offset_width, strlen(offset) + GAP);
		text_width = at_least(text_width, screen_measure(screen, text));
	}
	half.width = MARK_WIDTH + half.offset_width + text_width;
	return half;
}

static void half_release(struct half *half)
{
	free(half->copy);
	vec_release(&half->lines);
}

/* Each half may have what the other does not need. */
static void share_width(struct painter *painter)
{
	struct half *old = &painter->old, *new = &painter->new;
	const size_t room = room_left(painter->screen->look.width, painter->indent + GAP,
				      (size_t)2 * LEAST_HALF);
	const size_t wanted = at_most(at_least(old->width, USUAL_HALF), WIDEST_OLD_HALF);
	const size_t spare = at_most(room_left(room, new->width, 0), old->width);
	old->width = at_most(wanted, at_least(room / 2, spare));
	new->width = room - old->width;
	if (at_most(old->width, new->width) < ROOM_FOR_OFFSETS)
		old->offset_width = new->offset_width = 0;
}

static bool edits_suit(const struct painter *painter, const char *edits)
{
	size_t old = 0, new = 0;
	for (; *edits; edits++) {
		old += *edits != EDIT_ADDED;
		new += *edits != EDIT_DELETED;
	}
	return old == painter->old.lines.count && new == painter->new.lines.count;
}

struct marking {
	const char *mark;
	enum style style;
};

static struct marking marking_of(enum insn_edit edit)
{
	switch (edit) {
	case EDIT_REGISTERS:
		return (struct marking){ "~", STYLE_PLAIN };
	case EDIT_CHANGED:
		return (struct marking){ "!", STYLE_YELLOW };
	case EDIT_DELETED:
		return (struct marking){ "-", STYLE_RED };
	case EDIT_ADDED:
		return (struct marking){ "+", STYLE_GREEN };
	default:
		return (struct marking){ "", STYLE_PLAIN };
	}
}

/* Draws the half's next instruction, and returns the columns that it took. */
static size_t draw_half(struct screen *screen, struct half *half, enum insn_edit edit)
{
	const struct line *line = &half->lines.items[half->next++];
	const struct marking marking = marking_of(edit);
	screen_add(screen, marking.style, marking.mark);
	screen_skip(screen, MARK_WIDTH - strlen(marking.mark));
	if (half->offset_width) {
		screen_add(screen, STYLE_FAINT, line->offset);
		screen_skip(screen, half->offset_width - strlen(line->offset));
	}
	const size_t used = MARK_WIDTH + half->offset_width;
	return used + screen_add_start(screen, marking.style, line->text, half->width - used);
}

/* Draws the next `old_count` and `new_count` instructions on as few lines as hold them. */
static void draw_lines(struct painter *painter, size_t old_count, enum insn_edit old_edit,
		       size_t new_count, enum insn_edit new_edit)
{
	struct screen *screen = painter->screen;
	for (size_t i = 0; i < old_count || i < new_count; i++) {
		screen_skip(screen, painter->indent);
		const size_t used = i < old_count ? draw_half(screen, &painter->old, old_edit) : 0;
		screen_skip(screen, room_left(painter->old.width, used, 0) + GAP);
		if (i < new_count)
			draw_half(screen, &painter->new, new_edit);
		screen_end_line(screen);
	}
}

static void draw_edits(struct painter *painter, const char *edits)
{
	while (*edits) {
		size_t deleted = 0, added = 0;
		for (; *edits == EDIT_DELETED || *edits == EDIT_ADDED; edits++)
			++*(*edits == EDIT_DELETED ? &deleted : &added);
		draw_lines(painter, deleted, EDIT_DELETED, added, EDIT_ADDED);
		if (*edits) {
			const enum insn_edit edit = (unsigned char)*edits++;
			draw_lines(painter, 1, edit, 1, edit);
		}
	}
}

void side_by_side_draw(struct screen *screen, size_t indent, const char *old, const char *new,
		       const char *edits)
{
	struct painter painter = { screen, indent, read_half(screen, old), read_half(screen, new) };
	share_width(&painter);
	if (edits && edits_suit(&painter, edits))
		draw_edits(&painter, edits);
	else
		draw_lines(&painter, painter.old.lines.count, EDIT_SAME, painter.new.lines.count,
			   EDIT_SAME);
	half_release(&painter.old);
	half_release(&painter.new);
}
