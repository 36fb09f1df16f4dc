/* Collections whose names say nothing, with no docs. */
#ifndef HOARD_H
#define HOARD_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct alpha alpha;
alpha *alpha_a(void);
void alpha_b(alpha *a);
bool alpha_c(alpha *a, int32_t x, int32_t y);
bool alpha_d(alpha *a, int32_t *x, int32_t *y);
size_t alpha_e(const alpha *a);
size_t alpha_f(const alpha *a);

typedef struct beta beta;
beta *beta_a(unsigned x);
void beta_b(beta *b);
int beta_c(beta *b, unsigned x);
int beta_d(const beta *b, unsigned x);
void beta_e(beta *b);
unsigned beta_f(const beta *b);
int beta_g(beta *b, unsigned x, unsigned y);

typedef struct delta delta;
delta *delta_a(unsigned x);
void delta_b(delta *d);
void delta_c(delta *d, long x, long y);
bool delta_d(delta *d, long x, long *y);
bool delta_e(delta *d, long x);
unsigned delta_f(const delta *d);

typedef struct omega omega;
omega *omega_a(void);
void omega_b(omega *o);
int omega_c(omega *o, const char *x);
const char *omega_d(const omega *o);
int omega_e(omega *o, size_t x, size_t y);
long omega_f(const omega *o, const char *x);
void omega_g(omega *o);
unsigned omega_h(omega *o, size_t x);

#endif
