/* Small objects of several kinds. With FAULTY defined, each has one slip that only a law across calls shows. */
#ifndef KEEPER_H
#define KEEPER_H

#include <stdbool.h>

/* A row of up to 32 weights. */
typedef struct scale scale;
scale *scale_new(void);
void scale_free(scale *s);
/* Puts a weight on. Returns 0, or -1 if there is no room. */
int scale_put(scale *s, unsigned char weight);
/* Halves every weight. */
void scale_wear(scale *s);
/* Makes every weight 1. */
void scale_level(scale *s);
/* The sum of the weights. */
int scale_heft(scale *s);

/* Text of up to 63 letters, in sections that nest. */
typedef struct draft draft;
draft *draft_new(void);
void draft_free(draft *d);
/* Adds one letter, chosen by the number. Returns 0, or -1 if there is no room. */
int draft_add(draft *d, unsigned letter);
/* Opens a section. Returns 0, or -1 if there is no room. */
int draft_begin(draft *d);
/* Abandons the innermost section. Returns 0, or -1 if none is open. */
int draft_cancel(draft *d);
/* The text so far. It belongs to the draft. */
const char *draft_text(const draft *d);

/* A wheel of 1000 teeth. */
typedef struct wheel wheel;
wheel *wheel_new(void);
void wheel_free(wheel *w);
/* Turns it on by some teeth. */
void wheel_turn(wheel *w, unsigned teeth);
/* The tooth that is on top. */
unsigned wheel_tooth(const wheel *w);
/* How often it was turned. */
unsigned wheel_nudges(const wheel *w);

/* A tray that holds no more than its limit. */
typedef struct tray tray;
tray *tray_new(unsigned char limit);
void tray_free(tray *t);
/* Pours in as much as fits. */
void tray_pour(tray *t, unsigned char amount);
/* What is in it. */
unsigned tray_level(const tray *t);

/* A rope with up to 8 knots, which move along as it is lengthened. */
typedef struct rope rope;
rope *rope_new(void);
void rope_free(rope *r);
/* Makes an independent copy. */
rope *rope_clone(const rope *r);
/* Lengthens it by one at a position. The knots past it move, and so do the loose ones at it. */
void rope_insert(rope *r, unsigned char pos);
/* Ties a knot, and stores its id. Returns 0, or -1 if there is no room. */
int rope_tie(rope *r, unsigned char pos, bool loose, int *id);
/* Takes a knot out. Returns 0, or -1 if there is no such knot. */
int rope_cut(rope *r, int id);
/* Where a knot is, or -1 if there is no such knot. */
int rope_knot(const rope *r, int id);

/* A set of small numbers, each of which can be held any number of times. */
typedef struct rack rack;
typedef struct rack_iter {
    /* Private. */
    const rack *of;
    int at;
} rack_iter;
rack *rack_new(void);
void rack_free(rack *r);
/* Adds a key. Returns 0, or -1 if it is there. */
int rack_add(rack *r, unsigned char key);
/* Holds a key once more. Returns 0, or -1 if it is not there. */
int rack_hold(rack *r, unsigned char key);
/* Removes a key, held or not. Returns 0, or -1 if it is not there. */
int rack_remove(rack *r, unsigned char key);
/* The number of keys. */
int rack_size(const rack *r);
/* How many of the keys are held. */
int rack_held(const rack *r);
/* Starts a walk over the keys. */
void rack_iter_init(rack_iter *iter, const rack *r);
/* Stores the next key. Returns false if there is none. */
bool rack_iter_next(rack_iter *iter, int *key);

#endif
