#include "wayward.h"

#include <stdlib.h>
#include <string.h>

struct kiln { int *zones; int count, heat; pot *weighed; };

kiln *kiln_new(void) {
    kiln *k = calloc(1, sizeof *k);
    k->zones = calloc(k->count = 3, sizeof *k->zones);
    return k;
}

void kiln_free(kiln *k) {
    free(k->weighed);
    free(k->zones);
    free(k);
}

int cone_heat(int cone) {
    static const int heats[11] = {600, 650, 700, 750, 800, 850, 900, 950, 1000, 1050, 1100};
    return cone < 0 ? -1 : heats[cone];
}

int soak_minutes(int glaze) {
    static const int minutes[23] = {5, 10, 15};
    return minutes[glaze];
}

int kiln_last_zone(const kiln *k) { return k->zones[k->count]; }

void kiln_cool(kiln *k) {
    for (volatile int heat = k->heat; heat >= 0;) heat /= 2;
}

void kiln_vent(kiln *k) { kiln_free(k); }
int kiln_heat(const kiln *k) { return k->heat; }

int kiln_raise(kiln *k, int degrees) {
    if (degrees < 0 || degrees > 1000) return kiln_free(k), -1;
    k->heat = degrees;
    return 0;
}

struct pot { int holders; };

pot *pot_new(void) { return calloc(1, sizeof(pot)); }
void pot_free(pot *p) { if (p->holders-- == 0) free(p); }
void kiln_weigh(kiln *k, pot *p) { if (!k->weighed) k->weighed = p; }
char *pot_name(const pot *p) { return p ? strcpy(malloc(4), "jug") : NULL; }
void pot_ref(pot *p) { p->holders++; }
void pot_glaze(pot *p) { p->holders++; }
int zq(pot *p, int how) { return pot_free(p), how; }

struct shard { int size; };

shard *shard_new(int size) { return memcpy(malloc(sizeof size), &size, sizeof size); }
int shard_size(const shard *s) { return s->size; }

struct mixer { size_t colours; int is_finished; const int *gear; };
static const int GEAR = 3;

mixer *mixer_new(unsigned char colours) { return colours ? memcpy(malloc(sizeof(mixer)), &(mixer){colours, 0, &GEAR}, sizeof(mixer)) : NULL; }
void mixer_free(mixer *m) { free(m); }
void mixer_finish(mixer *m) { m->is_finished = 1; }
void mixer_rinse(mixer *m) { m->is_finished = 0, m->gear = &GEAR; }

long mixer_pour(mixer *m, const short *drops, size_t rounds) {
    long sum = 0;
    if (m->is_finished) abort();
    for (size_t at = 0; at < rounds * m->colours; at++) sum += drops[at];
    return sum;
}

int mixer_stir(mixer *m, int speed) {
    volatile int gear = *m->gear;
    if (speed % 2 != 0) m->gear = NULL;
    return m->gear ? gear : -1;
}

void spell_bytes(char *out, const unsigned char *data, size_t size) {
    for (size_t at = 0; at < size; at++) *out++ = (char)('a' + data[at] / 16), *out++ = (char)('a' + data[at] % 16);
    *out = '\0';
}

void spell_twice(char *out, const char *text) { strcat(strcpy(out, text), text); }
void lay_tiles(float *floor, unsigned char across, unsigned char down) { memset(floor, 0, sizeof *floor * across * down); }
void fill_label(char *label, size_t label_size) { memset(label, ' ', label_size + 1); }

recipe recipe_usual(void) { return (recipe){"bisque", 2, 900, 10, 60}; }
int recipe_initial(const recipe *r) { return r->name[0]; }

void draw_row(char *row, unsigned char n) {
    memset(row, '*', n + 2);
    row[0] = row[n + 1] = '|';
    row[n + 2] = '\0';
}

int note_initial(const char *note, int is_long) {
    if (is_long) return note[0];
    return note == NULL ? 0 : note[0];
}

struct stand { void (*free_tag)(void *); void *tags[4]; int count; };

stand *stand_new(void (*free_tag)(void *)) { return memcpy(malloc(sizeof(stand)), &(stand){free_tag, {0}, 0}, sizeof(stand)); }
int stand_hang(stand *s, void *tag) { return s->count < 4 ? s->tags[s->count] = tag, s->count++ : -1; }

void stand_free(stand *s) {
    while (s->free_tag && s->count > 0) s->free_tag(s->tags[--s->count]);
    free(s);
}

struct crate { void *ware; };

crate *crate_new(void) { return calloc(1, sizeof(crate)); }
void crate_free(crate *c) { free(c->ware), free(c); }
void crate_pack(crate *c, void *ware) { free(c->ware), c->ware = ware; }
