/* Small objects of several kinds. With FAULTY defined, each has one slip that only a law across calls shows. */
#ifndef KEEPER_H
#define KEEPER_H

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

#endif
