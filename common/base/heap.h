#ifndef PD_HEAP_H
#define PD_HEAP_H

/* Sets up the allocator for a short run that fills large tables. Call it before allocating. */
void heap_prepare(void);
/* Gives the system what has been freed, such as the earlier copies of tables that grew. */
void heap_trim(void);

#endif
