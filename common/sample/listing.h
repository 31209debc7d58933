/* The code of one function: its instructions, the places in the source that they came from, and the
 * text of those. pd-symbolize --code makes listings, and later stages need no binary to use them.
 */
#ifndef PD_LISTING_H
#define PD_LISTING_H
#include "common/sample/dictionary.h"

enum insn_kind {
	INSN_PLAIN,
	INSN_JUMP,
	INSN_CALL,
	INSN_RETURN,
	INSN_DATA, /* a constant between instructions, or bytes that could not be decoded */
	INSN_KIND_COUNT,
};

struct insn {
	uint32_t offset, size; /* in the function */
	uint32_t place; /* the innermost; 0 if there is no line for it */
	uint8_t kind; /* enum insn_kind */
	bool is_conditional; /* of a jump, call or return */
	uint64_t target; /* the vaddr that a direct jump or call goes to; otherwise NO_ADDRESS */
	const char *text; /* "call 0x1040 <puts@plt>" */
};

enum source_state {
	SOURCE_SOUND, /* as far as is known */
	SOURCE_NEWER, /* the file was written after the binary, which has no checksum of it */
	SOURCE_CHANGED, /* its checksum is not the one in the binary */
	SOURCE_STATE_COUNT,
};

/* A line of a function, as reached through one chain of inlined calls. */
struct source_place {
	uint32_t outer; /* the earlier place at which this function was inlined; 0 if it was not */
	/* Without its column. The outermost function is named as DWARF has it, and so as the
	 * compiler knows it: f, where the symbol is f.cold or an alias. */
	struct location location;
	const char *source; /* the text of the line; NULL if the file was not found */
	enum source_state source_state;
};

struct listing {
	uint64_t vaddr; /* of its start */
	/* For a symbol that is local to its object file: its rank, from 1, among the local symbols
	 * of that name, by address. Otherwise 0. */
	uint32_t local_rank;
	const char *why_not; /* if there are no instructions: the cause and the cure */
	VEC(struct insn) insns; /* by offset, with no gaps */
	VEC(struct source_place) places; /* the first is all zeros, and stands for none */
	struct interner texts; /* what the pointers above point to */
};

struct listing *listing_new(void);
void listing_free(struct listing *listing);
DEFINE_AUTO(listing)

/* A copy that lasts as long as the listing. */
const char *listing_keep(struct listing *listing, const char *text, size_t size);

#define NO_INSN SIZE_MAX

/* The index of the instruction that holds the byte at an offset in the function, or NO_INSN. */
size_t listing_insn_at(const struct listing *listing, uint64_t offset);
/* The index of the instruction that a jump goes to; NO_INSN if it is no direct jump, or leaves the
 * function. */
size_t listing_jump_target(const struct listing *listing, const struct insn *insn);

/* The text of pd-stream(5). The second fills an empty listing, and is false if it is malformed. */
void listing_encode(const struct listing *listing, const struct dictionary *dict,
		    struct buffer *text);
bool listing_decode(struct listing *listing, struct dictionary *dict, const char *text);

/* Whether execution may go on to the next instruction with no branch taken. */
static inline bool insn_falls_through(const struct insn *insn)
{
	return insn->kind == INSN_PLAIN || insn->kind == INSN_DATA || insn->is_conditional;
}

#endif
