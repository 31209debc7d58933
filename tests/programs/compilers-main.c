/* With compilers-other.c: every kind of code that a profile for a compiler must describe. It prints
 * a sum, by which a rebuilt program is known to work. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noinline))

unsigned other(unsigned value);

static inline unsigned rotate(unsigned value, int by)
{
	return value << by | value >> (32 - by);
}

static inline unsigned scramble(unsigned value)
{
	value = rotate(value, 5) * 2654435761U;
	return value % 7 ? value : rotate(value, 11) / (value % 13 + 1);
}

/* The other file has one of this name too. */
KEEP static unsigned step(unsigned value)
{
	return scramble(value) + scramble(value + 1);
}

KEEP static unsigned unrolled(const unsigned *values, unsigned count)
{
	unsigned sum = 0;
#pragma GCC unroll 4
	for (unsigned i = 0; i < count; i++)
		sum = sum * 31 + values[i];
	return sum;
}

KEEP static unsigned dispatch(unsigned kind, unsigned value)
{
	switch (kind % 8) {
	case 0:
		value += 17;
		/* fall through */
	case 1:
		return value * 3;
	case 2:
		return step(value) + 1;
	case 3:
		return value / (kind | 1);
	case 4:
		return other(value); /* a tail call */
	case 5:
		return rotate(value, 3);
	case 6:
		return value ^ kind;
	default:
		return ~value;
	}
}

KEEP static unsigned fibonacci(unsigned n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KEEP unsigned often(unsigned value)
{
	return value * 5 + 1;
}

KEEP unsigned seldom(unsigned value)
{
	return value >> 1;
}

unsigned (*volatile callees[])(unsigned) = { often, seldom };

KEEP __attribute__((cold)) static unsigned complain(unsigned value)
{
	return strlen(getenv("UNSET") ?: "rare") + value;
}

/* gcc moves the call out, to guarded.cold. */
KEEP static unsigned guarded(unsigned value)
{
	if (value % 16 == 0)
		value = complain(value) * complain(value + 1);
	return value + 3;
}

static int compare(const void *a, const void *b)
{
	return (*(const unsigned *)a > *(const unsigned *)b) ? 1 : -1;
}

int main(int argc, char **argv)
{
	const unsigned turns = argc > 1 ? strtoul(argv[1], NULL, 10) : 60;
	unsigned values[24] = { 0 }, sum = 1;
	for (unsigned i = 0; i < turns; i++) {
		values[i % 24] = sum = step(sum);
		sum += unrolled(values, 9 + i % 14);
		sum += dispatch(i, sum);
		sum += fibonacci(i % 6);
		sum += callees[i % 10 == 0](sum);
		sum += guarded(i);
		if (i % 20 == 19)
			qsort(values, 5, sizeof(*values), compare);
	}
	printf("%u\n", sum);
	return 0;
}
