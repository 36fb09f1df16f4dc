#ifndef RIDDLE_H
#define RIDDLE_H

#include <stddef.h>
#include <stdio.h>

typedef struct box box;
typedef struct pebble pebble;

box *alpha(void);
void omega(box *b);
pebble *beta(int weight);
void psi(pebble *p);
void swallow(pebble *p, box *b);
pebble *glance(box *b);
pebble *spit(box *b);
int heft(const box *b);
int lenient(const pebble *p);
int strict(const pebble *p);
unsigned blend(const unsigned char *q, int z);
int pick(int k);
int consult(const char *q);
int stamp(const unsigned char *q);
void squares(int *values, size_t count);
size_t copy_items(void *dest, size_t size, size_t count);
int first_byte(FILE *stream);

typedef struct mood mood;
typedef struct lamp lamp;

lamp *kindle(const mood *m);
void lamp_close(int *err, lamp *l);

#define WAY_UP 7
#define WAY_DOWN 8

int steer(int w);
int descend(const char *path);

typedef struct {
    const unsigned char *next_in;
    unsigned avail_in;
    unsigned char *next_out;
    unsigned avail_out;
    void *state;
} flow;

int upper_init(flow *f);
int upper_step(flow *f);
void upper_end(flow *f);
int lower_init(flow *f);
int lower_step(flow *f);
void lower_end(flow *f);

typedef struct {
    int x;
    float y;
} point;

point point_at(int x, float y);
float point_sum(point p);
size_t joined_length(const char *const *names, int count);

#endif
