#include <stdio.h>
#include <stdlib.h>
#include "knobs.h"
struct knob { knob_level level; knob_flags flags; size_t turns; };
knob *knob_new(knob_flags flags) { knob *k = calloc(1, sizeof *k); k->flags = flags; k->turns = 1; if ((flags & 3) == 3) k->level = KNOB_MID; return k; }
void knob_free(knob *dial) { free(dial); }
int knob_apply(knob *dial, const knob_options *options) { if (options->level == KNOB_HIGH) return 1; dial->level = options->level; return options->tag > 7 ? 2 : 0; }
void knob_set(knob *dial, knob_level level, knob_flags flags) { dial->level = level; if ((flags & 6) == 6) dial->turns++; }
void knob_get(const knob *dial, knob_level *level) { *level = dial->level; }
size_t knob_turns(const knob *dial) { return dial->turns; }
bool knob_is_high(const knob *dial) { return dial->level == KNOB_HIGH; }
double knob_ratio(const knob *dial) { return dial->turns / 3.0; }
const unsigned char *knob_label(const knob *dial) { return (const unsigned char *)(dial->level ? "up" : "down"); }
void *knob_data(knob *dial) { return &dial->turns; }
int knob_each(const knob *dial, knob_visitor visit, void *context) { return visit((int)dial->turns, context); }
int knob_save(const knob *dial, const char *restrict path) { FILE *f = fopen(path, "w"); if (!f) return -1; fputc(dial->level, f); return fclose(f); }
size_t knob_dump(const knob *dial, unsigned char *out, size_t size) { if (size < 2) return 0; out[0] = 200; out[1] = dial->level; return 2; }
int knob_args(int argc, char **argv) { return argc > 0 && argv[0][0] == 'h'; }
