#include "cmd/pd-decode/file/inflater.h"

#include <pthread.h>

#include "common/io/codec_status.h"

/* Enough to keep the thread busy while the caller writes out a round of samples. */
#define STEPS_MOST 128
/* A side that has had to wait is woken only for this many steps, since waking it is costly. */
#define STEPS_TO_WAKE 16

struct inflater {
	struct piece_pool pool; /* the caller's */
	ZSTD_DStream *zstd; /* the thread's */
	bool threaded;
	pthread_t thread;

	/* The lock guards the counts, which say whose each place in the two rings is. */
	pthread_mutex_t lock;
	pthread_cond_t can_work, can_take;
	uint64_t inputs_added, inputs_done, steps_made, steps_taken;
	bool stopped;
	ZSTD_inBuffer inputs[INFLATER_INPUTS_MOST];
	struct inflater_step steps[STEPS_MOST];
};

/* Fills in the step, and the piece that it has. */
static void make_step(struct inflater *inflater, struct inflater_step *step)
{
	ZSTD_inBuffer *from = &inflater->inputs[inflater->inputs_done % INFLATER_INPUTS_MOST];
	const size_t before = from->pos;
	struct buffer *plain = &step->piece->buffer;
	if (!plain->bytes)
		*plain = (struct buffer){ xmalloc(INFLATER_PIECE_SIZE), 0, INFLATER_PIECE_SIZE };
	ZSTD_outBuffer to = { .dst = plain->bytes, .size = plain->capacity };
	if (ZSTD_isError(checked_zstd(ZSTD_decompressStream(inflater->zstd, &to, from))))
		step->status = INFLATER_CORRUPT;
	else
		step->status = to.pos || from->pos > before ? INFLATER_MORE : INFLATER_INPUT_DONE;
	plain->size = to.pos;
	step->input_left = from->size - from->pos;
}

static bool has_work(const struct inflater *inflater)
{
	return !inflater->stopped && inflater->inputs_done < inflater->inputs_added &&
	       inflater->steps_made - inflater->steps_taken < STEPS_MOST;
}

static void *work(void *context)
{
	struct inflater *inflater = context;
	pthread_mutex_lock(&inflater->lock);
	while (!inflater->stopped) {
		if (!has_work(inflater)) {
			pthread_cond_wait(&inflater->can_work, &inflater->lock);
			continue;
		}
		struct inflater_step *step = &inflater->steps[inflater->steps_made % STEPS_MOST];
		pthread_mutex_unlock(&inflater->lock);
		make_step(inflater, step);
		pthread_mutex_lock(&inflater->lock);
		inflater->steps_made++;
		inflater->inputs_done += step->status == INFLATER_INPUT_DONE;
		inflater->stopped |= step->status == INFLATER_CORRUPT;
		if (inflater->steps_made - inflater->steps_taken >= STEPS_TO_WAKE ||
		    !has_work(inflater))
			pthread_cond_signal(&inflater->can_take);
	}
	pthread_mutex_unlock(&inflater->lock);
	return NULL;
}

struct inflater *inflater_new(bool threaded)
{
	struct inflater *inflater = xcalloc(1, sizeof(*inflater));
	inflater->zstd = zstd_stream_new();
	pthread_mutex_init(&inflater->lock, NULL);
	pthread_cond_init(&inflater->can_work, NULL);
	pthread_cond_init(&inflater->can_take, NULL);
	for (size_t i = 0; i < (threaded ? STEPS_MOST : 1); i++)
		inflater->steps[i].piece = piece_take(&inflater->pool);
	inflater->threaded = threaded && !pthread_create(&inflater->thread, NULL, work, inflater);
	return inflater;
}

static void end_thread(struct inflater *inflater)
{
	if (!inflater->threaded)
		return;
	pthread_mutex_lock(&inflater->lock);
	inflater->stopped = true;
	pthread_cond_signal(&inflater->can_work);
	pthread_mutex_unlock(&inflater->lock);
	pthread_join(inflater->thread, NULL);
	inflater->threaded = false;
}

void inflater_free(struct inflater *inflater)
{
	if (!inflater)
		return;
	end_thread(inflater);
	pthread_cond_destroy(&inflater->can_take);
	pthread_cond_destroy(&inflater->can_work);
	pthread_mutex_destroy(&inflater->lock);
	ZSTD_freeDStream(inflater->zstd);
	piece_pool_release(&inflater->pool);
	free(inflater);
}

void inflater_add(struct inflater *inflater, struct cursor input)
{
	pthread_mutex_lock(&inflater->lock);
	if (inflater->inputs_done == inflater->inputs_added)
		pthread_cond_signal(&inflater->can_work);
	inflater->inputs[inflater->inputs_added++ % INFLATER_INPUTS_MOST] =
		(ZSTD_inBuffer){ .src = input.at, .size = input.left };
	pthread_mutex_unlock(&inflater->lock);
}

/* Leaves the step another piece for the one that goes to the caller. */
static struct inflater_step hand_over(struct inflater *inflater, struct inflater_step *step)
{
	if (step->status != INFLATER_MORE)
		return (struct inflater_step){ .status = step->status };
	const struct inflater_step given = *step;
	step->piece = piece_take(&inflater->pool);
	return given;
}

struct inflater_step inflater_next(struct inflater *inflater)
{
	if (!inflater->threaded) {
		make_step(inflater, inflater->steps);
		inflater->inputs_done += inflater->steps->status == INFLATER_INPUT_DONE;
		return hand_over(inflater, inflater->steps);
	}
	pthread_mutex_lock(&inflater->lock);
	while (inflater->steps_taken == inflater->steps_made)
		pthread_cond_wait(&inflater->can_take, &inflater->lock);
	const struct inflater_step step =
		hand_over(inflater, &inflater->steps[inflater->steps_taken++ % STEPS_MOST]);
	if (inflater->steps_made - inflater->steps_taken == STEPS_MOST - STEPS_TO_WAKE)
		pthread_cond_signal(&inflater->can_work);
	pthread_mutex_unlock(&inflater->lock);
	return step;
}

void inflater_restart(struct inflater *inflater)
{
	end_thread(inflater);
	inflater->inputs_done = inflater->inputs_added;
	ZSTD_DCtx_reset(inflater->zstd, ZSTD_reset_session_only);
}
