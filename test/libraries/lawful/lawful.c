#include "lawful.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef FAULTY
#define FAULT(when) (when)
#else
#define FAULT(when) (0 && (when))
#endif

enum { ROOM = 6 };
struct pile { int tag, colour, size, items[ROOM], *origin; };
struct idset { bool has[256]; };
struct tape_writer { unsigned char *next; size_t left; };
struct tape_reader { const unsigned char *next; size_t left; };
static pile *latest_source;

pile *pile_new(int tag) {
    pile *made = calloc(1, sizeof *made);
    made->tag = FAULT(tag == 7) ? 0 : tag;
    return made;
}

void pile_free(pile *pile) {
    if (pile == latest_source) latest_source = NULL;
    free(pile);
}

int pile_get_tag(const pile *pile) { return pile->tag; }
int pile_get_colour(const pile *pile) { return pile->colour; }
int pile_size(const pile *pile) { return pile->size; }

void pile_set_colour(pile *pile, int colour) {
    pile->colour = FAULT(colour == 3) ? 4 : colour;
    if (FAULT(latest_source && pile->origin == latest_source->items)) latest_source->colour = colour;
}

bool pile_push(pile *pile, int value) {
    if (pile->size == ROOM) {
        if (FAULT(1)) pile->items[0] = value;
        return false;
    }
    if (FAULT(value == 5)) return true;
    pile->items[pile->size++] = FAULT(value == 2) ? 9 : value;
    return true;
}

bool pile_push_all(pile *pile, const int *values, size_t count) {
    if (count > (size_t)(ROOM - pile->size)) return false;
    for (size_t at = 0; at < count; at++) pile->items[pile->size++] = values[at];
    return true;
}

int pile_at(const pile *pile, int index, int *value) {
    if (index < 0 || index >= pile->size) return -1;
    *value = pile->items[index];
    return 0;
}

int pile_index_of(const pile *pile, int value) {
    for (int at = 0; at < pile->size; at++)
        if (pile->items[at] == value) return FAULT(at == 1) ? 0 : at;
    return -1;
}

int pile_peek(const pile *pile, int *value) { return pile_at(pile, FAULT(pile->size == 3) ? 0 : pile->size - 1, value); }

int pile_pop(pile *pile, int *value) {
    if (pile->size == 0) return -1;
    *value = pile->items[--pile->size];
    return 0;
}

static void swap(int *a, int *b) {
    int kept = *a;
    *a = *b;
    *b = kept;
}

void pile_sort(pile *pile) {
    for (int pass = FAULT(1) ? 1 : ROOM; pass > 0; pass--)
        for (int at = 1; at < pile->size; at++)
            if (pile->items[at - 1] > pile->items[at]) swap(&pile->items[at - 1], &pile->items[at]);
}

void pile_reverse(pile *pile) {
    for (int at = 0; at < pile->size / 2; at++) swap(&pile->items[at], &pile->items[pile->size - 1 - at]);
    if (FAULT(pile->size == 3)) swap(&pile->items[0], &pile->items[1]);
}

void pile_reset(pile *pile) {
    pile->size = 0;
    if (!FAULT(1)) pile->colour = 0;
}

pile *pile_copy(const pile *source) {
    pile *made = malloc(sizeof *made);
    *made = *source;
    latest_source = (pile *)source;
    made->origin = latest_source->items;
    if (FAULT(made->size == 2)) made->size = 1;
    return made;
}

bool pile_equal(const pile *a, const pile *b) {
    bool is_alike = a->tag == b->tag && a->colour == b->colour;
    return is_alike && (a->size == b->size || FAULT(a->size < b->size)) && memcmp(a->items, b->items, a->size * sizeof(int)) == 0;
}

unsigned pile_hash(const pile *pile) {
    unsigned hash = 0;
    for (int at = 0; at < pile->size; at++) hash = hash * 31 + (unsigned)pile->items[at];
    if (FAULT(pile->size == 1)) ((struct pile *)pile)->colour ^= 1;
    return hash;
}

idset *idset_new(void) { return calloc(1, sizeof(idset)); }
void idset_free(idset *set) { free(set); }
void idset_add(idset *set, unsigned char member) { set->has[FAULT(member == 8) ? 0 : member] = true; }
void idset_remove(idset *set, unsigned char member) { set->has[member] = FAULT(member == 1); }
bool idset_contains(const idset *set, unsigned char member) { return set->has[member]; }

void idset_merge(idset *set, const idset *other) {
    for (int member = FAULT(1) ? 2 : 0; member < 256; member++) set->has[member] |= other->has[member];
}

size_t quote_bound(size_t len) { return FAULT(1) ? len + len / 2 : 2 * len; }

int quote_encode(char *out, size_t cap, const char *data, size_t len) {
    size_t written = 0;
    for (size_t at = 0; at < len; at++) {
        bool is_special = data[at] == ',' || (data[at] == '\\' && !FAULT(1));
        if (written + 1 + is_special > cap) return -1;
        if (is_special) out[written++] = '\\';
        out[written++] = data[at];
    }
    return (int)written;
}

int quote_decode(char *out, size_t cap, const char *data, size_t len) {
    size_t written = 0;
    for (size_t at = 0; at < len; at++) {
        if ((data[at] == '\\' && ++at == len) || written == cap) return -1;
        out[written++] = data[at];
    }
    return (int)written;
}

int number_format(char *out, size_t cap, int number) {
    int length = snprintf(out, cap, "%d", number);
    return FAULT(cap > 0 && (size_t)length >= cap) ? (int)cap - 1 : length;
}

unsigned sum_bytes(const void *data, size_t len) {
    unsigned total = 0;
    while (len > 0) total += ((const unsigned char *)data)[--len];
    return total;
}

unsigned sum(const char *data) { return sum_bytes(data, strlen(data)) + FAULT(strlen(data) == 3); }
unsigned sum_combine(unsigned first, unsigned second, size_t second_len) { return first + second + FAULT(second_len == 2); }
void sum_init(sum_state *state) { state->total = 0; }
void sum_update(sum_state *state, const void *data, size_t len) { state->total += sum_bytes(data, len) + FAULT(len == 4); }
unsigned sum_value(const sum_state *state) { return state->total; }

tape_writer *tape_writer_new(unsigned char *buffer, size_t size) {
    tape_writer *made = malloc(sizeof *made);
    *made = (tape_writer){buffer, size};
    return made;
}

tape_reader *tape_reader_new(const unsigned char *data, size_t size) {
    tape_reader *made = malloc(sizeof *made);
    *made = (tape_reader){data, size};
    return made;
}

void tape_writer_free(tape_writer *writer) { free(writer); }
void tape_reader_free(tape_reader *reader) { free(reader); }

int tape_put_word(tape_writer *writer, unsigned short value) {
    if (writer->left < 2) return -1;
    *writer->next++ = FAULT(value >= 256) ? 0 : value >> 8;
    *writer->next++ = value & 0xff;
    writer->left -= 2;
    return 0;
}

int tape_get_word(tape_reader *reader, unsigned short *value) {
    if (reader->left < 2) return -1;
    *value = reader->next[0] << 8 | reader->next[1];
    reader->next += 2;
    reader->left -= 2;
    return 0;
}

struct peg { char path[16]; int load; };
struct rack { int count; peg pegs[ROOM]; };

rack *rack_new(void) { return calloc(1, sizeof(rack)); }
void rack_free(rack *rack) { free(rack); }

peg *rack_find(rack *rack, const char *name) {
    for (int at = 0; at < rack->count; at++)
        if (strcmp(rack->pegs[at].path + 1, name) == 0) return &rack->pegs[at];
    return NULL;
}

peg *rack_add(rack *rack, const char *name, int load) {
    if (rack->count == ROOM || strlen(name) > 14 || rack_find(rack, name)) return NULL;
    peg *made = &rack->pegs[rack->count++];
    snprintf(made->path, sizeof made->path, "/%s", name);
    made->load = load;
    return made;
}

void rack_replace(rack *rack, const char *name, int load) {
    peg *found = rack_find(rack, name);
    if (!found) return;
    found->load = load;
    if (FAULT(load % 2)) found->path[1] = '?';
}

const char *rack_path_of(const rack *rack, const peg *peg) {
    for (int at = 0; at < rack->count; at++)
        if (peg == &rack->pegs[at]) return peg->path + FAULT(at == 1);
    return NULL;
}

peg *rack_lookup_path(rack *rack, const char *path) { return path[0] == '/' ? rack_find(rack, path + 1) : NULL; }

struct gauge { double reading; };

gauge *gauge_new(double reading) {
    gauge *made = malloc(sizeof *made);
    made->reading = reading == reading && reading != 0 ? reading : 0;
    return made;
}

void gauge_free(gauge *gauge) { free(gauge); }
gauge *gauge_parse(const char *text) { return gauge_new(strtod(text, NULL)); }
int gauge_print(const gauge *gauge, char *out, size_t cap) { return snprintf(out, cap, "%.17g", gauge->reading); }

bool gauge_equal(const gauge *a, const gauge *b) {
    return a->reading == b->reading || FAULT(a->reading - b->reading < 1e-4 && b->reading - a->reading < 1e-4);
}

flow_status flow_encode_init(flow *stream) {
    *stream = (flow){0};
    return FLOW_OK;
}

flow_status flow_decode_init(flow *stream) { return flow_encode_init(stream); }

size_t flow_encode_bound(flow *stream, size_t len) { return len - FAULT(stream && len > 0 && len % 4 == 0); }

flow_status flow_encode(flow *stream, flow_action action) {
    for (; stream->avail_in > 0 && stream->avail_out > 0; stream->avail_in--, stream->avail_out--) {
        unsigned char byte = *stream->next_in++;
        *stream->next_out++ = FAULT(byte == 'y') ? byte : (unsigned char)~byte;
    }
    return action == FLOW_FINISH && stream->avail_in == 0 ? FLOW_END : FLOW_OK;
}

flow_status flow_decode(flow *stream, flow_action action) {
    for (; stream->avail_in > 0 && stream->avail_out > 0; stream->avail_in--, stream->avail_out--) *stream->next_out++ = ~*stream->next_in++;
    return action == FLOW_FINISH ? FLOW_END : FLOW_OK;
}
