/* Streams that work through callbacks, or show one item at a time. No name says what a function does. With -DFAULTY, each has a slip. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Words, which are quoted where they need it. They go to a callback, and are read from one. */
typedef struct { char mark, quote; } oak_style;
oak_style oak_usual(void);
typedef struct oak oak;
oak *oak_new(const oak_style *style, size_t (*sink)(void *user, const char *data, size_t len), void *user);
void oak_free(oak *state);
int oak_one(oak *state, const char *data, size_t len);
int oak_two(oak *state);
size_t oak_total(const oak *state);
typedef struct pine pine;
pine *pine_new(const oak_style *style, size_t (*source)(void *user, char *data, size_t len), void *user);
void pine_free(pine *state);
int pine_one(pine *state);
const char *pine_two(const pine *state, size_t *len);

/* Runs of one byte. It stops at the end of each, which it then shows. */
typedef struct rowan rowan;
enum rowan_status { ROWAN_MORE, ROWAN_RUN };
rowan *rowan_new(void);
void rowan_free(rowan *state);
enum rowan_status rowan_one(rowan *state, const char *data, size_t len, size_t *a);
const char *rowan_two(const rowan *state, size_t *len);

/* Numbers through callbacks. Each call gives false if it fails. */
typedef struct { size_t (*write)(void *user, const void *data, size_t len); } spruce;
typedef struct { size_t (*read)(void *user, void *data, size_t len); } teak;
void spruce_init(spruce *state, size_t (*write)(void *user, const void *data, size_t len));
bool spruce_one(spruce *state, int64_t value);
void teak_init(teak *state, size_t (*read)(void *user, void *data, size_t len));
/* Returns true on success and false on failure. */
bool teak_one(teak *state, int64_t *value);
/* Returns true on success and false on failure. */
bool teak_two(teak *state, int16_t *value);
