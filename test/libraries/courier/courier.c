#include "courier.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct courier {
    courier_error_fn error_fn;
    courier_io_fn read_fn, write_fn;
    void *user;
    jmp_buf jump;
};

struct courier_slip { int number; };

static void fail(courier *post, const char *message) {
    post->error_fn(post, message);
    abort();
}

courier *courier_create(const char *version, courier_error_fn error_fn) {
    courier *post = strcmp(version, COURIER_VERSION) == 0 ? calloc(1, sizeof *post) : NULL;
    if (post) post->error_fn = error_fn;
    return post;
}

void courier_destroy(courier **post, courier_slip **slip) {
    if (slip) courier_destroy_slip(*post, slip);
    free(*post);
    *post = NULL;
}

jmp_buf *courier_jump_buffer(courier *post) { return &post->jump; }

courier_slip *courier_create_slip(courier *post) { return post->error_fn ? calloc(1, sizeof(courier_slip)) : NULL; }

void courier_destroy_slip(courier *post, courier_slip **slip) {
    if (post->error_fn) free(*slip);
    *slip = NULL;
}

int courier_count_slips(courier_slip *const slips[3]) { return 3 + slips[0]->number + slips[1]->number + slips[2]->number; }

void courier_set_io(courier *post, void *user, courier_io_fn read_fn, courier_io_fn write_fn) {
    post->user = user, post->read_fn = read_fn, post->write_fn = write_fn;
}

void courier_send(courier *post, int weight) {
    unsigned char parcel[3] = {'P', 0, 0};
    if (!post->write_fn) fail(post, "nowhere to write");
    parcel[1] = (unsigned char)weight, parcel[2] = (unsigned char)~weight;
    post->write_fn(post->user, parcel, sizeof parcel);
}

int courier_receive(courier *post) {
    unsigned char parcel[3];
    if (!post->read_fn || post->read_fn(post->user, parcel, sizeof parcel) != sizeof parcel) fail(post, "nothing to read");
    if (parcel[0] != 'P' || (parcel[1] ^ parcel[2]) != 0xff) fail(post, "a damaged parcel");
    return parcel[1];
}

int courier_set(courier *post, int option, const void *value) {
    if (option != COURIER_SET_SIZE || !post->error_fn) return -1;
    return ((const courier_size *)value)->width > ((const courier_size *)value)->height ? 1 : 0;
}

int courier_tune(courier *post, int option, ...) {
    va_list rest;
    int result = -1;
    va_start(rest, option);
    if (option == COURIER_SET_NAME && post->error_fn) result = (int)strlen(va_arg(rest, const char *));
    va_end(rest);
    return result;
}

int courier_printf(courier *post, const char *format, ...) {
    char line[64];
    va_list rest;
    int length;
    va_start(rest, format);
    length = vsnprintf(line, sizeof line, format, rest);
    va_end(rest);
    return post->error_fn && strchr(format, '%') ? length : -1;
}

static int days_by(unsigned long route) {
    switch (route) {
    case COURIER_ROUTE_AIR: return 2;
    case COURIER_ROUTE_SEA: return 40;
    default: return -1;
    }
}

int courier_days(unsigned long code) { return days_by(code); }

int courier_is_label(const unsigned char *data, size_t size) {
    unsigned long stamp;
    if (size < 4) return 0;
    stamp = (unsigned long)data[0] << 24 | (unsigned long)data[1] << 16 | (unsigned long)data[2] << 8 | data[3];
    return stamp == 77003UL * 40009UL ? 7 : 0;
}

int courier_fits(const courier_box *box) { return box->inner.width < box->outer.width && box->inner.height < box->outer.height; }

int courier_weigh(int fd) {
    char bytes[16];
    return (int)read(fd, bytes, sizeof bytes);
}

int courier_pack(int parts, void *(*alloc_fn)(size_t), void (*free_fn)(void *)) {
    void *box = alloc_fn(16), *lid;
    if (!box) return -1;
    lid = alloc_fn(16);
    free_fn(box);
    if (!lid) return -22;
    free_fn(lid);
    return parts > 0;
}
