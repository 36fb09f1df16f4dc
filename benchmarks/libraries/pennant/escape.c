/* Hex and percent escapes. */
#include "sink.h"

static int nibble(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    if (c >= 'a' && c <= 'f')
        return c - 'a' + 10;
    if (c >= 'A' && c <= 'F')
        return c - 'A' + 10;
    return -1;
}

/* The byte that two hex digits stand for, or -1. */
static int read_pair(const char *pair)
{
    int high = nibble(pair[0]);
    int low = nibble(pair[1]);

    if (high < 0 || low < 0)
        return -1;
    return high * 16 + low;
}

static void put_pair(struct sink *out, unsigned char byte, const char *digits)
{
    sink_put(out, digits[byte >> 4]);
    sink_put(out, digits[byte & 15]);
}

long pn_hex_encode(char *dst, size_t cap, const void *src, size_t len)
{
    const unsigned char *in = src;
    struct sink out = {(unsigned char *)dst, cap, 0};

    for (size_t i = 0; i < len; i++)
        put_pair(&out, in[i], "0123456789abcdef");
    return sink_finish(&out);
}

long pn_hex_decode(void *dst, size_t cap, const char *src, size_t len)
{
    struct sink out = {dst, cap, 0};

    if (len % 2 != 0)
        return PN_EINPUT;
    for (size_t i = 0; i < len; i += 2) {
        int byte = read_pair(src + i);

        if (byte < 0)
            return PN_EINPUT;
        sink_put(&out, (unsigned)byte);
    }
    return sink_finish(&out);
}

static int is_unreserved(unsigned char c)
{
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'))
        return 1;
    return c == '-' || c == '.' || c == '_' || c == '~';
}

size_t pn_percent_size(const void *src, size_t len)
{
    const unsigned char *in = src;
    size_t size = 0;

    for (size_t i = 0; i < len; i++)
        size += is_unreserved(in[i]) ? 1 : 3;
    return size;
}

long pn_percent_encode(char *dst, size_t cap, const void *src, size_t len)
{
    const unsigned char *in = src;
    struct sink out = {(unsigned char *)dst, cap, 0};

    for (size_t i = 0; i < len; i++) {
        if (is_unreserved(in[i])) {
            sink_put(&out, in[i]);
        } else {
            sink_put(&out, '%');
            put_pair(&out, in[i], "0123456789ABCDEF");
        }
    }
    return sink_finish(&out);
}

long pn_percent_decode(void *dst, size_t cap, const char *src, size_t len)
{
    struct sink out = {dst, cap, 0};

    for (size_t i = 0; i < len; i++) {
        int c = (unsigned char)src[i];

        if (c == '+') {
            c = ' ';
        } else if (c == '%') {
            if (len - i < 3)
                return PN_EINPUT;
            c = read_pair(src + i + 1);
            if (c < 0)
                return PN_EINPUT;
            i += 2;
        }
        sink_put(&out, (unsigned)c);
    }
    return sink_finish(&out);
}
