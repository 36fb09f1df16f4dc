/*
 * Small functions on values. One that returns bool and has an output leaves that unchanged when it fails.
 */
#ifndef SUNDRY_H
#define SUNDRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct { int hour, minute; } moment;
typedef struct { int low, high; } stretch;

/* Whether the hour is 0 to 23 and the minute 0 to 59. */
bool moment_is_valid(moment at);
/* Whether moment_parse would accept the text. */
bool is_moment(const char *text);
/* Reads a time of day such as "7:05" or "23:59". Returns false if it is malformed or a number is too large. */
bool moment_parse(const char *text, moment *out);
/* Writes a time of day. Returns the whole length, as snprintf does. */
size_t moment_format(moment at, char *buf, size_t size);
/* Gives the minutes since midnight. Returns false for an invalid time. */
bool moment_to_count(moment at, int *out);
/* Makes the time so many minutes after midnight. Returns false if there is none. */
bool moment_from_count(int count, moment *out);
/* Gives the time so many minutes later. Returns false if that is on another day. */
bool moment_add(moment at, int minutes, moment *out);
/* Gives the start of the quarter of an hour. Returns false for an invalid time. */
bool moment_floor(moment at, moment *out);
/* Negative, zero or positive, as the first is before, at or after the second. */
int moment_compare(moment a, moment b);
/* Negative, zero or positive, as for the times that the texts stand for. */
int moment_compare_text(const char *a, const char *b);
/* Whether the first is earlier than the second. */
bool moment_before(moment a, moment b);

/* The numbers from one end to the other, both included, given in either order. */
stretch stretch_make(int8_t one, int8_t other);
/* Whether the number is one of them. */
bool stretch_contains(stretch range, int8_t number);
/* Whether every number of the second is in the first. */
bool stretch_covers(stretch outer, stretch inner);
/* Whether the two share a number. */
bool stretch_overlaps(stretch a, stretch b);
/* Gives the numbers that are in both. Returns false if there are none. */
bool stretch_intersect(stretch a, stretch b, stretch *out);
/* The smallest stretch that covers both. */
stretch stretch_hull(stretch a, stretch b);

/* Writes seven bits to a byte. Returns the number of bytes, or -1 if they do not fit. */
int septets_encode(uint32_t value, uint8_t *out, size_t size);
/* Reads one number. Returns the number of bytes read, or -1 if it is cut short or overlong. */
int septets_decode(const uint8_t *data, size_t length, uint32_t *out);
/* The exact number of bytes that a number is written in. For example, septets_size(127) is 1, septets_size(128) is 2,
 * septets_size(300) is 2 and septets_size(2097152) is 4. */
int septets_size(uint32_t value);

/* Turns the bits end to end. */
uint8_t bits_reverse(uint8_t bits);
/* Turns the bits end to end, by exchanging halves. */
uint8_t bits_reverse_fast(uint8_t bits);
/* The largest of the numbers. */
int numbers_max(const int *numbers, size_t count);

/* Makes each run of spaces one space. Returns the whole length, as snprintf does. */
size_t phrase_normalize(const char *text, char *buf, size_t size);
/* Whether the text has no two spaces in a row. */
bool phrase_is_normal(const char *text);
/* Whether what phrase_normalize makes of the text has two or more bytes after its first space. */
bool phrase_has_tail(const char *text);
/* Gives the number of letters. Returns false if a byte is not ASCII. */
bool phrase_count(const char *text, size_t *out);

/* A serial number has one or two bytes. Only the functions below may fill one. */
typedef struct { int width; uint8_t bytes[2]; } serial;

/* Reads the bytes in hexadecimal, as in 7f or 1:e0. Returns false for any other text. */
bool serial_parse(const char *text, serial *out);
/* Negative, zero or positive, as the first is less than, equal to or greater than the second. */
int serial_compare(const serial *a, const serial *b);
/* Counts on, or back. Returns false if the result does not fit. */
bool serial_add(const serial *from, int steps, serial *out);
/* Gives how far apart the two are. Returns false if their widths differ, or that is above 255. */
bool serial_distance(const serial *a, const serial *b, unsigned *out);
/* Gives the one with the greater number, at the larger of the two widths. */
serial serial_later(const serial *a, const serial *b);

/* Puts a one-letter key and its value before the other tags. Returns false if a text has a semicolon or is too long. */
bool tags_set(const char *tags, char key, const char *value, char *buf, size_t size);
/* Gives the value of the key, after passing over so many tags. Returns false if it is not there. */
bool tags_get(const char *tags, char key, size_t passed, char *buf, size_t size);

typedef int32_t seat;
typedef struct { int stride; } hall;

/* Sets how far apart the seats in use are, from 1 to 9. Returns false for another number. */
bool hall_set_stride(hall *room, int stride);
/* Gives the seat so many seats in use further on. */
seat hall_advance(const hall *room, seat from, int count);

/* These are meant to differ from each other, and to lose something. */

/* Half of a number, rounded down. */
int half_floor(int number);
/* Half of a number, rounded towards zero. */
int half_trunc(int number);
/* Writes a weight, from a kilogram on to the nearest kilogram. Returns the whole length, as snprintf does. */
size_t grams_format(uint16_t grams, char *buf, size_t size);
/* Reads a weight such as "5g" or "2kg". Returns false if it is malformed. */
bool grams_parse(const char *text, uint32_t *out);

#endif
