#include <stddef.h>

typedef struct {
    int level;
    int _secret;
    int spare; /* private */
} meter;

int steady(int value);
long read_clock(void);
long read_year(void);
int read_pid(void);
unsigned long read_address(void);
int read_fresh_heap(void);
int read_compiler(void);
int next_ticket(void);
const char *fickle_version(void);
const char *last_error(void);
size_t meter_sizeof(void);
meter *meter_new(int level);
void meter_free(meter *gauge);
int greet(unsigned char *out, size_t size);
int fickle_encode(unsigned char *out, size_t size);
int fickle_decode(const unsigned char *in, size_t size);
double third(void);

typedef struct {
    int shown;
    /** PRIVATE **/
    int stage;
    int cursor;
} dial;

typedef struct {
    int x, y;
} pair;

dial dial_at(int shown);
pair pair_add(pair a, pair b);
int conversion_factor(void);
int version_compare(int a, int b);
void set_limit(int limit);
int under_limit(int value);
void each_word(void (*visit)(const char *word, size_t length, int place));
