/* Something for every relation to hold of. Built with -DFAULTY, it breaks each of them now and then. */
#include <stdbool.h>
#include <stddef.h>

typedef struct pile pile;

/* Makes an empty pile with a tag. */
pile *pile_new(int tag);
/* Releases a pile. */
void pile_free(pile *pile);
/* Returns the pile's tag. */
int pile_get_tag(const pile *pile);
/* Sets the pile's colour. */
void pile_set_colour(pile *pile, int colour);
/* Returns the pile's colour. */
int pile_get_colour(const pile *pile);
/* Returns the number of items. */
int pile_size(const pile *pile);
/* Appends a value at the end. Returns false, and changes nothing, if the pile is full. */
bool pile_push(pile *pile, int value);
/* Appends each of the values. Returns false if they do not all fit. */
bool pile_push_all(pile *pile, const int *values, size_t count);
/* Removes the last item and stores it. Returns 0 on success, or -1 if the pile is empty. */
int pile_pop(pile *pile, int *value);
/* Stores the last item. Returns 0 on success, or -1 if the pile is empty. */
int pile_peek(const pile *pile, int *value);
/* Stores the item at a position. Returns 0 on success, or -1 if index is out of range. */
int pile_at(const pile *pile, int index, int *value);
/* Returns the index of the first item with this value, or -1 if there is none. */
int pile_index_of(const pile *pile, int value);
/* Sorts the items in ascending order. */
void pile_sort(pile *pile);
/* Reverses the items. */
void pile_reverse(pile *pile);
/* Brings the pile back to its initial state. */
void pile_reset(pile *pile);
/* Returns an independent copy. */
pile *pile_copy(const pile *pile);
/* Returns true if two piles have the same contents. */
bool pile_equal(const pile *a, const pile *b);
/* Returns a hash of the items. */
unsigned pile_hash(const pile *pile);

typedef struct idset idset;

/* Makes an empty set. */
idset *idset_new(void);
/* Releases a set. */
void idset_free(idset *set);
/* Adds a member to the set. */
void idset_add(idset *set, unsigned char member);
/* Removes a member from the set. */
void idset_remove(idset *set, unsigned char member);
/* Tells whether it is a member. */
bool idset_contains(const idset *set, unsigned char member);
/* Adds every member of another set. */
void idset_merge(idset *set, const idset *other);

typedef struct rack rack;
typedef struct peg peg;

/* Makes an empty rack. */
rack *rack_new(void);
/* Releases a rack and its pegs. */
void rack_free(rack *rack);
/* Adds a peg, which belongs to the rack. Returns NULL if the rack is full, or the name is long or taken. */
peg *rack_add(rack *rack, const char *name, int load);
/* Returns the peg with this name, or NULL. */
peg *rack_find(rack *rack, const char *name);
/* Gives the peg with this name another load. */
void rack_replace(rack *rack, const char *name, int load);
/* Returns the path of a peg, or NULL if it is not in the rack. */
const char *rack_path_of(const rack *rack, const peg *peg);
/* Returns the peg at a path, or NULL. */
peg *rack_lookup_path(rack *rack, const char *path);

typedef struct gauge gauge;

/* Makes a gauge that shows a reading. */
gauge *gauge_new(double reading);
/* Releases a gauge. */
void gauge_free(gauge *gauge);
/* Returns true if two gauges are equal. */
bool gauge_equal(const gauge *a, const gauge *b);
/* Prints a gauge. Like snprintf, it returns the whole length. */
int gauge_print(const gauge *gauge, char *out, size_t cap);
/* Parses a gauge. */
gauge *gauge_parse(const char *text);

/* Returns the most bytes that quote_encode writes for so many. */
size_t quote_bound(size_t len);
/* Escapes the commas. Returns the number of bytes written, or -1 if they do not fit. */
int quote_encode(char *out, size_t cap, const char *data, size_t len);
/* Undoes quote_encode. Returns the number of bytes written, or -1 if the input is malformed or too long. */
int quote_decode(char *out, size_t cap, const char *data, size_t len);
/* Writes a number in decimal. Like snprintf, it returns the whole length. */
int number_format(char *out, size_t cap, int number);

typedef struct { unsigned total; } sum_state;

/* Returns the sum of the bytes. */
unsigned sum_bytes(const void *data, size_t len);
/* Returns the sum of the bytes of a string. */
unsigned sum(const char *data);
/* Returns the sum of two pieces, the first followed by the second. */
unsigned sum_combine(unsigned first, unsigned second, size_t second_len);
/* Starts a new sum. */
void sum_init(sum_state *state);
/* Adds bytes, which may come in any number of pieces. */
void sum_update(sum_state *state, const void *data, size_t len);
/* Returns the sum so far. */
unsigned sum_value(const sum_state *state);

typedef struct tape_writer tape_writer;
typedef struct tape_reader tape_reader;

/* Starts writing into a buffer. */
tape_writer *tape_writer_new(unsigned char *buffer, size_t size);
/* Releases a writer. */
void tape_writer_free(tape_writer *writer);
/* Starts reading from a buffer. */
tape_reader *tape_reader_new(const unsigned char *data, size_t size);
/* Releases a reader. */
void tape_reader_free(tape_reader *reader);
/* Writes two bytes. Returns 0 on success, or -1 if they do not fit. */
int tape_put_word(tape_writer *writer, unsigned short value);
/* Reads two bytes. Returns 0 on success, or -1 at the end. */
int tape_get_word(tape_reader *reader, unsigned short *value);

typedef struct {
    const unsigned char *next_in;
    size_t avail_in;
    unsigned char *next_out;
    size_t avail_out;
} flow;

typedef enum { FLOW_OK, FLOW_END } flow_status;
typedef enum { FLOW_RUN, FLOW_FINISH } flow_action;

/* Prepares a flow for encoding. */
flow_status flow_encode_init(flow *flow);
/* Prepares a flow for decoding. */
flow_status flow_decode_init(flow *flow);
/* Returns the most bytes that flow_encode makes of so many. */
size_t flow_encode_bound(flow *flow, size_t len);
/* Encodes as much of the input as there is room for. */
flow_status flow_encode(flow *flow, flow_action action);
/* Decodes as much of the input as there is room for. */
flow_status flow_decode(flow *flow, flow_action action);
