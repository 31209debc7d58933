/* Known writes, and known arguments for a uprobe. */
#include <fcntl.h>
#include <unistd.h>

__attribute__((noinline)) long probed(long number, const char *text, const int *list,
				      const char *const *texts)
{
	__asm__ volatile("" : : "r"(text), "r"(list), "r"(texts) : "memory");
	return 2 * number;
}

/* Strings are on the stack, since a probe cannot read a page that was never touched. */
int main(void)
{
	char bytes[1000] = "two\nlines", other[] = "other";
	const int null = open("/dev/null", O_WRONLY);
	if (dup2(null, 20) < 0 || dup2(null, 21) < 0)
		return 1;
	for (int i = 1; i <= 10; i++)
		if (write(20, bytes, 100 * i) < 0 || write(21, bytes, 7) < 0)
			return 1;
	return probed(-5, bytes, (const int[]){ 1, -2, 3 }, (const char *[]){ other, other + 2 }) !=
	       -10;
}
