#include "cmd/pd-decode/file/piece.h"

struct piece *piece_take(struct piece_pool *pool)
{
	if (!pool->unused.count) {
		struct piece *fresh = xmalloc(sizeof(*fresh));
		*fresh = (struct piece){ .number = pool->all.count, .pool = pool };
		vec_push(&pool->all, fresh);
		vec_push(&pool->unused, fresh);
	}
	struct piece *piece = pool->unused.items[--pool->unused.count];
	piece->holders = 1;
	return piece;
}

void piece_pool_release(struct piece_pool *pool)
{
	vec_each(&pool->all, piece) {
		buffer_release(&(*piece)->buffer);
		free(*piece);
	}
	vec_release(&pool->all);
	vec_release(&pool->unused);
}
