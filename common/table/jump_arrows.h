/* The gutter beside a function's instructions, in which an arrow leads from a jump to its target:
 *
 *	┌─→ add $0x1,%ecx
 *	│┌─ je 0x1150
 *	│└→ cmp %ecx,%edi
 *	└── jne 0x1140
 *
 * Shorter arrows lie nearer the code, and those to one target share a lane. A jump that gets no
 * arrow has a mark that says which way it goes. */
#ifndef PD_JUMP_ARROWS_H
#define PD_JUMP_ARROWS_H
#include "common/table/screen.h"

#define MOST_LANES 8

struct gutter_line {
	uint8_t lanes[MOST_LANES]; /* what passes through each cell, from the code outwards */
	uint8_t mark;
};

struct arrow {
	size_t from, to; /* lines */
};

/* Zeroed, it is empty. */
struct jump_arrows {
	/* Private. */
	VEC(struct gutter_line) lines;
	VEC(struct arrow) arrows;
	size_t lane_count;
};

void jump_arrows_release(struct jump_arrows *gutter);

void jump_arrows_add(struct jump_arrows *gutter, size_t from, size_t to);
/* For a jump whose target is on no line. */
void jump_arrows_mark(struct jump_arrows *gutter, size_t line, bool goes_up);
/* After the last jump: finds lanes for the arrows, up to `most_lanes`. */
void jump_arrows_place(struct jump_arrows *gutter, size_t line_count, size_t most_lanes);

size_t jump_arrows_width(const struct jump_arrows *gutter);
void jump_arrows_draw(const struct jump_arrows *gutter, struct screen *screen, size_t line);
/* For text that comes between that line and the one before. */
void jump_arrows_draw_above(const struct jump_arrows *gutter, struct screen *screen, size_t line);

#endif
