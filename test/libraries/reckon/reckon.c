#include "reckon.h"

#include <stdlib.h>
#include <string.h>

#ifdef FAULTY
#define FAULT(sound, faulty) (faulty)
#else
#define FAULT(sound, faulty) (sound)
#endif

static int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b < 0); }

static share reduced(int64_t over, int64_t under) {
    if (under == 0) return (share){0, 0};
    int64_t a = llabs(over), b = llabs(under);
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    if (under < 0) a = -a;
    over /= a;
    under /= a;
    return llabs(over) > INT32_MAX || under > INT32_MAX ? (share){0, 0} : (share){(int32_t)over, (int32_t)under};
}

share share_of(int32_t over, int32_t under) { return reduced(over, under); }

share share_add(share a, share b) {
    if (a.under <= 0 || b.under <= 0) return (share){0, 0};
    return reduced((int64_t)a.over * b.under + (int64_t)b.over * a.under, (int64_t)a.under * b.under);
}

share share_mul(share a, share b) { return reduced((int64_t)a.over * b.over, (int64_t)a.under * b.under); }

int32_t share_round(share a, tie_rule rule) {
    if (a.under <= 0) return 0;
    int64_t below = floor_div(a.over, a.under), twice = 2 * (a.over - below * a.under);
    bool is_odd = FAULT(below % 2 != 0, below % 2 == 1);
    return (int32_t)(below + (rule == TO_HALF_EVEN && (twice > a.under || (twice == a.under && is_odd))));
}

int32_t fixed_mul(int32_t a, int32_t b) {
    int64_t product = floor_div((int64_t)a * b, 65536);
    if (product > INT32_MAX) return INT32_MAX;
    return FAULT(product < INT32_MIN, product < -INT64_C(0xffffffff)) ? INT32_MIN : (int32_t)product;
}

uint32_t rough_sqrt(uint32_t n) {
    uint64_t root = 65536;
    for (int round = 0; round < 17 && root > 0; round++) root = (root + n / root) / 2;
    return (uint32_t)root;
}

int ceil_div(int a, int b) { return b > 0 ? (int)(((int64_t)a + b - 1) / b) : 0; }

int parse_seconds(const char *text, uint32_t *seconds) {
    uint64_t count = 0;
    if (*text < '0' || *text > '9') return -1;
    for (; *text >= '0' && *text <= '9'; text++)
        if ((count = 10 * count + (uint64_t)(*text - '0')) > UINT32_MAX) return -1;
    uint64_t unit = *text == 's' ? 1 : *text == 'm' ? 60 : *text == 'h' ? 3600 : 0;
    if (unit == 0 || text[1] != '\0' || count * FAULT(unit, unit > 1 ? 60 : 1) > UINT32_MAX) return -1;
    *seconds = (uint32_t)(count * unit);
    return 0;
}

static int length_of(day d) {
    bool is_leap = d.year % 4 == 0 && FAULT(d.year % 100 != 0 || d.year % 400 == 0, d.year % 100 != 0 || d.year == 2000);
    return d.month == 2 ? 28 + is_leap : 30 + (d.month + d.month / 8) % 2;
}

bool day_add(day from, int days, day *out) {
    if (from.year < 1 || from.year > 9999 || from.month < 1 || from.month > 12) return false;
    if (from.day < 1 || from.day > length_of(from) || days < -5000 || days > 5000) return false;
    for (from.day += days; from.day < 1; from.day += length_of(from))
        if (--from.month < 1) from = (day){from.year - 1, 12, from.day};
    while (from.day > length_of(from)) {
        from.day -= length_of(from);
        if (++from.month > 12) from = (day){from.year + 1, 1, from.day};
    }
    if (from.year < 1 || from.year > 9999) return false;
    *out = from;
    return true;
}

static int digits_at(const char *text, int count) {
    int number = 0;
    for (; count > 0; count--, text++) number = *text >= '0' && *text <= '9' ? 10 * number + *text - '0' : -99999;
    return number;
}

int32_t day_read(const char *text) {
    size_t length = strlen(text);
    if ((length != 8 && (length != 10 || text[7] != '-')) || text[4] != '-') return INT32_MIN;
    int year = digits_at(text, 4), past = year - 1, count = digits_at(text + (length == 8 ? 5 : 8), length == 8 ? 3 : 2);
    int leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0), month = length == 8 ? 1 : digits_at(text + 5, 2);
    const int starts[] = {0, 31, 59 + leap, 90 + leap, 120 + leap, 151 + leap, 181 + leap, 212 + leap, 243 + leap,
                          273 + leap, 304 + leap, 334 + leap, 365 + leap};
    if (year < 1 || month < 1 || month > 12 || count < 1) return INT32_MIN;
    if (count > (length == 8 ? 365 + FAULT(leap, year % 4 == 0) : starts[month] - starts[month - 1])) return INT32_MIN;
    return 365 * past + past / 4 - past / 100 + past / 400 + starts[month - 1] + count - 719163;
}

struct tally { bool has_any; int most; };

tally *tally_new(void) { return calloc(1, sizeof(tally)); }
void tally_free(tally *t) { free(t); }

void tally_note(tally *t, int value) {
    if (value > t->most || FAULT(!t->has_any, false)) t->most = value;
    t->has_any = true;
}

int tally_max(const tally *t) { return t->most; }
