/* Open addressing with linear probing: a key lies in its home slot, or in the first free one after it. */
#include "intmap.h"

#include <stdlib.h>

#define FIRST_CAPACITY 8

struct slot {
    bool is_used;
    int key;
    int value;
};

struct intmap {
    struct slot *slots;
    size_t capacity;
    size_t count;
};

static size_t home_of(const intmap *map, int key) {
    return (unsigned)key % map->capacity;
}

static size_t after(const intmap *map, size_t at) {
    return (at + 1) % map->capacity;
}

/* The slot that holds the key, or else the free one where it belongs. The table is never full. */
static size_t find(const intmap *map, int key) {
    size_t at = home_of(map, key);
    while (map->slots[at].is_used && map->slots[at].key != key) at = after(map, at);
    return at;
}

static bool resize(intmap *map, size_t capacity) {
    intmap resized = {calloc(capacity, sizeof(struct slot)), capacity, map->count};
    if (resized.slots == NULL) return false;
    for (size_t at = 0; at < map->capacity; at++)
        if (map->slots[at].is_used) resized.slots[find(&resized, map->slots[at].key)] = map->slots[at];
    free(map->slots);
    *map = resized;
    return true;
}

intmap *intmap_new(void) {
    intmap *map = calloc(1, sizeof *map);
    if (map != NULL && resize(map, FIRST_CAPACITY)) return map;
    free(map);
    return NULL;
}

void intmap_free(intmap *map) {
    if (map == NULL) return;
    free(map->slots);
    free(map);
}

bool intmap_put(intmap *map, int key, int value) {
    if (!intmap_contains(map, key)) {
        if (2 * map->count >= map->capacity && !resize(map, 2 * map->capacity)) return false;
        map->count++;
    }
    map->slots[find(map, key)] = (struct slot){true, key, value};
    return true;
}

bool intmap_get(const intmap *map, int key, int *value) {
    const struct slot *slot = &map->slots[find(map, key)];
    if (slot->is_used) *value = slot->value;
    return slot->is_used;
}

bool intmap_contains(const intmap *map, int key) {
    return map->slots[find(map, key)].is_used;
}

bool intmap_remove(intmap *map, int key) {
    size_t gap = find(map, key);
    if (!map->slots[gap].is_used) return false;

    /* A search stops at a free slot, so each later key whose search passes the gap moves back into it. */
    for (size_t at = after(map, gap); map->slots[at].is_used; at = after(map, at)) {
        if (home_of(map, map->slots[at].key) <= gap) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].is_used = false;
    map->count--;
    return true;
}

size_t intmap_count(const intmap *map) {
    return map->count;
}
