/* Vintage: version numbers and ranges. See README.md or vintage(3). */
#ifndef VINTAGE_H
#define VINTAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VT_NUMBER_MAX 999999999L
#define VT_LABEL_MAX 47

typedef struct VtVersion VtVersion;
typedef struct VtRange VtRange;

typedef enum { VtPartMajor, VtPartMinor, VtPartPatch } VtPart;

VtVersion *VtVersionCreate(long major, long minor, long patch);
VtVersion *VtVersionParse(const char *text);
VtVersion *VtVersionCopy(const VtVersion *version);
void VtVersionFree(VtVersion *version);
size_t VtVersionPrint(const VtVersion *version, char *buffer, size_t size);

long VtVersionGetMajor(const VtVersion *version);
long VtVersionGetMinor(const VtVersion *version);
long VtVersionGetPatch(const VtVersion *version);
const char *VtVersionGetPrerelease(const VtVersion *version);
const char *VtVersionGetBuild(const VtVersion *version);

void VtVersionSetMajor(VtVersion *version, long major);
void VtVersionSetMinor(VtVersion *version, long minor);
void VtVersionSetPatch(VtVersion *version, long patch);
bool VtVersionSetPrerelease(VtVersion *version, const char *label);
bool VtVersionSetBuild(VtVersion *version, const char *label);
bool VtVersionBump(VtVersion *version, VtPart part);

int VtVersionCompare(const VtVersion *a, const VtVersion *b);
bool VtVersionEqual(const VtVersion *a, const VtVersion *b);
uint32_t VtVersionHash(const VtVersion *version);

uint32_t VtVersionPack(const VtVersion *version);
VtVersion *VtVersionUnpack(uint32_t packed);

VtRange *VtRangeParse(const char *text);
VtRange *VtRangeCopy(const VtRange *range);
void VtRangeFree(VtRange *range);
size_t VtRangePrint(const VtRange *range, char *buffer, size_t size);
bool VtRangeContains(const VtRange *range, const VtVersion *version);
void VtRangeIntersect(VtRange *range, const VtRange *other);

#endif
