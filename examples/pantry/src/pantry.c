#include <stdlib.h>
#include <string.h>

#include "shelf.h"

const char *pantry_version(void) { return "1.0.0"; }

const char *pantry_strerror(pantry_status status) { return status == PANTRY_OK ? "all is well" : "something went wrong"; }

pantry_jar *pantry_jar_new(const char *label, unsigned grams, int flags) {
    size_t length = strspn(label, "abcdefghijklmnopqrstuvwxyz");
    if (length == 0 || length > LONGEST_LABEL || label[length] != '\0') return NULL;
    pantry_jar *jar = malloc(sizeof *jar);
    if (jar == NULL) return NULL;
    strcpy(jar->label, label);
    jar->grams = grams;
    jar->flags = flags;
    return jar;
}

void pantry_jar_free(pantry_jar *jar) { free(jar); }

const char *pantry_jar_label(const pantry_jar *jar) { return jar->label; }

unsigned pantry_jar_grams(const pantry_jar *jar) { return jar->grams; }

unsigned pantry_jar_pour(pantry_jar *jar, unsigned grams) {
    if (grams > jar->grams) grams = jar->grams;
    jar->grams -= grams;
    jar->flags |= PANTRY_OPENED;
    return grams;
}

pantry *pantry_new(int room) {
    if (room < 1 || room > MOST_JARS) return NULL;
    pantry *shelf = calloc(1, sizeof *shelf);
    if (shelf != NULL) shelf->room = room;
    return shelf;
}

void pantry_free(pantry *shelf) {
    if (shelf == NULL) return;
    for (int at = 0; at < shelf->count; at++) pantry_jar_free(shelf->jars[at]);
    free(shelf);
}

pantry_status pantry_store(pantry *shelf, pantry_jar *jar) {
    if (jar == NULL) return PANTRY_INVALID;
    if (pantry_has(shelf, jar->label)) return PANTRY_DUPLICATE;
    if (shelf->count == shelf->room) return PANTRY_FULL;
    shelf->jars[shelf->count++] = jar;
    return PANTRY_OK;
}

pantry_jar *pantry_find(const pantry *shelf, const char *label) {
    for (int at = 0; at < shelf->count; at++) {
        if (strcmp(shelf->jars[at]->label, label) == 0) return shelf->jars[at];
    }
    return NULL;
}

pantry_jar *pantry_take(pantry *shelf) { return shelf->count == 0 ? NULL : shelf->jars[--shelf->count]; }

int pantry_count(const pantry *shelf) { return shelf->count; }

pantry_status pantry_weigh(const pantry *shelf, int flags, unsigned long *grams) {
    if (grams == NULL) return PANTRY_INVALID;
    *grams = 0;
    for (int at = 0; at < shelf->count; at++) {
        if ((shelf->jars[at]->flags & flags) == flags) *grams += shelf->jars[at]->grams;
    }
    return PANTRY_OK;
}

int pantry_each(const pantry *shelf, pantry_visitor visit, void *context) {
    int calls = 0;
    while (calls < shelf->count) {
        if (visit(shelf->jars[calls++], context) != 0) break;
    }
    return calls;
}
