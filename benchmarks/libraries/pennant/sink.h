/* Private: an output buffer that keeps counting once it is full. */
#ifndef PENNANT_SINK_H
#define PENNANT_SINK_H

#include "pennant.h"

struct sink {
    unsigned char *dst;
    size_t cap;
    size_t len;
};

static inline void sink_put(struct sink *out, unsigned byte)
{
    if (out->len < out->cap)
        out->dst[out->len] = (unsigned char)byte;
    out->len++;
}

static inline long sink_finish(const struct sink *out)
{
    return out->len > out->cap ? PN_ESPACE : (long)out->len;
}

#endif
