#include "stow/vec.h"

#include <stdlib.h>
#include <string.h>

struct stow_vec {
    int32_t *items;
    size_t size;
    size_t capacity;
};

static stow_status make_room(stow_vec *vec)
{
    size_t capacity;
    int32_t *items;

    if (vec->size < vec->capacity)
        return STOW_OK;
    if (vec->size == STOW_VEC_MAX)
        return STOW_ERR_FULL;
    capacity = vec->capacity ? vec->capacity * 2 : 4;
    items = realloc(vec->items, capacity * sizeof *items);
    if (!items)
        return STOW_ERR_NOMEM;
    vec->items = items;
    vec->capacity = capacity;
    return STOW_OK;
}

stow_vec *stow_vec_create(void)
{
    return calloc(1, sizeof(stow_vec));
}

void stow_vec_destroy(stow_vec *vec)
{
    if (!vec)
        return;
    free(vec->items);
    free(vec);
}

size_t stow_vec_size(const stow_vec *vec)
{
    return vec->size;
}

stow_status stow_vec_push(stow_vec *vec, int32_t value)
{
    return stow_vec_insert(vec, vec->size, value);
}

stow_status stow_vec_pop(stow_vec *vec, int32_t *value)
{
    if (vec->size == 0)
        return STOW_ERR_EMPTY;
    vec->size--;
    if (value)
        *value = vec->items[vec->size];
    return STOW_OK;
}

stow_status stow_vec_get(const stow_vec *vec, size_t index, int32_t *value)
{
    if (index >= vec->size)
        return STOW_ERR_RANGE;
    *value = vec->items[index];
    return STOW_OK;
}

stow_status stow_vec_insert(stow_vec *vec, size_t index, int32_t value)
{
    stow_status status;

    if (index > vec->size)
        return STOW_ERR_RANGE;
    status = make_room(vec);
    if (status != STOW_OK)
        return status;
    memmove(vec->items + index + 1, vec->items + index, (vec->size - index) * sizeof *vec->items);
    vec->items[index] = value;
    vec->size++;
    return STOW_OK;
}

size_t stow_vec_erase(stow_vec *vec, size_t index, size_t count)
{
    size_t tail;

    if (index >= vec->size)
        return 0;
    if (count > vec->size - index)
        count = vec->size - index;
    tail = vec->size - index - count;
    memmove(vec->items + index, vec->items + index + count, tail * sizeof *vec->items);
    vec->size -= count;
    return count;
}

static int compare_items(const void *left, const void *right)
{
    int32_t a = *(const int32_t *)left;
    int32_t b = *(const int32_t *)right;

    return (a > b) - (a < b);
}

void stow_vec_sort(stow_vec *vec)
{
    if (vec->size > 1)
        qsort(vec->items, vec->size, sizeof *vec->items, compare_items);
}

size_t stow_vec_lower_bound(const stow_vec *vec, int32_t value)
{
    size_t low = 0, high = vec->size;

    while (low < high) {
        size_t mid = low + (high - low) / 2;

        if (vec->items[mid] < value)
            low = mid + 1;
        else
            high = mid;
    }
    return low;
}

int64_t stow_vec_sum(const stow_vec *vec)
{
    int64_t sum = 0;

    for (size_t i = 0; i < vec->size; i++)
        sum += vec->items[i];
    return sum;
}
