/* Values that vary, or that a maintainer is free to change. */
#include "fickle.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int steady(int value) { return value > 3 ? 41 : 42; }
long read_clock(void) { return (long)time(NULL); }
long read_year(void) { return (long)time(NULL) / 31557600; }
int read_pid(void) { return getpid(); }
unsigned long read_address(void) { return (unsigned long)&steady; }
int read_fresh_heap(void) { volatile unsigned char *block = malloc(64); int byte = block[40]; free((void *)block); return byte; }
#ifdef __clang__
int read_compiler(void) { return 1; }
#else
int read_compiler(void) { return 2; }
#endif
int next_ticket(void) { static int last; return ++last; }
const char *fickle_version(void) { return "9.8.7"; }
const char *last_error(void) { return "wording that may change"; }
size_t meter_sizeof(void) { return sizeof(meter); }
meter *meter_new(int level) { meter *gauge = malloc(sizeof *gauge); *gauge = (meter){level, 1234, 5678}; return gauge; }
void meter_free(meter *gauge) { free(gauge); }
int greet(unsigned char *out, size_t size) { if (size < 8) return -1; memcpy(out, "hi!", 3); return 3; }
int fickle_encode(unsigned char *out, size_t size) { if (size < 4) return -1; memcpy(out, "\201\202\203", 3); return 0; }
int fickle_decode(const unsigned char *in, size_t size) { return size > 0 && in[0] == 0201; }
double third(void) { return 1.0 / 3; }
dial dial_at(int shown) { return (dial){shown, 1, 2}; }
pair pair_add(pair a, pair b) { return (pair){a.x % 100 + b.x % 100, a.y % 100 + b.y % 100}; }
int conversion_factor(void) { return 254; }
int version_compare(int a, int b) { return a < b; }
static int limit = 5;
void set_limit(int value) { limit = value; }
int under_limit(int value) { return value < limit; }
void each_word(void (*visit)(const char *, size_t, int)) { visit("one two", 3, 1), visit("two", 3, 2); }
