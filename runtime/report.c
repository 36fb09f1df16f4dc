#include "report.h"

#include <string.h>

struct report *holdfast_report;

void holdfast_fact(enum fact kind, unsigned subject, const void *payload, size_t size) {
    struct __attribute__((packed)) { uint8_t kind; uint16_t subject; uint32_t size; } head = {kind, subject, size};
    if ((holdfast_mode & SILENT) || (!(holdfast_mode & TRACE) && kind < F_PROMISES)) return;
    if (holdfast_report->size + sizeof head + size > REPORT_ROOM) holdfast_end(EXCESS);
    uint8_t *end = (uint8_t *)holdfast_report + holdfast_report->size;
    memcpy(end, &head, sizeof head);
    if (size > 0) memcpy(end + sizeof head, payload, size);
    holdfast_report->size += sizeof head + size;
}
