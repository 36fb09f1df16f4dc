/* A hash table from int to int, to try Holdfast on. It has one bug on purpose: see README.md. */
#ifndef INTMAP_H
#define INTMAP_H

#include <stdbool.h>
#include <stddef.h>

typedef struct intmap intmap;

/* Makes an empty map, to release with intmap_free. Returns NULL if memory runs out. */
intmap *intmap_new(void);

/* Frees the map. Does nothing with NULL. */
void intmap_free(intmap *map);

/* Stores the value under the key, in place of any earlier one. Returns true, or false if memory runs out. */
bool intmap_put(intmap *map, int key, int value);

/* Looks up the key. Returns true and writes its value to `value` if it is in the map, and false if not. */
bool intmap_get(const intmap *map, int key, int *value);

/* Returns whether the key is in the map. */
bool intmap_contains(const intmap *map, int key);

/* Removes the key, and leaves all other keys as they were. Returns true if it was in the map. */
bool intmap_remove(intmap *map, int key);

/* Returns the number of keys in the map. */
size_t intmap_count(const intmap *map);

#endif
