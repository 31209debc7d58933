/* The fields of a sample record. Arrays point into the record, and are in its byte order. */
#ifndef PD_DECODE_SAMPLE_FIELDS_H
#define PD_DECODE_SAMPLE_FIELDS_H
#include "cmd/pd-decode/file/events.h"

/* A field that the event does not record is 0, or all ones if it is a time, cpu, pid or tid. */
struct sample_fields {
	uint64_t ip, time, address, period, weight, data_source;
	uint64_t physical_address, cgroup, data_page_size, code_page_size;
	uint32_t pid, tid, cpu, instruction_latency;
	enum cpu_mode mode;
	bool big_endian;

	const uint8_t *readings; /* see fields_reading() */
	const uint8_t *chain, *branches, *registers, *stack, *raw;
	uint32_t reading_count, chain_size, branch_count, stack_size, raw_size;
	enum regs_abi abi;
	uint32_t aux_size;
};

enum fields_fit {
	FIELDS_MALFORMED,
	FIELDS_WITH_SPARE, /* they end before the record does */
	FIELDS_EXACT,
};

enum fields_fit fields_parse(const struct events *events, uint32_t event,
			     const struct record *record, struct sample_fields *out);

/* One counter's value when the sample was taken. */
struct reading {
	uint64_t value;
	uint64_t id; /* 0 if not recorded */
};

struct reading fields_reading(const struct sample_fields *fields, const struct attr *attr,
			      uint32_t index);

#endif
