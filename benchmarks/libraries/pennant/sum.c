#include "pennant.h"

#define ADLER_BASE 65521u

/* The most bytes that can be added before the sums might overflow 32 bits. */
#define ADLER_BLOCK 5552

#define CRC_POLYNOMIAL 0xedb88320u

void pn_adler_init(pn_adler *state)
{
    state->low = 1;
    state->high = 0;
}

void pn_adler_update(pn_adler *state, const void *data, size_t len)
{
    const unsigned char *in = data;
    uint32_t low = state->low, high = state->high;

    while (len > 0) {
        size_t block = len < ADLER_BLOCK ? len : ADLER_BLOCK;

        len -= block;
        while (block-- > 0) {
            low += *in++;
            high += low;
        }
        low %= ADLER_BASE;
        high %= ADLER_BASE;
    }
    state->low = low;
    state->high = high;
}

uint32_t pn_adler_value(const pn_adler *state)
{
    return state->high << 16 | state->low;
}

uint32_t pn_adler32(const void *data, size_t len)
{
    pn_adler state;

    pn_adler_init(&state);
    pn_adler_update(&state, data, len);
    return pn_adler_value(&state);
}

uint32_t pn_adler32_combine(uint32_t first, uint32_t second, uint64_t second_len)
{
    /* What the first piece adds to the low sum at each byte of the second. */
    uint64_t carried = ((first & 0xffff) + ADLER_BASE - 1) % ADLER_BASE;
    uint64_t low = carried + (second & 0xffff);
    uint64_t high = (first >> 16) + (second >> 16);

    high += carried * (second_len % ADLER_BASE);
    high %= ADLER_BASE;
    low %= ADLER_BASE;
    return (uint32_t)(high << 16 | low);
}

uint32_t pn_crc32(uint32_t crc, const void *data, size_t len)
{
    const unsigned char *in = data;

    crc = ~crc;
    for (size_t i = 0; i < len; i++) {
        crc ^= in[i];
        for (int bit = 0; bit < 8; bit++)
            crc = (crc & 1) ? (crc >> 1) ^ CRC_POLYNOMIAL : crc >> 1;
    }
    return ~crc;
}
