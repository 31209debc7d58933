/* The label `mark` is an address inside two levels of inlining. The tests know these lines. */
#ifndef OUTER
#define OUTER outer
#endif

volatile unsigned long sink;
void OUTER(long turns);

static inline __attribute__((always_inline)) void leaf_inl(long turns)
{
	__asm__ volatile(".globl mark\nmark: nop");
	while (turns--)
		sink = sink * 3 + 1;
}

static inline __attribute__((always_inline)) void mid_inl(long turns)
{
	leaf_inl(turns);
	sink++;
}

__attribute__((noinline)) void OUTER(long turns)
{
	mid_inl(turns);
	sink++;
}

int main(int argc, char **argv)
{
	(void)argv;
	OUTER(argc);
	return 0;
}
