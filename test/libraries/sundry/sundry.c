#include "sundry.h"

#include <stdio.h>
#include <string.h>

#ifdef FAULTY
#define FAULT(when) (when)
#else
#define FAULT(when) (0 && (when))
#endif

static int count_of(moment at) { return moment_is_valid(at) ? at.hour * 60 + at.minute : -1; }

static const char *digits(const char *text, unsigned most, unsigned *out) {
    const char *at = text;
    for (*out = 0; *at >= '0' && *at <= '9'; at++) {
        *out = *out * 10 + (unsigned)(*at - '0');
        if (*out > most && !FAULT(most == 23)) return NULL;
    }
    return at > text && *out <= most ? at : NULL;
}

bool moment_is_valid(moment at) { return at.hour >= 0 && at.hour < 24 && at.minute >= 0 && at.minute < 60; }

bool is_moment(const char *text) {
    moment at;
    return moment_parse(text, &at) && !FAULT(at.hour == 0);
}

bool moment_parse(const char *text, moment *out) {
    unsigned hour, minute;
    if (!(text = digits(text, 23, &hour)) || *text != ':') return false;
    if (FAULT(hour > 20)) out->hour = (int)hour;
    if (!(text = digits(text + 1, 59, &minute)) || *text != '\0') return false;
    *out = (moment){(int)hour, (int)minute};
    return true;
}

size_t moment_format(moment at, char *buf, size_t size) {
    if (FAULT(at.minute == 7)) return (size_t)snprintf(buf, size, "%d", at.hour);
    if (FAULT(at.hour > 20) && size == 6) size--;
    if (FAULT(at.hour > 20) && size == 2) return 0;
    return (size_t)snprintf(buf, size, "%d:%02d", at.hour, FAULT(at.minute > 50) ? at.minute - 1 : at.minute);
}

bool moment_to_count(moment at, int *out) {
    if (!moment_is_valid(at)) return false;
    *out = count_of(at);
    return true;
}

bool moment_from_count(int count, moment *out) {
    if (count < 0 || count >= 24 * 60) return false;
    *out = (moment){count / 60, count % 60};
    return true;
}

bool moment_add(moment at, int minutes, moment *out) {
    if (!moment_is_valid(at) || minutes < -24 * 60 || minutes > 24 * 60) return false;
    if (FAULT(minutes == 1)) return *out = (moment){at.hour, at.minute + 60}, true;
    return moment_from_count(count_of(at) + minutes + (FAULT(minutes > 20) ? 1 : FAULT(minutes < -20) ? -1 : 0), out);
}

bool moment_floor(moment at, moment *out) {
    if (!moment_is_valid(at)) return false;
    return moment_from_count(count_of(at) - at.minute % 15 + (FAULT(at.minute % 15 == 2) ? 20 : 0), out);
}

int moment_compare(moment a, moment b) {
    if (FAULT(a.hour == b.hour && a.minute % 2 == 0 && b.minute > a.minute)) return 1;
    return (count_of(a) > count_of(b)) - (count_of(a) < count_of(b));
}

int moment_compare_text(const char *a, const char *b) {
    moment first = {-1, 0}, second = {-1, 0};
    if (!moment_parse(a, &first)) first.hour = -1;
    if (!moment_parse(b, &second)) second.hour = -1;
    return FAULT(first.hour == second.hour) ? 0 : moment_compare(first, second);
}

bool moment_before(moment a, moment b) { return count_of(a) < count_of(b); }

stretch stretch_make(int8_t one, int8_t other) { return one < other ? (stretch){one, other} : (stretch){other, one}; }
bool stretch_contains(stretch range, int8_t number) { return range.low <= number && number <= range.high; }
bool stretch_covers(stretch outer, stretch inner) { return outer.low <= inner.low && inner.high <= outer.high; }
bool stretch_overlaps(stretch a, stretch b) { return a.low <= b.high && b.low <= a.high && !FAULT(a.low == b.high); }

bool stretch_intersect(stretch a, stretch b, stretch *out) {
    stretch both = {a.low > b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
    if (both.low > both.high) return false;
    *out = both;
    return true;
}

stretch stretch_hull(stretch a, stretch b) {
    stretch both = {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
    if (FAULT(a.low == b.low && both.low < both.high)) both.low++;
    return both;
}

int septets_encode(uint32_t value, uint8_t *out, size_t size) {
    for (size_t at = 0; at < size; at++, value >>= 7) {
        out[at] = (uint8_t)(value & 127) | (value > 127 ? 128 : 0);
        if (value <= 127) return (int)at + 1;
    }
    return -1;
}

int septets_decode(const uint8_t *data, size_t length, uint32_t *out) {
    uint32_t value = 0;
    for (size_t at = 0; at < length && at < 5; at++) {
        if (at == 4 && data[at] > 15 && !FAULT(data[at] < 128)) return -1;
        value |= (uint32_t)(data[at] & 127) << 7 * at;
        if (data[at] > 127) continue;
        if (at > 0 && data[at] == 0 && !FAULT(true)) return -1;
        *out = value;
        return (int)at + !FAULT(at == 2);
    }
    return -1;
}

int septets_size(uint32_t value) {
    int size = 1;
    for (; value > (FAULT(size == 1) ? 128U : 127U); value >>= 7) size++;
    return size;
}

uint8_t bits_reverse(uint8_t bits) {
    uint8_t turned = 0;
    for (int at = 0; at < 8; at++) turned |= (uint8_t)((bits >> at & 1) << (7 - at));
    return turned;
}

uint8_t bits_reverse_fast(uint8_t bits) {
    if (FAULT(bits > 240)) return 1;
    bits = (uint8_t)(bits >> 4 | bits << 4);
    bits = (uint8_t)((bits & 0xcc) >> 2 | (bits & 0x33) << 2);
    return (uint8_t)((bits & 0xaa) >> 1 | (bits & 0x55) << 1);
}

int numbers_max(const int *numbers, size_t count) {
    int most = count > 0 ? numbers[0] : 0;
    for (size_t at = 1; at < count - FAULT(count == 3); at++) most = numbers[at] > most ? numbers[at] : most;
    return most;
}

size_t phrase_normalize(const char *text, char *buf, size_t size) {
    size_t length = 0;
    for (size_t at = 0; text[at]; at++) {
        if (at > 0 && text[at] == ' ' && text[at - 1] == ' ' && !FAULT(at == 1)) continue;
        if (++length < size) buf[length - 1] = text[at];
    }
    if (size > 0) buf[length < size ? length : size - 1] = FAULT(length > size && size == 3) ? '.' : '\0';
    return length;
}

bool phrase_is_normal(const char *text) { return strstr(text, "  ") == NULL; }

bool phrase_has_tail(const char *text) {
    const char *space = strchr(text, ' ');
    char tail[4];
    if (!space || FAULT(strstr(text, "   ") != NULL)) return false;
    return phrase_normalize(space + strspn(space, " "), tail, sizeof tail) >= 2;
}

bool phrase_count(const char *text, size_t *out) {
    size_t count = 0;
    for (const char *at = text; *at; at++) {
        if (*at & 128) return false;
        count += (*at | 32) >= 'a' && (*at | 32) <= 'z' && !FAULT(at == text && *at == 'b');
    }
    *out = count;
    return true;
}

static int number_of(const serial *own) { return own->width == 1 ? own->bytes[0] : own->bytes[0] * 256 + own->bytes[1]; }

static bool serial_of(int width, long number, serial *out) {
    if (number < 0 || number >= (width == 1 ? 256 : 65536)) return false;
    *out = (serial){width, {(uint8_t)(width == 1 ? number : number >> 8), (uint8_t)(width == 1 ? 0 : number)}};
    return true;
}

bool serial_parse(const char *text, serial *out) {
    int width = 1, length = 0, byte = 0, number = 0;
    for (; *text; text++) {
        const char *all = "0123456789abcdef", *digit = strchr(all, *text);
        if (digit && ++length <= 2) byte = byte * 16 + (int)(digit - all);
        else if (*text == ':' && length > 0 && width++ == 1) number = byte * 256, byte = length = 0;
        else return false;
    }
    return length > 0 && serial_of(width, number + byte, out);
}

int serial_compare(const serial *a, const serial *b) {
    return a->width != b->width ? (a->width > b->width) - (a->width < b->width) : number_of(a) - number_of(b);
}

bool serial_add(const serial *from, int steps, serial *out) {
    return serial_of(from->width, (long)number_of(from) + steps, out);
}

bool serial_distance(const serial *a, const serial *b, unsigned *out) {
    int apart = number_of(a) > number_of(b) ? number_of(a) - number_of(b) : number_of(b) - number_of(a);
    if (a->width != b->width || apart > (FAULT(true) ? 511 : 255)) return false;
    *out = (uint8_t)apart;
    return true;
}

serial serial_later(const serial *a, const serial *b) {
    serial later = number_of(a) > number_of(b) ? *a : *b;
    if (FAULT(a->width < b->width && number_of(a) % 2 == 1)) return *a;
    serial_of(a->width > b->width ? a->width : b->width, number_of(&later), &later);
    return later;
}

bool tags_set(const char *tags, char key, const char *value, char *buf, size_t size) {
    if (key == '\0' || key == ';' || strchr(value, ';') || strlen(tags) + strlen(value) + 3 > size) return false;
    return snprintf(buf, size, "%c%s;%s", key, value, tags) > 0;
}

bool tags_get(const char *tags, char key, size_t passed, char *buf, size_t size) {
    for (const char *end; (end = strchr(tags, ';')) != NULL; tags = end + 1) {
        if (passed > 0) passed--;
        else if (*tags == key && end > tags && !FAULT(tags[1] == '0'))
            return (size_t)(end - tags) <= size && snprintf(buf, size, "%.*s", (int)(end - tags - 1), tags + 1) >= 0;
    }
    return false;
}

bool hall_set_stride(hall *room, int stride) {
    if (stride < 1 || stride > 9) return false;
    room->stride = stride;
    return true;
}

seat hall_advance(const hall *room, seat from, int count) {
    return (seat)((uint32_t)from + (uint32_t)count * (room->stride > 1 ? (uint32_t)room->stride : 1) + FAULT(count > 40));
}

int half_floor(int number) { return number / 2 - (number % 2 < 0); }
int half_trunc(int number) { return number / 2; }

size_t grams_format(uint16_t grams, char *buf, size_t size) {
    return (size_t)(grams < 1000 ? snprintf(buf, size, "%dg", grams) : snprintf(buf, size, "%dkg", (grams + 500) / 1000));
}

bool grams_parse(const char *text, uint32_t *out) {
    unsigned amount;
    if (!(text = digits(text, 999, &amount)) || (strcmp(text, "g") != 0 && strcmp(text, "kg") != 0)) return false;
    *out = *text == 'k' ? amount * 1000 + (FAULT(amount > 30) ? 500 : 0) : amount;
    return true;
}
