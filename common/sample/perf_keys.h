/* What perf report calls its sort keys and fields, where pd's names differ. */
#ifndef PD_PERF_KEYS_H
#define PD_PERF_KEYS_H

/* pd's name for the key or column, which may be `name` itself. */
const char *perf_key_translate(const char *name);
/* What to use in place of a key that pd lacks, or NULL. */
const char *perf_key_advice(const char *name);

#endif
