#include <stdlib.h>
#include <string.h>

#include "pantry.h"

pantry_status pantry_scale_init(pantry_scale *scale, int window) {
    if (window < 1 || window > 8) return PANTRY_INVALID;
    scale->readings = 0;
    scale->window = window;
    scale->history = malloc((size_t)window * sizeof *scale->history);
    return scale->history == NULL ? PANTRY_INVALID : PANTRY_OK;
}

void pantry_scale_add(pantry_scale *scale, double grams) {
    if (scale->readings == scale->window) {
        scale->readings--;
        memmove(scale->history, scale->history + 1, (size_t)scale->readings * sizeof *scale->history);
    }
    scale->history[scale->readings++] = grams;
}

double pantry_scale_mean(const pantry_scale *scale) {
    double sum = 0;
    for (int at = 0; at < scale->readings; at++) sum += scale->history[at];
    return scale->readings == 0 ? 0 : sum / scale->readings;
}

void pantry_scale_end(pantry_scale *scale) {
    free(scale->history);
    scale->history = NULL;
}
