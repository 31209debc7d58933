/* The second file of compilers-main.c. */
__attribute__((noinline)) static unsigned step(unsigned value)
{
	for (unsigned left = value % 5; left; left--)
		value = value * value + left;
	return value;
}

unsigned other(unsigned value)
{
	return step(value) ^ step(value >> 3);
}
