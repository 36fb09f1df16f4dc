/* Reads and writes parcels. Each function is hard to call deeply in a way of its own. */
#ifndef COURIER_H
#define COURIER_H

#include <setjmp.h>
#include <stddef.h>

#define COURIER_VERSION "2.4"

#define COURIER_SET_SIZE 1
#define COURIER_SET_NAME 2

#define COURIER_ROUTE_AIR 0x41495221
#define COURIER_ROUTE_SEA 0x53454121

typedef struct courier courier;
typedef struct courier_slip courier_slip;
typedef struct { int width, height; } courier_size;
typedef struct { courier_size inner, outer; } courier_box;

/* The error function must not return. */
typedef void (*courier_error_fn)(courier *post, const char *message);
typedef size_t (*courier_io_fn)(void *user, unsigned char *bytes, size_t size);

courier *courier_create(const char *version, courier_error_fn error_fn);
void courier_destroy(courier **post, courier_slip **slip);
jmp_buf *courier_jump_buffer(courier *post);

courier_slip *courier_create_slip(courier *post);
void courier_destroy_slip(courier *post, courier_slip **slip);
int courier_count_slips(courier_slip *const slips[3]);

void courier_set_io(courier *post, void *user, courier_io_fn read_fn, courier_io_fn write_fn);
void courier_send(courier *post, int weight);
int courier_receive(courier *post);

int courier_set(courier *post, int option, const void *value);
int courier_tune(courier *post, int option, ...);
int courier_printf(courier *post, const char *format, ...);

int courier_days(unsigned long code);
int courier_is_label(const unsigned char *data, size_t size);
int courier_fits(const courier_box *box);
int courier_weigh(int fd);
int courier_pack(int parts, void *(*alloc_fn)(size_t), void (*free_fn)(void *));

#endif
