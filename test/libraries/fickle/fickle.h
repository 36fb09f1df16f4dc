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
