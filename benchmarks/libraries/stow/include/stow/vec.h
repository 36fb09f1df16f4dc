/**
 * @file
 * @brief A growable array of 32-bit integers.
 */
#ifndef STOW_VEC_H
#define STOW_VEC_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"

/** The most elements that a vector can hold. */
#define STOW_VEC_MAX ((size_t)1 << 28)

typedef struct stow_vec stow_vec;

/**
 * @brief Create an empty vector.
 * @return The vector, to be released with stow_vec_destroy(), or NULL if out of memory.
 */
stow_vec *stow_vec_create(void);

/**
 * @brief Release a vector.
 * @param vec The vector, or NULL to do nothing.
 */
void stow_vec_destroy(stow_vec *vec);

/**
 * @param vec The vector.
 * @return The number of elements.
 */
size_t stow_vec_size(const stow_vec *vec);

/**
 * @brief Append an element.
 * @param vec The vector.
 * @param value The new last element.
 * @retval STOW_OK The vector is one element longer.
 * @retval STOW_ERR_FULL It already holds ::STOW_VEC_MAX elements.
 * @retval STOW_ERR_NOMEM Out of memory.
 */
stow_status stow_vec_push(stow_vec *vec, int32_t value);

/**
 * @brief Remove the last element.
 * @param vec The vector.
 * @param[out] value Receives the element; may be NULL.
 * @retval STOW_OK The element was removed.
 * @retval STOW_ERR_EMPTY The vector is empty.
 */
stow_status stow_vec_pop(stow_vec *vec, int32_t *value);

/**
 * @brief Read an element.
 * @param vec The vector.
 * @param index Its position, counted from 0.
 * @param[out] value Receives the element.
 * @retval STOW_OK Success.
 * @retval STOW_ERR_RANGE @p index is not less than the size.
 */
stow_status stow_vec_get(const stow_vec *vec, size_t index, int32_t *value);

/**
 * @brief Insert an element, moving those at and after @p index up by one.
 * @param vec The vector.
 * @param index The position of the new element; the size itself appends.
 * @param value The new element.
 * @retval STOW_OK Success.
 * @retval STOW_ERR_RANGE @p index is greater than the size.
 * @retval STOW_ERR_FULL The vector already holds ::STOW_VEC_MAX elements.
 * @retval STOW_ERR_NOMEM Out of memory.
 */
stow_status stow_vec_insert(stow_vec *vec, size_t index, int32_t value);

/**
 * @brief Remove a run of elements, keeping the order of the rest.
 * @param vec The vector.
 * @param index The first position to remove.
 * @param count How many to remove. A run that passes the end is cut short there.
 * @return The number removed, which is 0 if @p index is at or past the end.
 */
size_t stow_vec_erase(stow_vec *vec, size_t index, size_t count);

/**
 * @brief Sort the elements in ascending order.
 * @param vec The vector.
 */
void stow_vec_sort(stow_vec *vec);

/**
 * @brief Find by bisection the first element that is not less than @p value.
 * @pre The vector is in ascending order; otherwise the position is meaningless.
 * @param vec The vector.
 * @param value The value to look for.
 * @return Its position, or the size if every element is less.
 */
size_t stow_vec_lower_bound(const stow_vec *vec, int32_t value);

/**
 * @param vec The vector.
 * @return The exact sum of the elements, 0 for an empty vector.
 */
int64_t stow_vec_sum(const stow_vec *vec);

#endif
