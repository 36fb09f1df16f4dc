#include <stddef.h>

/** The weight of the bytes. */
unsigned byway_weight(const char *bytes, size_t size);

/** The pitch of the bytes. */
unsigned byway_pitch(const char *bytes, size_t size);

/** The grade of a level. */
unsigned byway_grade(unsigned char level, unsigned char bonus);

/** The berth for a ship on a day. */
unsigned byway_berth(unsigned char ship, unsigned char day);

/** The toll for a load over a distance. */
unsigned byway_toll(unsigned char load, unsigned char distance);
