/* Each fault here shows only in some builds. With MENDED there is none, and what still differs does so by design. */
#include <stddef.h>

typedef struct span span;
/** Makes a span from 0 to 0. */
span *span_new(void);
/** Frees the span. */
void span_free(span *s);
/** Takes the two ends from the first two characters of text, if it has that many. */
void span_load(span *s, const char *text);
/** Returns where the span starts. */
int span_start(const span *s);
/** Returns where the span ends. */
int span_end(const span *s);

/** Returns 1 if the level can be raised by step, and 0 if that is too much for an int. */
int level_can_rise(int level, int step);
/** Returns the word with its two halves exchanged. */
unsigned word_turn(unsigned word);
/** Returns the fare for so many zones. */
int fare_for(unsigned char zones);
/** Writes a label of four bytes for the code. */
void label_write(unsigned char code, unsigned char label[4]);
/** Returns the name of the gate. */
const char *gate_name(unsigned char gate);
/** Returns how many characters of the text are no spaces. */
int ink_count(const char *text);
/** Returns the length of the text. */
int mark_scan(const char *text);

/** Tells what made this library. */
const char *made_by(int verbosely);
/** Tells whether the library was made for speed. */
int is_hasty(void);
/** Returns one of seven lanes for the kind. */
int lane_of(unsigned char kind);
/** Returns a third of the amount. */
double third_of(double amount);
/** Returns a number that is hard to guess. */
int lucky(unsigned char spread);
