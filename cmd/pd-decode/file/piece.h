/* Inflated bytes come in pieces. A piece is shared by whoever holds a record in it, so that the
 * record need not be copied, and is used again when the last of them lets go. Only one thread may
 * call these. A zeroed pool is empty. */
#ifndef PD_DECODE_PIECE_H
#define PD_DECODE_PIECE_H
#include "common/base/buffer.h"

struct piece {
	struct buffer buffer;
	uint32_t number; /* in its pool, from 0 */
	/* Private. */
	uint32_t holders;
	struct piece_pool *pool;
};

struct piece_pool {
	/* Private. */
	VEC(struct piece *) all, unused;
};

/* The caller is its one holder. Its buffer may have old contents. */
struct piece *piece_take(struct piece_pool *pool);
/* Frees every piece, held or not. */
void piece_pool_release(struct piece_pool *pool);

static inline void piece_hold(struct piece *piece)
{
	piece->holders++;
}

/* Accepts NULL. */
static inline void piece_drop(struct piece *piece)
{
	if (piece && !--piece->holders)
		vec_push(&piece->pool->unused, piece);
}

#endif
