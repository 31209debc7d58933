#include "cmd/pd-decode/samples/data_source.h"

/* Where the parts of the word start. Those that are flags begin with one for "not available". */
enum part {
	PART_OPERATION = 0,
	PART_OUTCOME = 5,
	PART_OLD_LEVEL = 8,
	PART_SNOOP = 19,
	PART_LOCK = 24,
	PART_TLB_OUTCOME = 26,
	PART_TLB = 29,
	PART_LEVEL = 33,
	PART_REMOTE = 37,
	PART_MORE_SNOOP = 38,
	PART_HOPS = 43,
};

static unsigned bits(uint64_t word, unsigned first, unsigned count)
{
	return word >> first & ((1U << count) - 1);
}

static void add_word(struct buffer *value, const char *separator, const char *text)
{
	if (value->size)
		buffer_add_text(value, separator);
	buffer_add_text(value, text);
}

/* `names` ends in NULL. Several flags mean that the hardware cannot tell which. */
static void add_flags(struct buffer *value, uint64_t flags, const char *const *names)
{
	for (; *names; names++, flags >>= 1)
		if (flags & 1)
			add_word(value, " or ", *names);
}

static void add_outcome(struct buffer *value, unsigned flags)
{
	if (flags & 6)
		add_word(value, " ", flags & 2 ? "hit" : "miss");
}

static void describe_operation(uint64_t word, struct buffer *value)
{
	static const char *const NAMES[] = { "Load", "Store", "Prefetch", "Exec", NULL };
	add_flags(value, word >> (PART_OPERATION + 1), NAMES);
}

static void describe_level(uint64_t word, struct buffer *value)
{
	static const char *const LEVELS[16] = {
		[1] = "L1",	[2] = "L2",    [3] = "L3",	   [4] = "L4",
		[5] = "L2 MHB", [6] = "MSC",   [7] = "L0",	   [8] = "Uncached",
		[9] = "CXL",	[10] = "I/O",  [11] = "Any cache", [12] = "LFB/MAB",
		[13] = "RAM",	[14] = "PMEM",
	};
	static const char *const OLD_LEVELS[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
		NULL,
	};
	static const char *const HOPS[8] = {
		[1] = "(other core)", "(other node)", "(other socket)", "(other board)"
	};
	const char *level = LEVELS[bits(word, PART_LEVEL, 4)];
	const char *hops = HOPS[bits(word, PART_HOPS, 3)];
	if (level && bits(word, PART_REMOTE, 1))
		add_word(value, "", "Remote");
	if (level)
		add_word(value, " ", level);
	else
		add_flags(value, word >> PART_OLD_LEVEL, OLD_LEVELS);
	if (level && hops)
		add_word(value, " ", hops);
	add_outcome(value, bits(word, PART_OUTCOME, 3));
}

static void describe_snoop(uint64_t word, struct buffer *value)
{
	static const char *const NAMES[] = { "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL };
	add_flags(value, bits(word, PART_SNOOP + 1, 4) | bits(word, PART_MORE_SNOOP, 2) << 4,
		  NAMES);
}

static void describe_tlb(uint64_t word, struct buffer *value)
{
	static const char *const NAMES[] = { "L1", "L2", "Walker", "Fault", NULL };
	add_flags(value, word >> PART_TLB, NAMES);
	add_outcome(value, bits(word, PART_TLB_OUTCOME, 3));
}

/* No flag means "not locked", but not in a word that was never filled in. */
static void describe_lock(uint64_t word, struct buffer *value)
{
	const unsigned flags = bits(word, PART_LOCK, 2);
	if (flags & 2 || (!flags && bits(word, PART_OPERATION + 1, 4)))
		buffer_add_text(value, flags ? "Yes" : "No");
}

void data_source_add_labels(uint64_t word, struct buffer *packed)
{
	static const struct {
		const char *name;
		void (*describe)(uint64_t word, struct buffer *value);
	} LABELS[] = {
		{ "mem_op", describe_operation }, { "mem_level", describe_level },
		{ "mem_snoop", describe_snoop },  { "mem_tlb", describe_tlb },
		{ "mem_lock", describe_lock },
	};
	AUTO_BUFFER value = { 0 };
	for (size_t i = 0; i < ARRAY_SIZE(LABELS); i++) {
		value.size = 0;
		LABELS[i].describe(word, &value);
		if (value.size)
			labels_add(packed,
				   (struct label){ LABELS[i].name, buffer_text(&value), false });
	}
}
