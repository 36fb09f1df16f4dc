#include <stddef.h>
typedef struct cell cell;
cell *cell_new_list(void);
cell *cell_new_table(void);
cell *cell_new_nothing(void);
cell *cell_new_raw(void);
void cell_free(cell *item);
/* Appends a value. */
void cell_append(cell *list, int value);
/* Inserts a value at a position. */
void cell_insert(cell *list, int index, int value);
/* Returns the value at a position. */
int cell_get(const cell *list, int index);
/* Removes the last value. */
void cell_pop(cell *list);
/* Sets the value of a key. */
void cell_bind(cell *table, int key, int value);
/* Adds a nothing, and returns it. */
cell *cell_add_nothing_to_table(cell *table, int key);
/* Makes a list of a table's values. */
cell *cell_table_to_list(const cell *table);
/* Removes a key. */
void cell_remove_key(cell *table, int key);
/* Returns the number of values. */
int cell_size(const cell *item);
void *cell_scratch(size_t size);
const char *cell_word(int number);
int cell_weigh(const char *text);
typedef void *cell_handle;
cell_handle cell_clock_new(void);
void cell_clock_free(cell_handle handle);
int cell_clock_hour(cell_handle handle);
cell_handle cell_gauge_new(void);
void cell_gauge_free(cell_handle handle);
int cell_is_open(cell_handle handle);
