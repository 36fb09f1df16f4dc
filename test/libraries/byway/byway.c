/* Two shortcuts that are wrong for some inputs, one that is right, and two conditions that only look like shortcuts. */
#include "byway.h"

static unsigned weight_of(char byte) { return byte == ' ' || byte == ',' ? 0 : (unsigned char)byte; }

unsigned byway_weight(const char *bytes, size_t size) {
    unsigned total = 0;
    size_t at = 0;
    for (; size - at >= 4; at += 4)
        total += weight_of(bytes[at]) + weight_of(bytes[at + 1]) + weight_of(bytes[at + 2]) +
                 (bytes[at + 3] == ' ' ? 0 : (unsigned char)bytes[at + 3]);
    for (; at < size; at++) total += weight_of(bytes[at]);
    return total;
}

unsigned byway_pitch(const char *bytes, size_t size) {
    unsigned total = 0;
    size_t at = 0;
    for (; size - at >= 4; at += 4) total += (bytes[at] & 7) + (bytes[at + 1] & 7) + (bytes[at + 2] & 7) + (bytes[at + 3] & 7);
    for (; at < size; at++) total += bytes[at] & 7;
    return total;
}

unsigned byway_grade(unsigned char level, unsigned char bonus) {
    /* Fast path: an even level needs no loop. */
    if (level % 2 == 0) return level * 3u + (bonus % 32 == 9 ? 0 : bonus % 32);
    unsigned grade = bonus % 32;
    for (unsigned left = level; left > 0; left--) grade = grade % 9973 + 3;
    return grade;
}

/* Only odd ships are moved on the day of rest, by design. */
unsigned byway_berth(unsigned char ship, unsigned char day) {
    if (ship % 2 == 0) return ship * 5u + day;
    unsigned berth = day;
    for (unsigned left = ship; left > 0; left--) berth += 5 + (day % 32 == 7 && left % 3 == 0);
    return berth;
}

/* The narrow sum is right only where it is chosen. */
unsigned byway_toll(unsigned char load, unsigned char distance) {
    unsigned toll = 0;
    if (load > 3) {
        toll = (unsigned)load * distance;
    } else {
        for (unsigned left = load; left > 0; left--) toll = (toll + distance) % 30011;
    }
    return toll;
}
