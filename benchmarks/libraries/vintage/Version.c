#include "VintagePrivate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define IDENTIFIER DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-"

static long Clamp(long number)
{
    if (number < 0)
        return 0;
    return number > VT_NUMBER_MAX ? VT_NUMBER_MAX : number;
}

static const char *ScanNumber(const char *text, long *number)
{
    size_t length = strspn(text, DIGITS);

    if (length == 0 || length > 9 || (length > 1 && text[0] == '0'))
        return NULL;
    *number = strtol(text, NULL, 10);
    return text + length;
}

/* Stores the label at the start of text and returns its end, or stores nothing and returns NULL. */
static const char *ScanLabel(const char *text, bool isPrerelease, char *label)
{
    const char *end = text;

    for (;;) {
        size_t length = strspn(end, IDENTIFIER);

        if (length == 0)
            return NULL;
        if (isPrerelease && length > 1 && end[0] == '0' && strspn(end, DIGITS) == length)
            return NULL;
        end += length;
        if (*end != '.')
            break;
        end++;
    }
    if (end - text > VT_LABEL_MAX)
        return NULL;
    memcpy(label, text, (size_t)(end - text));
    label[end - text] = '\0';
    return end;
}

const char *vtScanVersion(const char *text, VtVersion *version)
{
    memset(version, 0, sizeof *version);
    if (*text == 'v')
        text++;
    text = ScanNumber(text, &version->number[VtPartMajor]);
    for (int part = VtPartMinor; text && *text == '.' && part <= VtPartPatch; part++)
        text = ScanNumber(text + 1, &version->number[part]);
    if (text && *text == '-')
        text = ScanLabel(text + 1, true, version->prerelease);
    if (text && *text == '+')
        text = ScanLabel(text + 1, false, version->build);
    return text;
}

VtVersion *VtVersionCreate(long major, long minor, long patch)
{
    VtVersion version = {{Clamp(major), Clamp(minor), Clamp(patch)}, "", ""};

    return VtVersionCopy(&version);
}

VtVersion *VtVersionParse(const char *text)
{
    VtVersion version;
    const char *end = vtScanVersion(text, &version);

    return end && *end == '\0' ? VtVersionCopy(&version) : NULL;
}

VtVersion *VtVersionCopy(const VtVersion *version)
{
    VtVersion *copy = malloc(sizeof *copy);

    if (copy)
        *copy = *version;
    return copy;
}

void VtVersionFree(VtVersion *version)
{
    free(version);
}

size_t VtVersionPrint(const VtVersion *version, char *buffer, size_t size)
{
    char text[VT_TEXT_SIZE];
    const long *number = version->number;
    int length = sprintf(text, "%ld.%ld.%ld", number[0], number[1], number[2]);

    if (version->prerelease[0])
        length += sprintf(text + length, "-%s", version->prerelease);
    if (version->build[0])
        length += sprintf(text + length, "+%s", version->build);
    snprintf(buffer, size < sizeof text ? size : sizeof text, "%s", text);
    return (size_t)length;
}

long VtVersionGetMajor(const VtVersion *version)
{
    return version->number[VtPartMajor];
}

long VtVersionGetMinor(const VtVersion *version)
{
    return version->number[VtPartMinor];
}

long VtVersionGetPatch(const VtVersion *version)
{
    return version->number[VtPartPatch];
}

const char *VtVersionGetPrerelease(const VtVersion *version)
{
    return version->prerelease;
}

const char *VtVersionGetBuild(const VtVersion *version)
{
    return version->build;
}

void VtVersionSetMajor(VtVersion *version, long major)
{
    version->number[VtPartMajor] = Clamp(major);
}

void VtVersionSetMinor(VtVersion *version, long minor)
{
    version->number[VtPartMinor] = Clamp(minor);
}

void VtVersionSetPatch(VtVersion *version, long patch)
{
    version->number[VtPartPatch] = Clamp(patch);
}

static bool SetLabel(char *field, const char *label, bool isPrerelease)
{
    char scanned[VT_LABEL_MAX + 1] = "";

    if (label && *label) {
        const char *end = ScanLabel(label, isPrerelease, scanned);

        if (!end || *end != '\0')
            return false;
    }
    strcpy(field, scanned);
    return true;
}

bool VtVersionSetPrerelease(VtVersion *version, const char *label)
{
    return SetLabel(version->prerelease, label, true);
}

bool VtVersionSetBuild(VtVersion *version, const char *label)
{
    return SetLabel(version->build, label, false);
}

bool VtVersionBump(VtVersion *version, VtPart part)
{
    if ((unsigned)part > VtPartPatch || version->number[part] == VT_NUMBER_MAX)
        return false;
    version->number[part]++;
    for (int lower = (int)part + 1; lower <= VtPartPatch; lower++)
        version->number[lower] = 0;
    version->prerelease[0] = '\0';
    version->build[0] = '\0';
    return true;
}

uint32_t VtVersionPack(const VtVersion *version)
{
    uint32_t packed = 0;

    for (int part = VtPartMajor; part <= VtPartPatch; part++) {
        long number = version->number[part];

        packed = packed << 8 | (uint32_t)(number > 255 ? 255 : number);
    }
    return packed;
}

VtVersion *VtVersionUnpack(uint32_t packed)
{
    return VtVersionCreate(packed >> 16 & 255, packed >> 8 & 255, packed & 255);
}
