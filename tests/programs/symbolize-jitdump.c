/* Writes a jitdump file to standard output, from arguments that are each one record:
 *
 *	load,TIME,ADDRESS,SIZE,INDEX,NAME[=CODE]
 *	move,TIME,ADDRESS,SIZE,INDEX
 *	line,TIME,ADDRESS,OFFSET,LINE,FILE
 *
 * Numbers and code are hexadecimal. The first argument is the byte order, "little" or "big". */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put(int big, int size, uint64_t value)
{
	for (int i = 0; i < size; i++)
		putchar((int)(value >> 8 * (big ? size - 1 - i : i) & 0xff));
}

static void put_record(int big, char *text)
{
	const char *kind = strsep(&text, ",");
	uint64_t field[4];
	for (int i = 0; i < 4; i++)
		field[i] = strtoull(text ? strsep(&text, ",") : "0", NULL, 16);
	const uint64_t time = field[0], address = field[1], size = field[2], index = field[3];
	const char *name = strsep(&text, "=");
	const size_t name_size = name ? strlen(name) + 1 : 0;
	const size_t code_size = text ? strlen(text) / 2 : 0;

	const uint64_t load[] = { 0, address, address, size, index };
	const uint64_t move[] = { 0, address, 0, address, size, index };
	const uint64_t line[] = { address, 1, address + size, big ? index << 32 : index };
	const int type = !strcmp(kind, "load") ? 0 : !strcmp(kind, "move") ? 1 : 2;
	const uint64_t *words = type == 0 ? load : type == 1 ? move : line;
	const int count = type == 0 ? 5 : type == 1 ? 6 : 4;
	put(big, 4, type);
	put(big, 4, 16 + 8 * count + name_size + code_size);
	put(big, 8, time);
	for (int i = 0; i < count; i++)
		put(big, 8, words[i]);
	for (size_t i = 0; i < name_size; i++)
		putchar(name[i]);
	for (size_t i = 0; i < code_size; i++)
		put(big, 1, strtoul((char[]){ text[2 * i], text[2 * i + 1], 0 }, NULL, 16));
}

int main(int argc, char **argv)
{
	const int big = argc > 1 && !strcmp(argv[1], "big");
	const uint32_t header[] = { 0x4a695444, 1, 40, 62, 0, 100, 0, 0, 0, 0 };
	for (size_t i = 0; i < sizeof(header) / sizeof(*header); i++)
		put(big, 4, header[i]);
	for (int i = 2; i < argc; i++)
		put_record(big, argv[i]);
	return 0;
}
