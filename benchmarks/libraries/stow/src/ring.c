#include "stow/ring.h"

#include <stdlib.h>
#include <string.h>

struct stow_ring {
    size_t capacity; /* a power of two */
    size_t head;     /* the position of the oldest byte */
    size_t size;
    uint64_t dropped;
    stow_ring_mode mode;
    uint8_t bytes[];
};

static size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t position(const stow_ring *ring, size_t offset)
{
    return (ring->head + offset) & (ring->capacity - 1);
}

stow_ring *stow_ring_create(size_t capacity, stow_ring_mode mode)
{
    size_t rounded = STOW_RING_MIN;
    stow_ring *ring;

    while (rounded < capacity && rounded < STOW_RING_MAX)
        rounded *= 2;
    ring = calloc(1, sizeof *ring + rounded);
    if (!ring)
        return NULL;
    ring->capacity = rounded;
    ring->mode = mode;
    return ring;
}

void stow_ring_destroy(stow_ring *ring)
{
    free(ring);
}

size_t stow_ring_capacity(const stow_ring *ring)
{
    return ring->capacity;
}

size_t stow_ring_size(const stow_ring *ring)
{
    return ring->size;
}

stow_status stow_ring_write(stow_ring *ring, const void *data, size_t len)
{
    const uint8_t *in = data;
    size_t room = ring->capacity - ring->size;
    size_t tail, first;

    if (len == 0)
        return STOW_OK;
    if (len > room) {
        if (ring->mode != STOW_RING_OVERWRITE)
            return STOW_ERR_FULL;
        ring->dropped += len - room;
        if (len > ring->capacity) {
            in += len - ring->capacity;
            len = ring->capacity;
        }
        stow_ring_read(ring, NULL, len - room);
    }
    tail = position(ring, ring->size);
    first = min_size(len, ring->capacity - tail);
    memcpy(ring->bytes + tail, in, first);
    memcpy(ring->bytes, in + first, len - first);
    ring->size += len;
    return STOW_OK;
}

size_t stow_ring_read(stow_ring *ring, void *out, size_t len)
{
    len = min_size(len, ring->size);
    if (out) {
        size_t first = min_size(len, ring->capacity - ring->head);

        memcpy(out, ring->bytes + ring->head, first);
        memcpy((uint8_t *)out + first, ring->bytes, len - first);
    }
    ring->head = position(ring, len);
    ring->size -= len;
    return len;
}

stow_status stow_ring_find(const stow_ring *ring, uint8_t byte, size_t *offset)
{
    for (size_t i = 0; i < ring->size; i++) {
        if (ring->bytes[position(ring, i)] == byte) {
            *offset = i;
            return STOW_OK;
        }
    }
    return STOW_ERR_NOT_FOUND;
}

uint64_t stow_ring_dropped(const stow_ring *ring)
{
    return ring->dropped;
}

void stow_ring_reset(stow_ring *ring)
{
    ring->head = 0;
    ring->size = 0;
    ring->dropped = 0;
}
