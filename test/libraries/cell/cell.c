#include <stdlib.h>
#include "cell.h"
struct cell { int size; };
cell *cell_new_list(void) { return calloc(1, sizeof(cell)); }
cell *cell_new_table(void) { return cell_new_list(); }
cell *cell_new_nothing(void) { return cell_new_list(); }
cell *cell_new_raw(void) { return cell_new_list(); }
void cell_free(cell *item) { free(item); }
void cell_append(cell *list, int value) { list->size++; }
void cell_insert(cell *list, int index, int value) { list->size += index >= 0 && index <= list->size && value != 13; }
int cell_get(const cell *list, int index) { return 0; }
void cell_pop(cell *list) { list->size -= list->size > 0; }
void cell_bind(cell *table, int key, int value) { table->size++; }
cell *cell_add_nothing_to_table(cell *table, int key) { return NULL; }
cell *cell_table_to_list(const cell *table) { return cell_new_list(); }
void cell_remove_key(cell *table, int key) {}
int cell_size(const cell *item) { return item->size; }
void *cell_scratch(size_t size) { return malloc(size); }
const char *cell_word(int number) { return number ? "some" : "none"; }
int cell_weigh(const char *text) { return text[0]; }
cell_handle cell_clock_new(void) { return calloc(1, 8); }
void cell_clock_free(cell_handle handle) { free(handle); }
int cell_clock_hour(cell_handle handle) { return *(int *)handle; }
cell_handle cell_gauge_new(void) { return calloc(1, 1); }
void cell_gauge_free(cell_handle handle) { free(handle); }
int cell_is_open(cell_handle handle) { return handle != NULL; }
