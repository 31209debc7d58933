/* demo LIMIT: counts primes below LIMIT the slow way, for demo.sh to profile. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static inline bool divides(unsigned divisor, unsigned number)
{
	return number % divisor == 0;
}

static NOINLINE bool is_prime(unsigned number)
{
	for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
		if (divides(divisor, number))
			return false;
	return number > 1;
}

static NOINLINE unsigned count_primes(unsigned limit)
{
	unsigned count = 0;
	for (unsigned number = 0; number < limit; number++)
		count += is_prime(number);
	return count;
}

static NOINLINE unsigned count_twin_primes(unsigned limit)
{
	unsigned count = 0;
	for (unsigned number = 5; number + 2 < limit; number += 6)
		count += is_prime(number) && is_prime(number + 2);
	return count + (limit > 5); /* 3 and 5 */
}

int main(int argc, char **argv)
{
	unsigned limit = argc > 1 ? strtoul(argv[1], NULL, 10) : 1000;
	printf("%u primes and %u pairs of twins\n", count_primes(limit), count_twin_primes(limit));
	return 0;
}
