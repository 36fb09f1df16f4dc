#include "VintagePrivate.h"

#include <string.h>

static int CompareIdentifiers(const char *a, size_t aLength, const char *b, size_t bLength)
{
    bool aNumeric = strspn(a, "0123456789") == aLength;
    bool bNumeric = strspn(b, "0123456789") == bLength;
    int order;

    if (aNumeric != bNumeric)
        return aNumeric ? -1 : 1;
    /* Numbers have no leading zeros, so the longer is the greater. */
    if (aNumeric && aLength != bLength)
        return aLength < bLength ? -1 : 1;
    order = memcmp(a, b, aLength < bLength ? aLength : bLength);
    if (order != 0)
        return order < 0 ? -1 : 1;
    return (aLength > bLength) - (aLength < bLength);
}

static int ComparePrereleases(const char *a, const char *b)
{
    /* A release follows all of its prereleases. */
    if (!*a || !*b)
        return !*a - !*b;
    while (*a && *b) {
        size_t aLength = strcspn(a, ".");
        size_t bLength = strcspn(b, ".");
        int order = CompareIdentifiers(a, aLength, b, bLength);

        if (order != 0)
            return order;
        a += aLength + (a[aLength] == '.');
        b += bLength + (b[bLength] == '.');
    }
    return (*a != '\0') - (*b != '\0');
}

int VtVersionCompare(const VtVersion *a, const VtVersion *b)
{
    for (int part = VtPartMajor; part <= VtPartPatch; part++)
        if (a->number[part] != b->number[part])
            return a->number[part] < b->number[part] ? -1 : 1;
    return ComparePrereleases(a->prerelease, b->prerelease);
}

bool VtVersionEqual(const VtVersion *a, const VtVersion *b)
{
    return VtVersionCompare(a, b) == 0 && strcmp(a->build, b->build) == 0;
}

uint32_t VtVersionHash(const VtVersion *version)
{
    uint32_t hash = 17;

    for (int part = VtPartMajor; part <= VtPartPatch; part++)
        hash = hash * 1000003u + (uint32_t)version->number[part];
    for (const char *c = version->prerelease; *c; c++)
        hash = hash * 31u + (unsigned char)*c;
    return hash;
}
