#ifndef TARIFF_H
#define TARIFF_H

#include <stddef.h>

typedef struct tariff tariff;

typedef struct tariff_band {
    int from;
    int to;
} tariff_band;

enum tariff_season { TARIFF_SUMMER, TARIFF_WINTER };

/* Makes a tariff. The rate must be between 1 and 1000. Returns NULL if it is not. */
tariff *tariff_new(int rate);

/* Releases a tariff. */
void tariff_free(tariff *plan);

/* Gives what one unit costs. */
int tariff_rate(const tariff *plan);

/* Works out a bill. The bill is the units multiplied by the rate. A bill for no units is not worked out at all. */
long tariff_price(const tariff *plan, unsigned short units);

/* Tells the discount that a voucher is worth, in percent. */
int tariff_voucher(const tariff *plan, const char *code);

/* Counts the readings that lie within a band. */
int tariff_count(const tariff_band *band, const int *readings, size_t count, enum tariff_season season);

/* Writes the name of the tariff, and gives its length. */
size_t tariff_name(const tariff *plan, char *buffer, size_t size);

/* Adds one to the number of bills sent, and gives that number. */
int tariff_send(tariff *plan);

/* Asks for readings until there is none, and sums them. */
long tariff_sum(const tariff *plan, int (*next)(int index));

/* Saves the rate in a file. */
int tariff_save(const tariff *plan, const char *path);

#endif
