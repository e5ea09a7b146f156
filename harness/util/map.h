/* A table from hashes to places in an array. A zeroed struct is an empty map. */
#ifndef UTIL_MAP_H
#define UTIL_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

#define AUTO_MAP __attribute__((cleanup(map_free))) struct map

/* False, with nothing changed, if the key is already there. */
bool map_add(struct map *map, uint64_t key, size_t value);
/* `value` may be NULL. */
bool map_find(const struct map *map, uint64_t key, size_t *value);
void map_free(struct map *map);

#endif
