#ifndef VINTAGE_PRIVATE_H
#define VINTAGE_PRIVATE_H

#include "Vintage.h"

/* Room for three numbers, two labels, four separators and the terminator. */
#define VT_TEXT_SIZE (3 * 9 + 2 * VT_LABEL_MAX + 4 + 1)

struct VtVersion {
    long number[3]; /* indexed by VtPart */
    char prerelease[VT_LABEL_MAX + 1];
    char build[VT_LABEL_MAX + 1];
};

/* Reads a version from the start of text. Returns the first character after it, or NULL. */
const char *vtScanVersion(const char *text, VtVersion *version);

#endif
