/* The kernel that we are running on, and whether a recording was made on the same one. */
#ifndef PD_HOST_H
#define PD_HOST_H
#include "common/binaries/elf_file.h"

bool host_has_release(const char *release);
/* These give text that the caller frees; "" if the id cannot be read. */
char *host_kernel_build_id(void);
char *host_kernel_module_build_id(const char *module_name);

/* A copy of this process's vDSO, or NULL. */
struct elf_file *host_vdso(void);

#endif
