/* A leaf that is called twice from one caller. Its time is one row of a flat profile; the branch
 * history shows the path from each call site, and the ten turns of the loop before them. */
#include <stdlib.h>

#define APART __attribute__((noinline))

static volatile unsigned total = 1;

APART static void leaf(void)
{
	total = total / 3 + 1000000 / (total | 1);
}

APART static void caller(void)
{
	leaf(); /* first call site */
	leaf(); /* second call site */
	total++;
}

int main(int argc, char **argv)
{
	for (long rounds = argc > 1 ? atol(argv[1]) : 1000000; rounds > 0; rounds--) {
#pragma GCC unroll 1
		for (int turn = 0; turn < 10; turn++)
			total += turn;
		caller();
	}
	return 0;
}
