/*
 * pennant: byte codecs and checksums.
 *
 * Encoders and decoders write at most cap bytes to dst and return the number
 * written, or one of the negative codes below. A buffer of exactly the size
 * of the result is enough. Text is counted, not terminated: no function adds
 * a NUL or stops at one. After a failure the first cap bytes of dst hold
 * nothing useful. Malformed input is reported in preference to a short buffer.
 *
 * Source and destination must not overlap. A buffer may be NULL if its length
 * is 0. No length given to a codec or a size function may exceed PN_MAX_INPUT;
 * the checksums take any length.
 */
#ifndef PENNANT_H
#define PENNANT_H

#include <stddef.h>
#include <stdint.h>

#define PN_ESPACE (-1) /* the result does not fit in dst */
#define PN_EINPUT (-2) /* the input is malformed */

#define PN_MAX_INPUT ((size_t)1 << 24)

/* Base64 (RFC 4648). The flags may be or-ed together; other bits are ignored. */
#define PN_B64_URL 1u   /* use - and _ in place of + and / */
#define PN_B64_NOPAD 2u /* leave out the trailing = signs */

/* The exact number of characters that pn_base64_encode makes of len bytes. */
size_t pn_base64_size(size_t len, unsigned flags);

/* Encodes len bytes as base64, on a single line. */
long pn_base64_encode(char *dst, size_t cap, const void *src, size_t len, unsigned flags);

/*
 * Decodes whatever pn_base64_encode produces, under any flags. Both alphabets
 * are accepted, even mixed, and CR and LF are skipped wherever they occur, so
 * many texts decode to the same bytes. Padding may be absent, but if present
 * it must be complete and come last. The unused bits of the last digit must
 * be zero. The result is never longer than the input.
 */
long pn_base64_decode(void *dst, size_t cap, const char *src, size_t len);

/* Writes two lower-case hex digits for each byte. */
long pn_hex_encode(char *dst, size_t cap, const void *src, size_t len);

/* Reads pairs of hex digits in either case. Anything else, or an odd length, is malformed. */
long pn_hex_decode(void *dst, size_t cap, const char *src, size_t len);

/* The exact number of characters that pn_percent_encode makes of these bytes. */
size_t pn_percent_size(const void *src, size_t len);

/*
 * Copies ASCII letters, digits and the four marks - . _ ~ and writes every
 * other byte as % and two upper-case hex digits.
 */
long pn_percent_encode(char *dst, size_t cap, const void *src, size_t len);

/*
 * Undoes pn_percent_encode. As in HTML forms, a + decodes to a space. Other
 * bytes that should have been escaped are copied as they are. A % that is not
 * followed by two hex digits, of either case, is malformed.
 */
long pn_percent_decode(void *dst, size_t cap, const char *src, size_t len);

/*
 * Run-length coding in the PackBits format. A control byte n below 128 is
 * followed by n + 1 literal bytes; one above 128 by a byte to be repeated
 * 257 - n times. The control byte 128 does nothing and is never written.
 */

/* The most that pn_rle_encode can write for len bytes. It usually writes less. */
size_t pn_rle_bound(size_t len);

/* Compresses len bytes. Data without runs grows by one byte for each 128 or part of 128. */
long pn_rle_encode(void *dst, size_t cap, const void *src, size_t len);

/* Expands PackBits data. Input that ends in the middle of a packet is malformed. */
long pn_rle_decode(void *dst, size_t cap, const void *src, size_t len);

/* Unsigned LEB128: seven bits a byte, lowest first, the top bit set on all but the last. */
#define PN_VARINT_MAX 10

/* The number of bytes that pn_varint_encode writes for value, from 1 to PN_VARINT_MAX. */
size_t pn_varint_size(uint64_t value);

/* Writes value in its shortest form. */
long pn_varint_encode(void *dst, size_t cap, uint64_t value);

/*
 * Reads one varint from the start of src and returns the number of bytes that
 * it took up; any that follow are ignored. Forms longer than necessary are
 * accepted up to PN_VARINT_MAX bytes. A varint that is cut short or does not
 * fit in 64 bits is malformed, and then *value is left alone.
 */
long pn_varint_decode(uint64_t *value, const void *src, size_t len);

/* Maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ..., so that small negative numbers make short varints. */
uint64_t pn_zigzag_encode(int64_t value);

/* The inverse of pn_zigzag_encode, for every value. */
int64_t pn_zigzag_decode(uint64_t value);

/* The state of a running Adler-32. Its fields are private; it may be copied by assignment. */
typedef struct pn_adler {
    uint32_t low, high;
} pn_adler;

/* Starts a checksum, or starts it afresh. This must precede any other use of the state. */
void pn_adler_init(pn_adler *state);

/* Adds bytes. How the data is divided between calls makes no difference. */
void pn_adler_update(pn_adler *state, const void *data, size_t len);

/* The checksum of everything added so far. More may be added afterwards. */
uint32_t pn_adler_value(const pn_adler *state);

/* The Adler-32 of one buffer, as in zlib. That of no data is 1, not 0. */
uint32_t pn_adler32(const void *data, size_t len);

/*
 * Given the Adler-32 of two pieces of data and the length of the second,
 * returns that of the first followed by the second. Both first and second
 * must be real checksums, or the result means nothing.
 */
uint32_t pn_adler32_combine(uint32_t first, uint32_t second, uint64_t second_len);

/*
 * The CRC-32 of zip and PNG. Pass 0 as crc to start, or an earlier result to
 * continue it over more data.
 */
uint32_t pn_crc32(uint32_t crc, const void *data, size_t len);

#endif
