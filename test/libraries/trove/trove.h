/* Collections with limits that move, ranges, handles, cursors and untyped items. The names say nothing. */
#ifndef TROVE_H
#define TROVE_H
#include <stdbool.h>
#include <stddef.h>

typedef struct gamma gamma_t;
gamma_t *gamma_a(unsigned x);
void gamma_b(gamma_t *g);
bool gamma_c(gamma_t *g, unsigned x);
bool gamma_d(const gamma_t *g, unsigned x);
unsigned gamma_e(const gamma_t *g);
unsigned gamma_f(const gamma_t *g);
bool gamma_g(gamma_t *g, unsigned x);

typedef struct kappa kappa;
kappa *kappa_a(unsigned x, unsigned y);
void kappa_b(kappa *k);
bool kappa_c(kappa *k, int x);
bool kappa_d(kappa *k, int *x);
unsigned kappa_e(const kappa *k);
void kappa_f(kappa *k, int x);

typedef struct sigma sigma;
sigma *sigma_a(void);
void sigma_b(sigma *s);
void sigma_c(sigma *s, unsigned char x, unsigned char y, int z);
int sigma_d(const sigma *s, unsigned char x);
unsigned sigma_e(const sigma *s);

typedef struct tau tau;
tau *tau_a(void);
void tau_b(tau *t);
unsigned tau_c(tau *t, int x);
bool tau_d(tau *t, int *x);
bool tau_e(tau *t, unsigned x);
unsigned tau_f(const tau *t);

typedef struct rho rho;
typedef struct rho_w rho_w;
rho *rho_a(void);
void rho_b(rho *r);
void rho_c(rho *r, unsigned char x);
bool rho_d(const rho *r, unsigned char x);
rho_w *rho_e(const rho *r);
bool rho_f(rho_w *w, int *x);
void rho_w_free(rho_w *w);

typedef struct eta eta;
eta *eta_a(size_t x);
void eta_b(eta *e);
bool eta_c(eta *e, const void *x);
bool eta_d(const eta *e, size_t x, void *out);
bool eta_e(eta *e, size_t x);
size_t eta_f(const eta *e);

#endif
