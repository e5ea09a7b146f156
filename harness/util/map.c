#include "util/map.h"

#include <stdlib.h>

#include "util/mem.h"

struct map_slot {
    uint64_t key;
    size_t value_plus_one; /* 0 marks a free slot */
};

static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1, at = key & mask;
    while (map->slots[at].value_plus_one && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 64;
    map->slots = xcalloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value_plus_one)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

bool map_add(struct map *map, uint64_t key, size_t value)
{
    if (3 * map->count >= 2 * map->capacity)
        grow(map);
    struct map_slot *slot = slot_for(map, key);
    if (slot->value_plus_one)
        return false;
    *slot = (struct map_slot){key, value + 1};
    map->count++;
    return true;
}

bool map_find(const struct map *map, uint64_t key, size_t *value)
{
    const struct map_slot *slot = map->capacity ? slot_for(map, key) : NULL;
    if (!slot || !slot->value_plus_one)
        return false;
    if (value)
        *value = slot->value_plus_one - 1;
    return true;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
