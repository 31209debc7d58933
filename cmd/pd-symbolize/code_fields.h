/* Names the kernel function that a tracepoint's field points into, as kmalloc's call_site does.
 *
 * A stream may join recordings of several boots, which had their kernels at different addresses. So
 * an address is sought only in the modules of its own sample's stack. */
#ifndef PD_CODE_FIELDS_H
#define PD_CODE_FIELDS_H
#include "cmd/pd-symbolize/resolver.h"
#include "common/sample/sample.h"

struct code_fields;

/* Borrows the resolver. */
struct code_fields *code_fields_new(struct resolver *resolver);
void code_fields_free(struct code_fields *fields);

/* Adds FIELD_sym for each such field. The sample's new labels last until the next call. */
void code_fields_name(struct code_fields *fields, struct sample *sample);

#endif
