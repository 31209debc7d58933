/* libiberty's demanglers, whose header distributions put in one of two places. */
#ifndef PD_DEMANGLERS_H
#define PD_DEMANGLERS_H

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares its own */
#define xmemdup libiberty_xmemdup /* not the same as ours */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif
#undef xmemdup

#endif
