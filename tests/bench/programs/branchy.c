/* Loops, recursion, a jump table and divides on random data, for the recorder to step through. */
#include <stdint.h>

#define COUNT 256
#define SLOTS 509
#define NOINLINE __attribute__((noinline))

static volatile uint32_t sink;

static uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005u + 1442695040888963407u;
	return *state >> 44;
}

static NOINLINE uint32_t common_divisor(uint32_t a, uint32_t b)
{
	while (b) {
		uint32_t rest = a % b;
		a = b;
		b = rest;
	}
	return a;
}

static NOINLINE int partition(uint32_t *values, int count)
{
	int low = 0;
	for (int i = 0; i < count; i++) {
		uint32_t value = values[i];
		if (value <= values[count - 1]) {
			values[i] = values[low];
			values[low++] = value;
		}
	}
	return low - 1;
}

static NOINLINE void sort(uint32_t *values, int count)
{
	if (count < 2)
		return;
	int middle = partition(values, count);
	sort(values, middle);
	sort(values + middle + 1, count - middle - 1);
}

static NOINLINE int search(const uint32_t *values, int count, uint32_t wanted)
{
	for (int low = 0, high = count; low < high;) {
		int middle = (low + high) / 2;
		if (values[middle] == wanted)
			return middle;
		if (values[middle] < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	return -1;
}

static NOINLINE uint32_t insert(uint32_t *table, uint32_t value)
{
	uint32_t slot = value % SLOTS;
	while (table[slot] && table[slot] != value)
		slot = (slot + 1) % SLOTS;
	table[slot] = value;
	return slot;
}

static NOINLINE void interpret(const uint32_t *values, uint64_t *state)
{
	uint32_t table[SLOTS] = { 0 };
	for (int i = 0; i < COUNT; i++) {
		uint32_t operand = next_random(state);
		switch (operand % 6) {
		case 0:
			sink += common_divisor(values[i], operand);
			break;
		case 1:
			sink += search(values, COUNT, operand);
			break;
		case 2:
			sink += search(values, COUNT, values[i]);
			break;
		case 3:
			sink += insert(table, operand);
			break;
		case 4:
			sink += insert(table, common_divisor(operand, 5040));
			break;
		default:
			sink /= (operand & 7) + 1;
		}
	}
}

int main(void)
{
	uint64_t state = 1;
	for (int round = 0; round < 10; round++) {
		uint32_t values[COUNT];
		for (int i = 0; i < COUNT; i++)
			values[i] = next_random(&state);
		sort(values, COUNT);
		interpret(values, &state);
	}
	return 0;
}
