#include "sink.h"

static const char standard[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char url_safe[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

static int digit_value(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    if (c == '+' || c == '-')
        return 62;
    if (c == '/' || c == '_')
        return 63;
    return -1;
}

size_t pn_base64_size(size_t len, unsigned flags)
{
    if (flags & PN_B64_NOPAD)
        return (len * 4 + 2) / 3;
    return (len + 2) / 3 * 4;
}

long pn_base64_encode(char *dst, size_t cap, const void *src, size_t len, unsigned flags)
{
    const char *alphabet = (flags & PN_B64_URL) ? url_safe : standard;
    const unsigned char *in = src;
    struct sink out = {(unsigned char *)dst, cap, 0};

    for (size_t i = 0; i < len; i += 3) {
        size_t take = len - i < 3 ? len - i : 3;
        uint32_t group = 0;

        for (size_t k = 0; k < take; k++)
            group |= (uint32_t)in[i + k] << (16 - 8 * k);
        for (size_t k = 0; k < 4; k++) {
            if (k <= take)
                sink_put(&out, alphabet[(group >> (18 - 6 * k)) & 63]);
            else if (!(flags & PN_B64_NOPAD))
                sink_put(&out, '=');
        }
    }
    return sink_finish(&out);
}

long pn_base64_decode(void *dst, size_t cap, const char *src, size_t len)
{
    struct sink out = {dst, cap, 0};
    size_t digits = 0, pads = 0;
    unsigned pending = 0, bits = 0;

    for (size_t i = 0; i < len; i++) {
        int value;

        if (src[i] == '\r' || src[i] == '\n')
            continue;
        if (src[i] == '=') {
            pads++;
            continue;
        }
        value = digit_value(src[i]);
        if (value < 0 || pads > 0)
            return PN_EINPUT;
        digits++;
        pending = pending << 6 | (unsigned)value;
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            sink_put(&out, pending >> bits);
            pending &= (1u << bits) - 1;
        }
    }
    if (digits % 4 == 1 || pending != 0)
        return PN_EINPUT;
    if (pads > 0 && pads != (4 - digits % 4) % 4)
        return PN_EINPUT;
    return sink_finish(&out);
}
