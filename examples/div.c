/* A divide behind an unpredictable branch, for pd-blockdiff. Built with -DDIVISOR=8, the divide
 * becomes a shift. The arguments are the number of turns, and how many in 256 of them divide. */
#include <stdlib.h>

#ifndef DIVISOR
#define DIVISOR divisor
#endif

unsigned divisor = 8;
volatile unsigned result;

__attribute__((noinline)) unsigned next_random(void)
{
	static unsigned state = 1;
	state = state * 1664525 + 1013904223;
	return state;
}

__attribute__((noinline)) void churn(long turns, unsigned odds)
{
	for (long turn = 0; turn < turns; turn++) {
		unsigned value = next_random();
		if (value >> 24 < odds)
			result = value / DIVISOR;
	}
}

int main(int argc, char **argv)
{
	churn(argc > 1 ? strtol(argv[1], NULL, 10) : 100000000,
	      argc > 2 ? strtol(argv[2], NULL, 10) : 128);
	return 0;
}
