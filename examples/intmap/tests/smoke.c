#include "intmap.h"

int main(void) {
    intmap *map = intmap_new();
    if (map == NULL) return 1;

    /* These keys collide, and are enough to make the table grow. */
    for (int key = 1; key < 100; key += 16) intmap_put(map, key, 2 * key);
    int value = 0;
    bool is_right = intmap_remove(map, 17) && !intmap_contains(map, 17) && intmap_count(map) == 6 &&
                    intmap_get(map, 33, &value) && value == 66;

    intmap_free(map);
    return !is_right;
}
