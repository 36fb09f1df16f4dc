/* Open addressing with linear probing. The table is never more than three quarters full. */
#include "stow/map.h"

#include <stdlib.h>
#include <string.h>

#define INITIAL_SLOTS 8

struct slot {
    char *key; /* NULL in a free slot */
    int64_t value;
};

struct stow_map {
    struct slot *slots;
    size_t mask; /* the number of slots, a power of two, less one */
    size_t size;
};

/* FNV-1a */
static size_t home_of(const stow_map *map, const char *key)
{
    uint32_t hash = 2166136261u;

    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 16777619u;
    return hash & map->mask;
}

/* The slot that holds the key, or else the free slot where it belongs. */
static struct slot *probe(const stow_map *map, const char *key)
{
    size_t i = home_of(map, key);

    while (map->slots[i].key && strcmp(map->slots[i].key, key) != 0)
        i = (i + 1) & map->mask;
    return &map->slots[i];
}

static stow_status grow(stow_map *map)
{
    struct slot *old = map->slots;
    size_t old_count = map->mask + 1;
    struct slot *slots = calloc(old_count * 2, sizeof *slots);

    if (!slots)
        return STOW_ERR_NOMEM;
    map->slots = slots;
    map->mask = old_count * 2 - 1;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].key)
            *probe(map, old[i].key) = old[i];
    free(old);
    return STOW_OK;
}

stow_map *stow_map_create(void)
{
    stow_map *map = malloc(sizeof *map);

    if (!map)
        return NULL;
    map->slots = calloc(INITIAL_SLOTS, sizeof *map->slots);
    if (!map->slots) {
        free(map);
        return NULL;
    }
    map->mask = INITIAL_SLOTS - 1;
    map->size = 0;
    return map;
}

stow_map *stow_map_clone(const stow_map *map)
{
    stow_map *copy = stow_map_create();
    size_t cursor = 0;
    const char *key;
    int64_t value;

    if (!copy)
        return NULL;
    while ((key = stow_map_next(map, &cursor, &value)) != NULL) {
        if (stow_map_put(copy, key, value) != STOW_OK) {
            stow_map_destroy(copy);
            return NULL;
        }
    }
    return copy;
}

void stow_map_destroy(stow_map *map)
{
    if (!map)
        return;
    for (size_t i = 0; i <= map->mask; i++)
        free(map->slots[i].key);
    free(map->slots);
    free(map);
}

size_t stow_map_size(const stow_map *map)
{
    return map->size;
}

stow_status stow_map_put(stow_map *map, const char *key, int64_t value)
{
    size_t len = strlen(key);
    struct slot *slot;
    char *owned;

    if (len > STOW_KEY_MAX)
        return STOW_ERR_RANGE;
    slot = probe(map, key);
    if (slot->key) {
        slot->value = value;
        return STOW_OK;
    }
    owned = malloc(len + 1);
    if (!owned)
        return STOW_ERR_NOMEM;
    memcpy(owned, key, len + 1);
    if (map->size >= (map->mask + 1) / 4 * 3) {
        if (grow(map) != STOW_OK) {
            free(owned);
            return STOW_ERR_NOMEM;
        }
        slot = probe(map, key);
    }
    slot->key = owned;
    slot->value = value;
    map->size++;
    return STOW_OK;
}

stow_status stow_map_add(stow_map *map, const char *key, int64_t delta)
{
    struct slot *slot = probe(map, key);

    if (!slot->key)
        return stow_map_put(map, key, delta);
    if (delta > 0 && slot->value > INT64_MAX - delta)
        slot->value = INT64_MAX;
    else if (delta < 0 && slot->value < INT64_MIN - delta)
        slot->value = INT64_MIN;
    else
        slot->value += delta;
    return STOW_OK;
}

stow_status stow_map_get(const stow_map *map, const char *key, int64_t *value)
{
    const struct slot *slot = probe(map, key);

    if (!slot->key)
        return STOW_ERR_NOT_FOUND;
    if (value)
        *value = slot->value;
    return STOW_OK;
}

stow_status stow_map_remove(stow_map *map, const char *key)
{
    size_t hole = (size_t)(probe(map, key) - map->slots);

    if (!map->slots[hole].key)
        return STOW_ERR_NOT_FOUND;
    free(map->slots[hole].key);
    map->slots[hole].key = NULL;
    map->size--;

    /* Pull back each later entry whose probe sequence passes through the hole. */
    for (size_t i = (hole + 1) & map->mask; map->slots[i].key; i = (i + 1) & map->mask) {
        size_t home = home_of(map, map->slots[i].key);

        if (((i - home) & map->mask) >= ((i - hole) & map->mask)) {
            map->slots[hole] = map->slots[i];
            map->slots[i].key = NULL;
            hole = i;
        }
    }
    return STOW_OK;
}

const char *stow_map_next(const stow_map *map, size_t *cursor, int64_t *value)
{
    while (*cursor <= map->mask) {
        const struct slot *slot = &map->slots[(*cursor)++];

        if (slot->key) {
            if (value)
                *value = slot->value;
            return slot->key;
        }
    }
    return NULL;
}
