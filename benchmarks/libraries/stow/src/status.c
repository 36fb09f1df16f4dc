#include "stow/status.h"

const char *stow_status_string(stow_status status)
{
    switch (status) {
    case STOW_OK:
        return "success";
    case STOW_ERR_NOMEM:
        return "out of memory";
    case STOW_ERR_RANGE:
        return "out of range";
    case STOW_ERR_EMPTY:
        return "container is empty";
    case STOW_ERR_FULL:
        return "container is full";
    case STOW_ERR_NOT_FOUND:
        return "not found";
    }
    return "unknown status";
}
