/* A stack starts with its command, so two runs share none if their commands differ in name, as
 * those of ./old and ./new do. Commands that only one side has are therefore paired, by how much of
 * their weight lies in the same functions. */
#ifndef PD_FORMAT_RENAMED_COMMANDS_H
#define PD_FORMAT_RENAMED_COMMANDS_H
#include "cmd/pd-format/flame/boxes.h"

/* Before the paths are sorted: gives the base's commands their partners' names, with a note. */
void pair_renamed_commands(struct flame *flame);

#endif
