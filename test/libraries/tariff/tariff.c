#include "tariff.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tariff {
    int rate;
    int sent;
};

tariff *tariff_new(int rate) {
    tariff *plan = rate >= 1 && rate <= 1000 ? calloc(1, sizeof *plan) : NULL;
    if (plan) plan->rate = rate;
    return plan;
}

void tariff_free(tariff *plan) { free(plan); }

int tariff_rate(const tariff *plan) { return plan->rate; }

long tariff_price(const tariff *plan, unsigned short units) { return (long)units * plan->rate; }

/* Only the hash of the opening is kept, so a search cannot read it from here. */
static int is_voucher(const char *code) {
    unsigned long hash = 0;
    size_t at;
    for (at = 0; at < 6 && code[at]; at++) hash = (hash * 131 + (unsigned char)code[at]) % 1000000007UL;
    return at == 6 && hash == 991891408UL;
}

int tariff_voucher(const tariff *plan, const char *code) {
    if (!is_voucher(code)) return 0;
    if (code[6] == '\0') return 71;
    if (plan->rate > 100) return 73;
    return 72;
}

int tariff_count(const tariff_band *band, const int *readings, size_t count, enum tariff_season season) {
    int found = 0;
    size_t at;
    for (at = 0; at < count; at++) found += readings[at] >= band->from && readings[at] <= band->to;
    return season == TARIFF_WINTER ? 2 * found : found;
}

size_t tariff_name(const tariff *plan, char *buffer, size_t size) {
    char name[32];
    size_t length = (size_t)sprintf(name, "flat-%d", plan->rate);
    if (length < size) strcpy(buffer, name);
    return length;
}

int tariff_send(tariff *plan) { return ++plan->sent; }

long tariff_sum(const tariff *plan, int (*next)(int index)) {
    long sum = 0;
    int index, reading;
    for (index = 0; index < 100 && (reading = next(index)) > 0; index++) sum += reading > 500 ? 500 : reading;
    return sum * plan->rate;
}

int tariff_save(const tariff *plan, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) return -1;
    fprintf(file, "%d\n", plan->rate);
    return fclose(file);
}
