/* Puts a sample's data_src word into perf's terms: what kind of access it was, and what served it.
 */
#ifndef PD_DECODE_DATA_SOURCE_H
#define PD_DECODE_DATA_SOURCE_H
#include "common/sample/labels.h"

/* Appends those of mem_op, mem_level, mem_snoop, mem_tlb and mem_lock that the word knows. */
void data_source_add_labels(uint64_t word, struct buffer *packed);

#endif
