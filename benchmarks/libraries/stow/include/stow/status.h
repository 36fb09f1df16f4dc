/**
 * @file
 * @brief Status codes shared by all containers.
 *
 * A call that returns anything but ::STOW_OK leaves the container and its
 * output arguments as they were. Pointer arguments must not be NULL unless
 * their description allows it.
 */
#ifndef STOW_STATUS_H
#define STOW_STATUS_H

/** The outcome of an operation. */
typedef enum stow_status {
    STOW_OK = 0,        /**< Success. */
    STOW_ERR_NOMEM,     /**< Memory could not be allocated. */
    STOW_ERR_RANGE,     /**< An index or a length is out of range. */
    STOW_ERR_EMPTY,     /**< The container holds nothing. */
    STOW_ERR_FULL,      /**< The container has too little room. */
    STOW_ERR_NOT_FOUND  /**< There is no such key or byte. */
} stow_status;

/**
 * @brief Describe a status code.
 * @param status The code.
 * @return A static string, never NULL; "unknown status" for an unlisted code.
 */
const char *stow_status_string(stow_status status);

#endif
