#include "common/binaries/lazy_section.h"

#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/base/vec.h"

#define PAGES_PER_BLOCK (LAZY_BLOCK_SIZE / LAZY_PAGE_SIZE)
#define ALL_PAGES (UINT64_MAX >> (64 - PAGES_PER_BLOCK))
/* A block that is returned to more often than this is loaded whole. */
#define VISITS_MOST 4

struct block {
	struct inflate_state *start; /* NULL before the scan comes here */
	uint64_t loaded, with_heads; /* a bit for each page */
	uint32_t visits;
	bool was_trimmed;
};

/* The block that was last loaded from, as far as it has been inflated. */
struct visit {
	const struct block *block;
	struct inflate_state state;
	size_t size;
	uint8_t bytes[LAZY_BLOCK_SIZE];
};

struct lazy_section {
	struct cursor stored;
	uint8_t *bytes;
	size_t size, block_count;
	struct block *blocks;
	struct visit *visit;
	VEC(struct block *) visited; /* in the order of their first visits */
	size_t trimmed; /* of those */
	size_t pages_to_trim; /* that are loaded in the others */

	pthread_t thread;
	bool has_thread;
	pthread_mutex_t lock;
	pthread_cond_t progress;
	/* Under the lock. The first `scanned` blocks are the reader's, and the rest the scan's. */
	size_t scanned;
	bool scan_ended, abandoned;

	/* The scan's own. */
	uint64_t next_unit, head_end;
};

uint64_t dwarf_unit_size(struct cursor in)
{
	const uint32_t length = cursor_u32(&in);
	if (length != UINT32_MAX)
		return sizeof(length) + (uint64_t)length;
	const uint64_t long_length = cursor_u64(&in);
	return DWARF_UNIT_LENGTH_MOST + MIN(long_length, INT64_MAX);
}

static size_t block_size(const struct lazy_section *section, size_t block)
{
	return MIN(section->size - block * LAZY_BLOCK_SIZE, LAZY_BLOCK_SIZE);
}

/* The bits of the pages from `start` to `end`, which are in one block. */
static uint64_t pages_between(uint64_t start, uint64_t end)
{
	const unsigned first = start / LAZY_PAGE_SIZE % PAGES_PER_BLOCK,
		       last = (end - 1) / LAZY_PAGE_SIZE % PAGES_PER_BLOCK;
	return ALL_PAGES << first & ALL_PAGES >> (PAGES_PER_BLOCK - 1 - last);
}

/* A state ends in a large buffer, of which only the first part is in use. */
static size_t size_in_use(const struct inflate_state *state)
{
	const size_t buffer = offsetof(struct inflate_state, tmp_out_buffer);
	_Static_assert(sizeof(*state) - offsetof(struct inflate_state, tmp_out_buffer) -
				       sizeof(state->tmp_out_buffer) <
			       _Alignof(struct inflate_state),
		       "the buffer is the last field");
	return buffer + state->tmp_out_valid;
}

/* `block` holds the bytes from `start` to `end`. A head may straddle blocks, and so may a length:
 * the last few bytes of the block before stand just before this one. */
static void keep_unit_heads(struct lazy_section *section, const uint8_t *block, uint64_t start,
			    uint64_t end)
{
	for (uint64_t at = start;;) {
		const uint64_t until = MIN(section->head_end, end);
		if (at < until) {
			memcpy(section->bytes + at, block + (at - start), until - at);
			section->blocks[at / LAZY_BLOCK_SIZE].with_heads |=
				pages_between(at, until);
			at = until;
		}
		const uint64_t unit = section->next_unit;
		if (unit >= end)
			return;
		if (section->head_end != unit + LAZY_UNIT_HEAD) {
			section->head_end = unit + LAZY_UNIT_HEAD;
			at = MAX(at, unit);
			continue;
		}
		if (end - unit < DWARF_UNIT_LENGTH_MOST)
			return;
		struct cursor length =
			cursor_over(block + (int64_t)(unit - start), DWARF_UNIT_LENGTH_MOST);
		length.big_endian = section->stored.big_endian;
		section->next_unit += dwarf_unit_size(length);
	}
}

/* The last block is offered a byte too many, so that the data must end there, with its checksum. */
static bool scan_block(struct lazy_section *section, struct inflate_state *state, size_t block,
		       uint8_t *scratch)
{
	const size_t size = block_size(section, block), start = block * LAZY_BLOCK_SIZE;
	const bool last = block + 1 == section->block_count;
	section->blocks[block].start = xmemdup(state, size_in_use(state));
	state->next_out = scratch;
	state->avail_out = size + last;
	if (isal_inflate(state) != ISAL_DECOMP_OK || state->avail_out != last ||
	    (last && state->block_state != ISAL_BLOCK_FINISH))
		return false;
	keep_unit_heads(section, scratch, start, start + size);
	memcpy(scratch - DWARF_UNIT_LENGTH_MOST, scratch + size - DWARF_UNIT_LENGTH_MOST,
	       last ? 0 : DWARF_UNIT_LENGTH_MOST);
	return true;
}

static void *scan(void *argument)
{
	struct lazy_section *section = argument;
	AUTO_FREE uint8_t *room = xmalloc(DWARF_UNIT_LENGTH_MOST + LAZY_BLOCK_SIZE + 1);
	AUTO_FREE struct inflate_state *state = xcalloc(1, sizeof(*state));
	isal_inflate_init(state);
	state->crc_flag = ISAL_ZLIB;
	state->next_in = (uint8_t *)section->stored.at;
	state->avail_in = section->stored.left;
	bool ended = false;
	for (size_t block = 0; !ended; block++) {
		const bool sound = scan_block(section, state, block, room + DWARF_UNIT_LENGTH_MOST);
		pthread_mutex_lock(&section->lock);
		section->scanned += sound;
		ended = !sound || section->abandoned || section->scanned == section->block_count;
		section->scan_ended = ended;
		pthread_cond_signal(&section->progress);
		pthread_mutex_unlock(&section->lock);
	}
	return NULL;
}

struct lazy_section *lazy_section_new(struct cursor stored, void *bytes, size_t size,
				      bool has_units)
{
	struct lazy_section *section = xmalloc(sizeof(*section));
	*section = (struct lazy_section){ .stored = stored,
					  .bytes = bytes,
					  .size = size,
					  .block_count = howmany(size, LAZY_BLOCK_SIZE),
					  .lock = PTHREAD_MUTEX_INITIALIZER,
					  .progress = PTHREAD_COND_INITIALIZER,
					  .next_unit = has_units ? 0 : UINT64_MAX };
	section->blocks = xcalloc(section->block_count, sizeof(*section->blocks));
	section->visit = xmalloc(sizeof(*section->visit));
	section->visit->block = NULL;
	section->has_thread = !pthread_create(&section->thread, NULL, scan, section);
	if (!section->has_thread)
		scan(section);
	return section;
}

void lazy_section_free(struct lazy_section *section)
{
	if (!section)
		return;
	pthread_mutex_lock(&section->lock);
	section->abandoned = true;
	pthread_mutex_unlock(&section->lock);
	if (section->has_thread)
		pthread_join(section->thread, NULL);
	for (size_t i = 0; i < section->block_count; i++)
		free(section->blocks[i].start);
	free(section->blocks);
	free(section->visit);
	vec_release(&section->visited);
	free(section);
}

bool lazy_section_would_wait(struct lazy_section *section, uint64_t offset)
{
	pthread_mutex_lock(&section->lock);
	const bool behind = section->scanned <= offset / LAZY_BLOCK_SIZE && !section->scan_ended;
	pthread_mutex_unlock(&section->lock);
	return behind;
}

static bool wait_for_scan(struct lazy_section *section, size_t block)
{
	pthread_mutex_lock(&section->lock);
	while (section->scanned <= block && !section->scan_ended)
		pthread_cond_wait(&section->progress, &section->lock);
	const bool reached = block < section->scanned;
	pthread_mutex_unlock(&section->lock);
	return reached;
}

/* Fails only if the file has changed since the scan. */
static bool inflate_up_to(struct visit *visit, size_t size)
{
	if (size <= visit->size)
		return true;
	visit->state.next_out = visit->bytes + visit->size;
	visit->state.avail_out = size - visit->size;
	const int status = isal_inflate(&visit->state);
	visit->size = size - visit->state.avail_out;
	return status == ISAL_DECOMP_OK && visit->size == size;
}

static bool load_pages(struct lazy_section *section, size_t index, uint64_t pages)
{
	struct block *block = &section->blocks[index];
	struct visit *visit = section->visit;
	if (visit->block != block) {
		visit->block = block;
		memcpy(&visit->state, block->start, size_in_use(block->start));
		visit->size = 0;
		if (!block->visits)
			vec_push(&section->visited, block);
		if (++block->visits > VISITS_MOST)
			pages = ALL_PAGES;
	}
	const size_t size = block_size(section, index);
	for (size_t at = 0; at < size; at += LAZY_PAGE_SIZE) {
		const uint64_t page = UINT64_C(1) << at / LAZY_PAGE_SIZE;
		const size_t end = MIN(at + LAZY_PAGE_SIZE, size);
		if (!(pages & ~block->loaded & page))
			continue;
		if (!inflate_up_to(visit, end))
			return false;
		memcpy(section->bytes + index * LAZY_BLOCK_SIZE + at, visit->bytes + at, end - at);
		block->loaded |= page;
		section->pages_to_trim += !block->was_trimmed;
	}
	return true;
}

bool lazy_section_load(struct lazy_section *section, uint64_t offset, uint64_t size)
{
	if (offset >= section->size)
		return true;
	const uint64_t end = offset + MIN(size, section->size - offset);
	for (uint64_t at = offset, until; at < end; at = until) {
		const size_t block = at / LAZY_BLOCK_SIZE;
		until = MIN((block + 1) * LAZY_BLOCK_SIZE, end);
		const uint64_t pages = pages_between(at, until) & ~section->blocks[block].loaded;
		if (pages && !(wait_for_scan(section, block) && load_pages(section, block, pages)))
			return false;
	}
	return true;
}

/* The system's pages that lie wholly within that range become zeros again. */
static void give_back(uint8_t *start, size_t size)
{
	const size_t page = getpagesize(), skipped = -(uintptr_t)start % page;
	if (size > skipped)
		madvise(start + skipped, (size - skipped) / page * page, MADV_DONTNEED);
}

static void trim_block(struct lazy_section *section, struct block *block)
{
	const size_t index = block - section->blocks, size = block_size(section, index);
	section->pages_to_trim -= __builtin_popcountll(block->loaded);
	block->loaded &= block->with_heads;
	block->was_trimmed = true;
	for (size_t at = 0, end; at < size; at = end + LAZY_PAGE_SIZE) {
		for (end = at; end < size && !(block->with_heads >> end / LAZY_PAGE_SIZE & 1);)
			end += LAZY_PAGE_SIZE;
		give_back(section->bytes + index * LAZY_BLOCK_SIZE + at, MIN(end, size) - at);
	}
}

void lazy_section_trim(struct lazy_section *section, size_t most)
{
	while (section->pages_to_trim * LAZY_PAGE_SIZE > most)
		trim_block(section, section->visited.items[section->trimmed++]);
}

bool lazy_section_wait(struct lazy_section *section)
{
	return wait_for_scan(section, section->block_count - 1);
}
