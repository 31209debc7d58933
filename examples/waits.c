/* Waits in three ways: asleep, for a mutex and for a pipe. It prints what it measured itself, in
 * nanoseconds: for each of those functions by name, and for the life of each thread by its id.
 *
 *	cc -O2 -g -pthread -o waits waits.c
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000L
#define TURNS 4

struct shared {
	pthread_mutex_t lock;
	pthread_barrier_t locked;
	int pipe[2];
	int64_t start;
};

static int64_t now(clockid_t clock)
{
	struct timespec time;
	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static void *end_thread(const struct shared *shared)
{
	printf("%ld %lld\n", syscall(SYS_gettid),
	       (long long)(now(CLOCK_MONOTONIC) - shared->start));
	return NULL;
}

__attribute__((noinline)) static void compute(int64_t milliseconds)
{
	const int64_t end = now(CLOCK_THREAD_CPUTIME_ID) + milliseconds * MILLISECOND;
	while (now(CLOCK_THREAD_CPUTIME_ID) < end)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

/* A frame-pointer chain skips the caller of libc's frameless functions, so each waits one level
 * below the function that is judged. */
__attribute__((noinline)) static void call_sleep(int64_t milliseconds)
{
	nanosleep(&(struct timespec){ 0, milliseconds * MILLISECOND }, NULL);
	__asm__ volatile("");
}

__attribute__((noinline)) static void call_lock(struct shared *shared)
{
	pthread_mutex_lock(&shared->lock);
	pthread_mutex_unlock(&shared->lock);
	__asm__ volatile("");
}

__attribute__((noinline)) static void call_read(struct shared *shared)
{
	char byte;
	if (read(shared->pipe[0], &byte, 1) != 1)
		_exit(1);
}

#define DEFINE_WAIT(name, call)                                                                    \
	__attribute__((noinline)) static int64_t name(struct shared *shared)                       \
	{                                                                                          \
		(void)shared;                                                                      \
		const int64_t before = now(CLOCK_MONOTONIC);                                       \
		call;                                                                              \
		return now(CLOCK_MONOTONIC) - before;                                              \
	}

DEFINE_WAIT(take_nap, call_sleep(50))
DEFINE_WAIT(wait_for_lock, call_lock(shared))
DEFINE_WAIT(wait_for_pipe, call_read(shared))

static void *hold(void *context)
{
	struct shared *shared = context;
	prctl(PR_SET_NAME, "holder");
	for (int turn = 0; turn < TURNS; turn++) {
		pthread_mutex_lock(&shared->lock);
		pthread_barrier_wait(&shared->locked);
		compute(20);
		call_sleep(50);
		pthread_mutex_unlock(&shared->lock);
		call_sleep(100);
		if (write(shared->pipe[1], "", 1) != 1)
			_exit(1);
	}
	return end_thread(shared);
}

static void *wait_in_turns(void *context)
{
	struct shared *shared = context;
	prctl(PR_SET_NAME, "waiter");
	long long nap = 0, lock = 0, pipe = 0;
	for (int turn = 0; turn < TURNS; turn++) {
		pthread_barrier_wait(&shared->locked);
		lock += wait_for_lock(shared);
		pipe += wait_for_pipe(shared);
		compute(20);
		nap += take_nap(shared);
	}
	printf("take_nap %lld\nwait_for_lock %lld\nwait_for_pipe %lld\n", nap, lock, pipe);
	return end_thread(shared);
}

int main(void)
{
	struct shared shared = { .lock = PTHREAD_MUTEX_INITIALIZER, .start = now(CLOCK_MONOTONIC) };
	pthread_t holder, waiter;
	return pipe(shared.pipe) || pthread_barrier_init(&shared.locked, NULL, 2) ||
	       pthread_create(&holder, NULL, hold, &shared) ||
	       pthread_create(&waiter, NULL, wait_in_turns, &shared) ||
	       pthread_join(holder, NULL) || pthread_join(waiter, NULL);
}
