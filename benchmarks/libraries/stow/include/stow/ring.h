/**
 * @file
 * @brief A first-in, first-out queue of bytes with a fixed capacity.
 */
#ifndef STOW_RING_H
#define STOW_RING_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"

#define STOW_RING_MIN ((size_t)4)       /**< The smallest capacity. */
#define STOW_RING_MAX ((size_t)1 << 20) /**< The largest capacity. */

/** What a write does when the ring has too little room. */
typedef enum stow_ring_mode {
    STOW_RING_REJECT,   /**< Fail and store nothing. */
    STOW_RING_OVERWRITE /**< Drop the oldest bytes. */
} stow_ring_mode;

typedef struct stow_ring stow_ring;

/**
 * @brief Create an empty ring.
 * @param capacity The room wanted, in bytes. It is clamped to between
 *        ::STOW_RING_MIN and ::STOW_RING_MAX, then rounded up to a power of two.
 * @param mode What to do when the ring is full.
 * @return The ring, to be released with stow_ring_destroy(), or NULL if out of memory.
 */
stow_ring *stow_ring_create(size_t capacity, stow_ring_mode mode);

/**
 * @brief Release a ring.
 * @param ring The ring, or NULL to do nothing.
 */
void stow_ring_destroy(stow_ring *ring);

/**
 * @param ring The ring.
 * @return The number of bytes that it can hold.
 */
size_t stow_ring_capacity(const stow_ring *ring);

/**
 * @param ring The ring.
 * @return The number of bytes waiting to be read, at most the capacity.
 */
size_t stow_ring_size(const stow_ring *ring);

/**
 * @brief Append bytes.
 *
 * In ::STOW_RING_OVERWRITE mode this always succeeds, and the ring keeps the
 * newest bytes that fit, even if that drops the start of @p data itself.
 *
 * @param ring The ring.
 * @param data The bytes; may be NULL if @p len is 0.
 * @param len Their number.
 * @retval STOW_OK Success.
 * @retval STOW_ERR_FULL The mode is ::STOW_RING_REJECT and not all of them fit.
 */
stow_status stow_ring_write(stow_ring *ring, const void *data, size_t len);

/**
 * @brief Take the oldest bytes out of the ring.
 * @param ring The ring.
 * @param[out] out Room for @p len bytes, or NULL to discard them.
 * @param len The most to take.
 * @return The number taken: the lesser of @p len and the size.
 */
size_t stow_ring_read(stow_ring *ring, void *out, size_t len);

/**
 * @brief Find the oldest occurrence of a byte.
 * @param ring The ring.
 * @param byte The byte to look for.
 * @param[out] offset Receives the number of waiting bytes that precede it.
 * @retval STOW_OK It was found.
 * @retval STOW_ERR_NOT_FOUND No waiting byte matches.
 */
stow_status stow_ring_find(const stow_ring *ring, uint8_t byte, size_t *offset);

/**
 * @param ring The ring.
 * @return The number of bytes lost to overwriting since it was created or last reset.
 */
uint64_t stow_ring_dropped(const stow_ring *ring);

/**
 * @brief Return a ring to the state it was created in.
 * @param ring The ring.
 */
void stow_ring_reset(stow_ring *ring);

#endif
