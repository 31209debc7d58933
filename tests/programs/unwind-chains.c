/* Spins under main, outer and middle, in the way that its argument names. With -DLIBRARY, it is
 * only the function that calls back. */
#include <pthread.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline))

long call_back(long (*function)(long), long count);

#ifdef LIBRARY
long call_back(long (*function)(long), long count)
{
	return function(count) + function(count + 1);
}
#else
static volatile long sink;

static APART long leaf(long count)
{
	volatile long pad[40] = { 0 };
	for (long i = 0; i < count; i++)
		pad[i & 31] += i;
	return pad[0];
}

static APART long bare_leaf(long count)
{
	for (long i = 0; i < count; i++)
		sink += i;
	return sink;
}

static APART long middle(const char *way, long count)
{
	if (!strcmp(way, "library"))
		return call_back(leaf, count) + 1;
	return (strstr(way, "bare") ? bare_leaf(count) : leaf(count)) + sink;
}

static APART void *outer(void *way)
{
	long (*volatile unknown)(const char *, long) = middle;
	while (clock() < CLOCKS_PER_SEC / 4) {
		const long count = 9000000 + sink % 2;
		sink += strstr(way, "indirect") ? unknown(way, count) : middle(way, count);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	if (argc != 2)
		return 2;
	if (strcmp(argv[1], "thread") != 0)
		return outer(argv[1]) != NULL || sink == -1;
	return pthread_create(&thread, NULL, outer, argv[1]) || pthread_join(thread, NULL);
}
#endif
