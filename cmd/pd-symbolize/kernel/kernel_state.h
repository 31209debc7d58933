/* What the running kernel's list of symbols depends on, as text that changes whenever the list may
 * have. /proc and /sys are under `root`. The caller frees the results. */
#ifndef PD_KERNEL_STATE_H
#define PD_KERNEL_STATE_H

/* For the kernel's own symbols. NULL if their addresses are hidden from this process. */
char *kernel_boot_state(const char *root);
/* For those of its modules. NULL if they are not listed, or one is being loaded or removed. */
char *kernel_modules_state(const char *root);

#endif
