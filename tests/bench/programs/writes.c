/* writes COUNT: that many small writes, of several sizes and to several descriptors. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static const char TEXT[] = "0123456789abcdef";
	int descriptors[7];
	for (int i = 0; i < 7; i++)
		descriptors[i] = open("/dev/null", O_WRONLY);
	for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 0; i > 0; i--)
		if (write(descriptors[i % 11 % 7], TEXT, 1 + i % 16) < 0)
			return 1;
	return 0;
}
