/* Streams of many shapes, and writers with their readers. No name says what a function does. With -DFAULTY, each has a slip. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Hex digits, in lines, through a struct of pointers and lengths. */
typedef struct { const unsigned char *in; size_t in_len; char *out; size_t out_len; } alder_io;
typedef struct { int width, column, held_count; char held[4]; unsigned long sent; } alder;
enum { ALDER_OK, ALDER_MORE };
void alder_init(alder *state, unsigned char width);
int alder_one(alder *state, alder_io *io);
int alder_two(alder *state, alder_io *io);
void alder_reset(alder *state);
unsigned long alder_total(const alder *state);

/* Their inverse, which tells what it took and what it wrote. */
typedef struct birch birch;
birch *birch_new(void);
void birch_free(birch *state);
birch *birch_clone(const birch *state);
int birch_one(birch *state, const char *in, size_t in_len, size_t *a, unsigned char *out, size_t out_len, size_t *b);
int birch_two(birch *state);

/* Lines, handed to a callback. */
typedef struct cedar cedar;
typedef void (*cedar_fn)(const char *line, size_t len, void *user);
cedar *cedar_new(cedar_fn fn, void *user);
void cedar_free(cedar *state);
void cedar_one(cedar *state, const char *data, size_t len);
void cedar_two(cedar *state);

/* Differences of bytes, which are fed and then fetched. */
typedef struct elm elm;
elm *elm_new(void);
void elm_free(elm *state);
size_t elm_one(elm *state, const void *data, size_t len);
size_t elm_two(elm *state, void *out, size_t out_len);

/* A hash, in one call or in several. */
typedef struct { uint32_t sum; unsigned char block[8]; size_t held; } fir;
void fir_init(fir *state, uint32_t seed);
void fir_one(fir *state, const void *data, size_t len);
void fir_two(fir *state, unsigned char out[4]);
void gorse(const void *data, size_t len, uint32_t seed, unsigned char out[4]);

/* Frames, written whole and read a byte at a time. */
long hazel(const void *data, size_t len, unsigned char *out, size_t out_len);
typedef struct ivy ivy;
ivy *ivy_new(void);
void ivy_free(ivy *state);
int ivy_one(ivy *state, uint8_t byte, unsigned char *out, size_t out_len);

/* Frames that are opened, filled and closed, through the addresses of pointers. */
typedef struct juniper juniper;
juniper *juniper_new(void);
void juniper_free(juniper *state);
int juniper_one(juniper *state);
int juniper_two(juniper *state, const unsigned char **in, size_t *in_left, unsigned char **out, size_t *out_left);
int juniper_three(juniper *state, unsigned char **out, size_t *out_left);

/* Bits and numbers, in the caller's buffer. */
typedef struct { unsigned char *data; size_t size, bits; } larch;
typedef struct { const unsigned char *data; size_t size, bits; } maple;
void larch_init(larch *state, unsigned char *out, size_t out_len);
bool larch_one(larch *state, uint32_t value, unsigned count);
bool larch_two(larch *state, int64_t value);
bool larch_three(larch *state, const void *data, size_t len);
void maple_init(maple *state, const unsigned char *data, size_t len);
bool maple_one(maple *state, int64_t *value);
long maple_two(maple *state, void *out, size_t out_len);
uint32_t maple_three(maple *state, unsigned count);
