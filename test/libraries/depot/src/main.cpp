#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "desk.h"

static int grams_per(const char *unit) {
    if (std::strcmp(unit, "kg") == 0) return 1000;
    if (std::strcmp(unit, "g") == 0) return 1;
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    std::printf("%d\n", depot::Desk().fee(std::atoi(argv[1]) * grams_per(argv[2])));
}
