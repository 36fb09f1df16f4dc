/* A small stock-keeping library, to try Holdfast on. */
#ifndef PANTRY_H
#define PANTRY_H

#include <stddef.h>

typedef struct pantry pantry;
typedef struct pantry_jar pantry_jar;

typedef enum { PANTRY_OK, PANTRY_FULL, PANTRY_DUPLICATE, PANTRY_INVALID, PANTRY_IO_ERROR } pantry_status;

/* The flags of a jar. */
#define PANTRY_CHILLED 1
#define PANTRY_OPENED 2
#define PANTRY_ORGANIC 4

/* Returns the library's version. */
const char *pantry_version(void);

/* Describes a status for a person. */
const char *pantry_strerror(pantry_status status);

/* Makes a jar, to release with pantry_jar_free. Returns NULL unless the label is 1 to 15 letters. */
pantry_jar *pantry_jar_new(const char *label, unsigned grams, int flags);

/* Frees a jar that is on no shelf. */
void pantry_jar_free(pantry_jar *jar);

/* Returns the jar's label, which lives as long as the jar. */
const char *pantry_jar_label(const pantry_jar *jar);

/* Returns how much the jar holds. */
unsigned pantry_jar_grams(const pantry_jar *jar);

/* Takes up to `grams` out, marks the jar as opened, and returns how much was taken. */
unsigned pantry_jar_pour(pantry_jar *jar, unsigned grams);

/* Makes a shelf with room for 1 to 16 jars, or returns NULL. */
pantry *pantry_new(int room);

/* Frees the shelf and its jars. Does nothing with NULL. */
void pantry_free(pantry *shelf);

/* Puts a jar on the shelf, which owns it if PANTRY_OK is returned. */
pantry_status pantry_store(pantry *shelf, pantry_jar *jar);

/* Returns the shelf's own jar with this label, or NULL. */
pantry_jar *pantry_find(const pantry *shelf, const char *label);

/* Tells whether the shelf has a jar with this label. */
#define pantry_has(shelf, label) (pantry_find((shelf), (label)) != NULL)

/* Takes the last jar off the shelf and hands it to the caller. Returns NULL if there is none. */
pantry_jar *pantry_take(pantry *shelf);

/* Returns the number of jars. */
int pantry_count(const pantry *shelf);

/* Adds up the jars that have all of `flags`. */
pantry_status pantry_weigh(const pantry *shelf, int flags, unsigned long *grams);

typedef int (*pantry_visitor)(const pantry_jar *jar, void *context);

/* Calls `visit` for each jar until it returns non-zero. Returns the number of calls. */
int pantry_each(const pantry *shelf, pantry_visitor visit, void *context);

/* Writes a list such as "rice=500;salt=20" and a closing zero. Returns its length, or -1 if it does not fit. */
int pantry_format(const pantry *shelf, char *buffer, size_t size);

/* Reads a list as pantry_format writes it. Returns NULL if it is malformed. */
pantry *pantry_parse(const char *list, size_t length);

/* Writes the shelf's list to a file. */
pantry_status pantry_save(const pantry *shelf, const char *path);

/* Reads a shelf from a file, or returns NULL. */
pantry *pantry_load(const char *path);

/* A scale that remembers its last readings. The caller allocates it. */
typedef struct {
    int readings; /* how many it remembers so far */
    int window;   /* how many it can remember */
    double *history;
} pantry_scale;

/* Prepares a scale with a window of 1 to 8 readings. */
pantry_status pantry_scale_init(pantry_scale *scale, int window);

/* Takes a reading, forgetting the oldest if the window is full. */
void pantry_scale_add(pantry_scale *scale, double grams);

/* Returns the mean of the remembered readings, or 0 if there are none. */
double pantry_scale_mean(const pantry_scale *scale);

/* Releases what pantry_scale_init allocated. */
void pantry_scale_end(pantry_scale *scale);

#endif
