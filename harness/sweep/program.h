/* Which files make a user's program what it is, so that editing one means measuring again. */
#ifndef SWEEP_PROGRAM_H
#define SWEEP_PROGRAM_H

#include "util/map.h"
#include "util/text.h"

/* `build` may be empty. `cache` starts empty, and spares reading a file twice. A file that cannot be read
 * counts as absent, since it may exist only on the node. */
uint64_t hash_program(const struct words *argv, const struct words *build, struct map *cache);

#endif
