#include "cmd/pd-decode/file/pager.h"

#include <pthread.h>
#include <sys/mman.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22 /* since Linux 5.14; an older one refuses it */
#endif

struct pager {
	const uint8_t *map;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct page_range wanted, unwanted;
	bool moved, stopped;
};

static void advise(const uint8_t *map, struct page_range range, int advice)
{
	if (range.start < range.end)
		madvise((void *)(map + range.start), range.end - range.start, advice);
}

void pages_unmap(const uint8_t *map, struct page_range range)
{
	advise(map, range, MADV_DONTNEED);
}

static void *work(void *context)
{
	struct pager *pager = context;
	uint64_t mapped_to = 0;
	pthread_mutex_lock(&pager->lock);
	while (!pager->stopped) {
		if (!pager->moved) {
			pthread_cond_wait(&pager->changed, &pager->lock);
			continue;
		}
		struct page_range wanted = pager->wanted, unwanted = pager->unwanted;
		pager->unwanted = (struct page_range){ 0 };
		pager->moved = false;
		pthread_mutex_unlock(&pager->lock);
		if (wanted.start < mapped_to)
			wanted.start = mapped_to;
		if (wanted.end > mapped_to)
			mapped_to = wanted.end;
		advise(pager->map, wanted, MADV_POPULATE_READ);
		pages_unmap(pager->map, unwanted);
		pthread_mutex_lock(&pager->lock);
	}
	pthread_mutex_unlock(&pager->lock);
	return NULL;
}

struct pager *pager_new(const uint8_t *map)
{
	AUTO_FREE struct pager *pager = xmalloc(sizeof(*pager));
	*pager = (struct pager){ .map = map,
				 .lock = PTHREAD_MUTEX_INITIALIZER,
				 .changed = PTHREAD_COND_INITIALIZER };
	return pthread_create(&pager->thread, NULL, work, pager) ? NULL : TAKE(pager);
}

void pager_free(struct pager *pager)
{
	if (!pager)
		return;
	pthread_mutex_lock(&pager->lock);
	pager->stopped = true;
	pthread_mutex_unlock(&pager->lock);
	pthread_cond_signal(&pager->changed);
	pthread_join(pager->thread, NULL);
	free(pager);
}

struct page_range pager_move(struct pager *pager, struct page_range wanted,
			     struct page_range unwanted)
{
	pthread_mutex_lock(&pager->lock);
	pager->wanted = wanted;
	SWAP(pager->unwanted, unwanted);
	pager->moved = true;
	pthread_mutex_unlock(&pager->lock);
	pthread_cond_signal(&pager->changed);
	return unwanted;
}
