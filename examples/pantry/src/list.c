#include <limits.h>
#include <stdio.h>

#include "shelf.h"

enum { LONGEST_LIST = 512 };

int pantry_format(const pantry *shelf, char *buffer, size_t size) {
    size_t used = 0;
    if (size == 0) return -1;
    buffer[0] = '\0';
    for (int at = 0; at < shelf->count; at++) {
        const pantry_jar *jar = shelf->jars[at];
        used += (size_t)snprintf(buffer + used, size - used, "%s%s=%u", at > 0 ? ";" : "", jar->label, jar->grams);
        if (used >= size) return -1;
    }
    return (int)used;
}

static pantry_jar *parse_jar(const char **next, const char *end) {
    char label[LONGEST_LABEL + 1] = "";
    const char *at = *next;
    unsigned grams = 0;
    for (int length = 0; at < end && *at != '=' && length < LONGEST_LABEL; at++) label[length++] = *at;
    if (at == end || *at++ != '=') return NULL;
    for (; at < end && *at != ';'; at++) {
        if (*at < '0' || *at > '9' || grams > (UINT_MAX - (unsigned)(*at - '0')) / 10) return NULL;
        grams = grams * 10 + (unsigned)(*at - '0');
    }
    *next = at < end ? at + 1 : end;
    return pantry_jar_new(label, grams, 0);
}

pantry *pantry_parse(const char *list, size_t length) {
    if (list == NULL) return NULL;
    pantry *shelf = pantry_new(MOST_JARS);
    for (const char *end = list + length; shelf != NULL && list < end;) {
        pantry_jar *jar = parse_jar(&list, end);
        if (pantry_store(shelf, jar) == PANTRY_OK) continue;
        pantry_jar_free(jar);
        pantry_free(shelf);
        return NULL;
    }
    return shelf;
}

pantry_status pantry_save(const pantry *shelf, const char *path) {
    char list[LONGEST_LIST];
    FILE *file = fopen(path, "w");
    if (file == NULL) return PANTRY_IO_ERROR;
    pantry_format(shelf, list, sizeof list);
    fputs(list, file);
    return fclose(file) == 0 ? PANTRY_OK : PANTRY_IO_ERROR;
}

pantry *pantry_load(const char *path) {
    char list[LONGEST_LIST];
    FILE *file = fopen(path, "r");
    if (file == NULL) return NULL;
    size_t length = fread(list, 1, sizeof list, file);
    fclose(file);
    return pantry_parse(list, length);
}
