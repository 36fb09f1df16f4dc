#include "sink.h"

#define MAX_PACKET 128

/* A shorter run would not pay for the control byte of the literal that follows it. */
#define MIN_RUN 3

static size_t run_length(const unsigned char *in, size_t len)
{
    size_t run = 1;

    while (run < len && run < MAX_PACKET && in[run] == in[0])
        run++;
    return run;
}

size_t pn_rle_bound(size_t len)
{
    return len + (len + MAX_PACKET - 1) / MAX_PACKET;
}

long pn_rle_encode(void *dst, size_t cap, const void *src, size_t len)
{
    const unsigned char *in = src;
    struct sink out = {dst, cap, 0};

    while (len > 0) {
        size_t n = run_length(in, len);

        if (n >= MIN_RUN) {
            sink_put(&out, (unsigned)(257 - n));
            sink_put(&out, in[0]);
        } else {
            n = 1;
            while (n < len && n < MAX_PACKET && run_length(in + n, len - n) < MIN_RUN)
                n++;
            sink_put(&out, (unsigned)(n - 1));
            for (size_t k = 0; k < n; k++)
                sink_put(&out, in[k]);
        }
        in += n;
        len -= n;
    }
    return sink_finish(&out);
}

long pn_rle_decode(void *dst, size_t cap, const void *src, size_t len)
{
    const unsigned char *in = src;
    struct sink out = {dst, cap, 0};
    size_t i = 0;

    while (i < len) {
        unsigned control = in[i++];

        if (control < 128) {
            if (len - i <= control)
                return PN_EINPUT;
            for (unsigned k = 0; k <= control; k++)
                sink_put(&out, in[i++]);
        } else if (control > 128) {
            if (i == len)
                return PN_EINPUT;
            for (unsigned k = 0; k < 257 - control; k++)
                sink_put(&out, in[i]);
            i++;
        }
    }
    return sink_finish(&out);
}
