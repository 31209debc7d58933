#include "cmd/pd-format/fields/byte_text.h"

#include <arpa/inet.h>

/* Linux's numbers, on every architecture. */
#define FAMILY_IPV4 2
#define FAMILY_IPV6 10

void byte_text_hex(struct buffer *out, struct cursor bytes, const char *between)
{
	for (size_t i = 0; i < bytes.left; i++) {
		buffer_add_text(out, i ? between : "");
		buffer_add_hex_bytes(out, bytes.at + i, 1);
	}
}

static bool has_bit(struct cursor bytes, uint8_t long_size, uint64_t bit)
{
	const size_t byte = bit / 8 ^ (bytes.big_endian ? long_size - 1 : 0);
	return bytes.at[byte] >> bit % 8 & 1;
}

static void add_bit_list(struct buffer *out, struct cursor bytes, uint8_t long_size, uint64_t count)
{
	const size_t start = out->size;
	for (uint64_t bit = 0; bit < count; bit++) {
		if (!has_bit(bytes, long_size, bit))
			continue;
		buffer_add_text(out, out->size > start ? "," : "");
		buffer_add_decimal(out, bit);
		const uint64_t first = bit;
		while (bit + 1 < count && has_bit(bytes, long_size, bit + 1))
			bit++;
		if (bit > first) {
			buffer_add_char(out, '-');
			buffer_add_decimal(out, bit);
		}
	}
}

bool byte_text_bitmap(struct buffer *out, struct cursor bytes, uint8_t long_size, uint64_t count,
		      bool as_list)
{
	if (count > 8 * (uint64_t)(bytes.left - (bytes.big_endian ? bytes.left % long_size : 0)))
		return false;
	if (as_list) {
		add_bit_list(out, bytes, long_size, count);
		return true;
	}
	unsigned digit = 0;
	for (uint64_t bit = count; bit--;) {
		digit = 2 * digit + has_bit(bytes, long_size, bit);
		if (bit % 4)
			continue;
		buffer_add_hex(out, digit);
		buffer_add_text(out, bit && bit % 32 == 0 ? "," : "");
		digit = 0;
	}
	return true;
}

static void take_bytes(struct cursor *in, uint8_t *to, size_t count, bool backwards)
{
	for (size_t i = 0; i < count; i++)
		to[backwards ? count - 1 - i : i] = cursor_u8(in);
}

static void add_mac(struct buffer *out, struct cursor *in, const char *letters)
{
	uint8_t mac[6];
	take_bytes(in, mac, sizeof(mac), letters[1] == 'R');
	byte_text_hex(out, cursor_over(mac, sizeof(mac)),
		      *letters == 'm'	  ? ""
		      : letters[1] == 'F' ? "-"
					  : ":");
}

static void add_uuid(struct buffer *out, struct cursor *in, char style)
{
	static const uint8_t GROUPS[] = { 4, 2, 2, 2, 6 };
	for (size_t group = 0; group < ARRAY_SIZE(GROUPS); group++) {
		uint8_t bytes[6];
		take_bytes(in, bytes, GROUPS[group], group < 3 && (style == 'l' || style == 'L'));
		buffer_add_text(out, group ? "-" : "");
		for (size_t i = 0; i < GROUPS[group]; i++)
			buffer_printf(out, style == 'B' || style == 'L' ? "%02X" : "%02x",
				      bytes[i]);
	}
}

static void add_ipv4(struct buffer *out, struct cursor *in, const char *letters)
{
	uint8_t bytes[4];
	take_bytes(in, bytes, sizeof(bytes),
		   strchr(letters, 'l') || (strchr(letters, 'h') && !in->big_endian));
	for (size_t i = 0; i < sizeof(bytes); i++)
		buffer_printf(out, "%s%0*u", i ? "." : "", *letters == 'i' ? 3 : 1, bytes[i]);
}

static void add_ipv6(struct buffer *out, struct cursor *in, const char *letters)
{
	uint8_t bytes[16];
	char text[INET6_ADDRSTRLEN];
	take_bytes(in, bytes, sizeof(bytes), false);
	if (*letters == 'I' && strchr(letters, 'c')) {
		buffer_add_text(out, inet_ntop(AF_INET6, bytes, text, sizeof(text)));
		return;
	}
	for (size_t i = 0; i < sizeof(bytes); i += 2) {
		buffer_add_text(out, i && *letters == 'I' ? ":" : "");
		buffer_add_hex_bytes(out, bytes + i, 2);
	}
}

/* A struct sockaddr_in or sockaddr_in6. One that was never filled in shows nothing. */
static bool add_socket(struct buffer *out, struct cursor *in, const char *letters)
{
	const uint16_t family = cursor_u16(in);
	uint8_t port[2];
	take_bytes(in, port, sizeof(port), false);
	const bool with_port = strchr(letters, 'p');
	if (family == FAMILY_IPV4) {
		add_ipv4(out, in, letters);
	} else if (family == FAMILY_IPV6) {
		cursor_u32(in); /* the flow */
		buffer_add_text(out, with_port ? "[" : "");
		add_ipv6(out, in, letters);
		buffer_add_text(out, with_port ? "]" : "");
	}
	if (family && with_port)
		buffer_printf(out, ":%u", port[0] << 8 | port[1]);
	return !family || family == FAMILY_IPV4 || family == FAMILY_IPV6;
}

bool byte_text_pointed(struct buffer *out, struct cursor bytes, const char *letters,
		       uint8_t long_size, uint64_t width)
{
	const char *style = letters + !!*letters;
	switch (*letters) {
	case 'b':
		return byte_text_bitmap(out, bytes, long_size, width, *style == 'l');
	case 'h':
		byte_text_hex(out, cursor_part(&bytes, width),
			      *style == 'C'   ? ":"
			      : *style == 'D' ? "-"
			      : *style == 'N' ? ""
					      : " ");
		break;
	case 'M':
	case 'm':
		add_mac(out, &bytes, letters);
		break;
	case 'U':
		add_uuid(out, &bytes, *style);
		break;
	case 'I':
	case 'i':
		if (*style == '4')
			add_ipv4(out, &bytes, letters);
		else if (*style == '6')
			add_ipv6(out, &bytes, letters);
		else if (*style != 'S' || !add_socket(out, &bytes, letters))
			return false;
		break;
	default:
		return false;
	}
	return !bytes.overran;
}
