/* Recurses to random depths, most of them too deep for a small stack copy. Three callers put the
 * recursion at different addresses. Given an argument, two callers put it at the same ones, where
 * nothing in a cut stack tells which it was. */

#define KEEP __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

static unsigned random_below(unsigned limit)
{
	static unsigned state = 1;
	state = state * 1103515245 + 12345;
	return (state >> 16) % limit;
}

KEEP static void odd(unsigned depth);

KEEP static void even(unsigned depth)
{
	char pad[96];
	USE(pad);
	if (depth)
		odd(depth - 1);
	USE(pad);
}

KEEP static void odd(unsigned depth)
{
	char pad[160];
	USE(pad);
	if (depth)
		even(depth - 1);
	USE(pad);
}

#define CALLER(name, size)                                                                         \
	KEEP static void name(void)                                                                \
	{                                                                                          \
		char pad[size];                                                                    \
		USE(pad);                                                                          \
		USE(#name);                                                                        \
		even(random_below(80));                                                            \
		USE(pad);                                                                          \
	}

CALLER(small, 16)
CALLER(twin, 16)
CALLER(medium, 64)
CALLER(large, 112)

int main(int argc, char **argv)
{
	void (*const callers[])(void) = { small, argc > 1 ? twin : large, medium };
	USE(argv);
	for (int i = 0; i < 60; i++)
		callers[random_below(3)]();
	return 0;
}
