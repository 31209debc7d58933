/* A tracepoint's `print fmt` line: a string for the kernel's printf(), and its arguments in C.
 *
 * It is compiled once, and then run for each sample. Values are calculated as the kernel would, and
 * spelled as `perf script` does. The line is untrusted, so its size and its output are bounded. */
#ifndef PD_FORMAT_PRINT_FMT_H
#define PD_FORMAT_PRINT_FMT_H
#include "common/sample/sample.h"
#include "common/sample/trace_format.h"

struct print_fmt;

/* NULL if it is damaged, or needs what only the kernel has. The format must outlive the result. */
struct print_fmt *print_fmt_compile(const struct trace_format *format);
void print_fmt_free(struct print_fmt *print);
DEFINE_AUTO(print_fmt)

/* Appends the text, which holds any byte but zero. If it is false, that text is not to be used. */
bool print_fmt_run(const struct print_fmt *print, const struct sample *sample, struct buffer *out);

#endif
