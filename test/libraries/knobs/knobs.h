#include <stdbool.h>
#include <stddef.h>
typedef enum { KNOB_LOW, KNOB_MID, KNOB_HIGH } knob_level;
typedef enum { KNOB_RED = 1, KNOB_GREEN = 2, KNOB_BLUE = 4 } knob_flags;
typedef struct knob knob;
typedef struct { knob_level level; unsigned char tag; } knob_options;
typedef int (*knob_visitor)(int turn, void *context);
knob *knob_new(knob_flags flags);
void knob_free(knob *dial);
int knob_apply(knob *dial, const knob_options *options);
void knob_set(knob *dial, knob_level level, knob_flags flags);
void knob_get(const knob *dial, knob_level *level);
/** Returns the number of turns, which is at least 1. */
size_t knob_turns(const knob *dial);
bool knob_is_high(const knob *dial);
double knob_ratio(const knob *dial);
const unsigned char *knob_label(const knob *dial);
void *knob_data(knob *dial);
int knob_each(const knob *dial, knob_visitor visit, void *context);
int knob_save(const knob *dial, const char *restrict path);
size_t knob_dump(const knob *dial, unsigned char *out, size_t size);
int knob_args(int argc, char **argv);
