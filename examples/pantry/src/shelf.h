#ifndef PANTRY_SHELF_H
#define PANTRY_SHELF_H

#include "pantry.h"

enum { LONGEST_LABEL = 15, MOST_JARS = 16 };

struct pantry_jar {
    char label[LONGEST_LABEL + 1];
    unsigned grams;
    int flags;
};

struct pantry {
    int room;
    int count;
    pantry_jar *jars[MOST_JARS];
};

#endif
