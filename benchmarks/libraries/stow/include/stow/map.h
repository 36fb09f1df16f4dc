/**
 * @file
 * @brief A hash map from strings to 64-bit integers.
 *
 * Keys are compared byte for byte and are copied into the map. The empty
 * string is a key like any other.
 */
#ifndef STOW_MAP_H
#define STOW_MAP_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"

/** The length of the longest key, without its terminator. */
#define STOW_KEY_MAX 63

typedef struct stow_map stow_map;

/**
 * @brief Create an empty map.
 * @return The map, to be released with stow_map_destroy(), or NULL if out of memory.
 */
stow_map *stow_map_create(void);

/**
 * @brief Create an independent map with the same entries.
 * @param map The map to copy.
 * @return The copy, to be released with stow_map_destroy(), or NULL if out of memory.
 */
stow_map *stow_map_clone(const stow_map *map);

/**
 * @brief Release a map and its keys.
 * @param map The map, or NULL to do nothing.
 */
void stow_map_destroy(stow_map *map);

/**
 * @param map The map.
 * @return The number of keys.
 */
size_t stow_map_size(const stow_map *map);

/**
 * @brief Store a value, replacing any that the key had.
 * @param map The map.
 * @param key The key.
 * @param value The value.
 * @retval STOW_OK Success.
 * @retval STOW_ERR_RANGE @p key is longer than ::STOW_KEY_MAX.
 * @retval STOW_ERR_NOMEM Out of memory.
 */
stow_status stow_map_put(stow_map *map, const char *key, int64_t value);

/**
 * @brief Add to the value of a key. A missing key is created and starts from 0.
 * @note The result saturates at INT64_MIN and INT64_MAX; that is not an error.
 * @param map The map.
 * @param key The key.
 * @param delta The amount to add.
 * @retval STOW_OK Success.
 * @retval STOW_ERR_RANGE @p key is longer than ::STOW_KEY_MAX.
 * @retval STOW_ERR_NOMEM Out of memory.
 */
stow_status stow_map_add(stow_map *map, const char *key, int64_t delta);

/**
 * @brief Look a key up.
 * @param map The map.
 * @param key The key.
 * @param[out] value Receives its value; may be NULL to test for presence.
 * @retval STOW_OK The key is present.
 * @retval STOW_ERR_NOT_FOUND It is not.
 */
stow_status stow_map_get(const stow_map *map, const char *key, int64_t *value);

/**
 * @brief Remove a key. Other keys are unaffected.
 * @param map The map.
 * @param key The key.
 * @retval STOW_OK The key was removed.
 * @retval STOW_ERR_NOT_FOUND It was not present.
 */
stow_status stow_map_remove(stow_map *map, const char *key);

/**
 * @brief Step through the entries, each once, in no particular order.
 *
 * Two maps with the same entries may yield them in different orders.
 *
 * @pre The map has not been changed since @p cursor was 0.
 * @param map The map.
 * @param[in,out] cursor Set it to 0 to start, then leave it to this function.
 * @param[out] value Receives the entry's value; may be NULL.
 * @return The entry's key, valid until the map is next changed, or NULL after the last.
 */
const char *stow_map_next(const stow_map *map, size_t *cursor, int64_t *value);

#endif
