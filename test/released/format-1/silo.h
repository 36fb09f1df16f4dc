#ifndef SILO_H
#define SILO_H

typedef struct silo silo;

/** Makes an empty silo for that many sacks. Returns NULL if room is less than 1. */
silo *silo_new(int room);
void silo_free(silo *store);

/** Adds sacks, if they fit. Returns 0 on success and -1 on error. */
int silo_load(silo *store, int sacks);
int silo_sacks(const silo *store);

/** Returns how full it is in tenths, from 0 to 10. */
int silo_tenths(const silo *store);

/** Returns the grade of that moisture, from 1 to 3. */
int silo_grade(int moisture);

/** Returns the bay for that weight, from 1 to 4. */
int silo_bay(int weight);

/** Returns the fee for that many days, from 0 to 50. */
int silo_fee(int days);

/** Returns the letter after the slash of a label such as "rye/a", or 0. Any text may be given. */
int silo_batch(const char *label);

#endif
