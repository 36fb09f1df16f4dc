#include "wayward.h"

#include <stdlib.h>
#include <string.h>

struct kiln { int *zones; int count, heat; };

kiln *kiln_new(void) {
    kiln *k = calloc(1, sizeof *k);
    k->zones = calloc(k->count = 3, sizeof *k->zones);
    return k;
}

void kiln_free(kiln *k) {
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
