#include "sink.h"

size_t pn_varint_size(uint64_t value)
{
    size_t size = 1;

    for (; value > 0x7f; value >>= 7)
        size++;
    return size;
}

long pn_varint_encode(void *dst, size_t cap, uint64_t value)
{
    struct sink out = {dst, cap, 0};

    while (value >= 0x80) {
        sink_put(&out, (unsigned)(value & 0x7f) | 0x80);
        value >>= 7;
    }
    sink_put(&out, (unsigned)value);
    return sink_finish(&out);
}

long pn_varint_decode(uint64_t *value, const void *src, size_t len)
{
    const unsigned char *in = src;
    uint64_t result = 0;

    for (size_t i = 0; i < len && i < PN_VARINT_MAX; i++) {
        /* The tenth byte has room for bit 63 alone. */
        if (i == PN_VARINT_MAX - 1 && in[i] > 1)
            break;
        result |= (uint64_t)(in[i] & 0x7f) << (7 * i);
        if (!(in[i] & 0x80)) {
            *value = result;
            return (long)i + 1;
        }
    }
    return PN_EINPUT;
}

uint64_t pn_zigzag_encode(int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;

    return value < 0 ? ~doubled : doubled;
}

int64_t pn_zigzag_decode(uint64_t value)
{
    int64_t half = (int64_t)(value >> 1);

    return (value & 1) ? -half - 1 : half;
}
