/* Most names here say nothing, so valid use must be learned by experiment. */
#include "riddle.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct pebble { int weight; pebble *next; };
struct box { pebble *top; };

box *alpha(void) { return calloc(1, sizeof(box)); }
void omega(box *b) { while (b->top) psi(spit(b)); free(b); }
pebble *beta(int weight) { pebble *p = calloc(1, sizeof *p); p->weight = weight & 255; return p; }
void psi(pebble *p) { free(p); }
void swallow(pebble *p, box *b) { p->next = b->top; b->top = p; }
pebble *glance(box *b) { return b->top; }
pebble *spit(box *b) { pebble *p = b->top; if (p) b->top = p->next; return p; }
int heft(const box *b) { int sum = 0; for (pebble *p = b->top; p; p = p->next) sum += p->weight; return sum; }
int lenient(const pebble *p) { if (!p) return -1; return p->weight; }
int strict(const pebble *p) { return p->weight; }
unsigned blend(const unsigned char *q, int z) { unsigned sum = 0; for (int at = 0; at < z; at++) sum += q[at]; return sum; }
int pick(int k) { static const int table[] = {3, 1, 4, 1, 5}; return table[k]; }
int consult(const char *q) { FILE *file = fopen(q, "r"); if (!file) return -1; fclose(file); return 0; }
int stamp(const unsigned char *q) { int sum = 0; for (int at = 0; at < 60; at++) sum += q[at]; return sum; }
void squares(int *values, size_t count) { while (count--) values[count] = (int)(count * count); }
size_t copy_items(void *dest, size_t size, size_t count) { memset(dest, 'x', size * count); return count; }
int steer(int w) {
    return w == WAY_UP;
}
lamp *kindle(const mood *m) {
    return m ? NULL : malloc(1);
}
void lamp_close(int *err, lamp *l) {
    *err = 0;
    free(l);
}
int descend(const char *path) {
    return strchr(path, '.') != NULL;
}
int first_byte(FILE *stream) { return fgetc(stream); }

static int step(flow *f, int (*change)(int)) {
    if (!f->avail_in || !f->avail_out) return 1;
    *f->next_out++ = (unsigned char)change(*f->next_in++);
    f->avail_in--, f->avail_out--;
    return 0;
}

int upper_init(flow *f) { f->state = malloc(1); return 0; }
int upper_step(flow *f) { return step(f, toupper); }
void upper_end(flow *f) { free(f->state); }
int lower_init(flow *f) { f->state = malloc(2); return 0; }
int lower_step(flow *f) { return step(f, tolower); }
void lower_end(flow *f) { free(f->state); }

point point_at(int x, float y) { return (point){x, y}; }
float point_sum(point p) { return (float)p.x + p.y; }
size_t joined_length(const char *const *names, int count) { size_t sum = 0; while (count-- > 0) sum += strlen(names[count]); return sum; }
