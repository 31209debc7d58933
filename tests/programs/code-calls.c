/* Every way in which an instruction can refer to something by its address. */
#include <stdio.h>

int table[4];

static __attribute__((noinline)) int countdown(int n)
{
	if (n <= 0)
		return table[1];
	const int rest = countdown(n - 1);
	table[0] = rest;
	return rest ^ n;
}

int main(int argc, char **argv)
{
	puts(argv[0]);
	for (int i = 0; i < argc; i++)
		table[2] += countdown(i); /* a|b; "c" \d */
	return 0;
}
