#include "VintagePrivate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    bool present;
    bool inclusive;
    VtVersion version;
} Bound;

struct VtRange {
    Bound lower;
    Bound upper;
};

/* The side of a bound on which the range lies. */
enum { Above = 1, Below = -1 };

static bool Admits(const Bound *bound, int side, const VtVersion *version)
{
    int order;

    if (!bound->present)
        return true;
    order = VtVersionCompare(version, &bound->version);
    return order == side || (order == 0 && bound->inclusive);
}

/* Keeps the stricter of two bounds. */
static void Tighten(Bound *bound, int side, const Bound *other)
{
    if (other->present && Admits(bound, side, &other->version))
        *bound = *other;
}

/* Sets the upper bound for ^version or ~version. */
static void LimitSeries(VtRange *range, const VtVersion *version, char sign)
{
    Bound limit = {true, false, *version};
    int part = VtPartMinor;

    if (sign == '^') {
        part = VtPartMajor;
        while (part < VtPartPatch && version->number[part] == 0)
            part++;
    }
    /* A number at its maximum carries into the one before it. */
    while (part >= VtPartMajor && !VtVersionBump(&limit.version, (VtPart)part))
        part--;
    if (part < VtPartMajor)
        return;
    strcpy(limit.version.prerelease, "0");
    Tighten(&range->upper, Below, &limit);
}

static const char *ScanCondition(const char *text, VtRange *range)
{
    Bound bound;
    char sign = '=';

    if (*text == '*')
        return text + 1;
    if (*text && strchr("<>=^~", *text))
        sign = *text++;
    bound.present = true;
    bound.inclusive = sign != '<' && sign != '>';
    if (!bound.inclusive && *text == '=') {
        bound.inclusive = true;
        text++;
    }
    text = vtScanVersion(text, &bound.version);
    if (!text)
        return NULL;
    bound.version.build[0] = '\0';
    if (sign != '<')
        Tighten(&range->lower, Above, &bound);
    if (sign == '<' || sign == '=')
        Tighten(&range->upper, Below, &bound);
    if (sign == '^' || sign == '~')
        LimitSeries(range, &bound.version, sign);
    return text;
}

VtRange *VtRangeParse(const char *text)
{
    VtRange range;

    memset(&range, 0, sizeof range);
    text += strspn(text, " ");
    do {
        text = ScanCondition(text, &range);
        if (!text || (*text != ' ' && *text != '\0'))
            return NULL;
        text += strspn(text, " ");
    } while (*text);
    return VtRangeCopy(&range);
}

VtRange *VtRangeCopy(const VtRange *range)
{
    VtRange *copy = malloc(sizeof *copy);

    if (copy)
        *copy = *range;
    return copy;
}

void VtRangeFree(VtRange *range)
{
    free(range);
}

static size_t AppendBound(char *text, size_t length, char sign, const Bound *bound)
{
    if (!bound->present)
        return length;
    if (length > 0)
        text[length++] = ' ';
    text[length++] = sign;
    if (bound->inclusive)
        text[length++] = '=';
    return length + VtVersionPrint(&bound->version, text + length, VT_TEXT_SIZE);
}

size_t VtRangePrint(const VtRange *range, char *buffer, size_t size)
{
    char text[2 * (VT_TEXT_SIZE + 3)] = "*";
    size_t length = AppendBound(text, 0, '>', &range->lower);

    AppendBound(text, length, '<', &range->upper);
    snprintf(buffer, size < sizeof text ? size : sizeof text, "%s", text);
    return strlen(text);
}

bool VtRangeContains(const VtRange *range, const VtVersion *version)
{
    return Admits(&range->lower, Above, version) && Admits(&range->upper, Below, version);
}

void VtRangeIntersect(VtRange *range, const VtRange *other)
{
    Tighten(&range->lower, Above, &other->lower);
    Tighten(&range->upper, Below, &other->upper);
}
