/* What lies at the data addresses of one process. This is kept apart from the maps that frames and
 * pd-unwind use, and only for recordings that ask for data addresses.
 *
 * A file's offset does not tell a variable: .bss has none, and linkers let segments share pages of
 * the file. So the maps that a loader makes in a row for one program or library are recognised as
 * its *image*, and an address in that is counted from the image's start. */
#ifndef PD_DECODE_DATA_MAPS_H
#define PD_DECODE_DATA_MAPS_H
#include "cmd/pd-decode/state/modules.h"

struct data_maps;

struct data_place {
	module_id module; /* 0 if nothing is mapped there */
	bool in_image;
	uint64_t offset; /* from the start of the image */
};

/* `at_exec` says that every map of the program is still to come, in the order of its making. */
struct data_maps *data_maps_new(struct dictionary *dict, bool at_exec);
/* Those of a forked process. */
struct data_maps *data_maps_fork(struct data_maps *parent);
void data_maps_free(struct data_maps *maps);

/* `module` is what modules_map_user() made of the map. */
void data_maps_add(struct data_maps *maps, struct modules *modules, const struct map_record *map,
		   module_id module);
struct data_place data_maps_locate(const struct data_maps *maps, uint64_t address);

#endif
