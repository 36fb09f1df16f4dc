#include "courier.h"

int example(courier *post) {
    courier_size size = {2, 1};
    const char *name = "express";
    return courier_set(post, COURIER_SET_SIZE, &size) + courier_tune(post, COURIER_SET_NAME, name);
}
