#ifndef DIAL_H
#define DIAL_H

#define DIAL_WIDTH(n) ((n) << 0)
#define DIAL_SIGNED(s) ((s) << 4)
#define DIAL_PAD(n) ((n) << 5)
#define DIAL_SWAPPED(s) ((s) << 8)

#define DIAL_LAYOUT_BYTE (DIAL_WIDTH(1))
#define DIAL_LAYOUT_WORD (DIAL_WIDTH(2) | DIAL_SIGNED(1))
#define DIAL_LAYOUT_PADDED (DIAL_WIDTH(2) | DIAL_PAD(1))
#define DIAL_LAYOUT_NETWORK (DIAL_WIDTH(4) | DIAL_SWAPPED(1))

typedef struct dial dial;

dial *dial_new(void);
void dial_free(dial *d);
void dial_add(dial *d, int mark);
int dial_remove_last(dial *d);
int dial_count(const dial *d);
void dial_tune_gain(dial *d, int gain);
void dial_get_gains(const dial *d, int *left, int *right, int *spare);
int dial_save(const dial *d, const char *path);
int dial_report(const dial *d);
void dial_show(const dial *d, char *buffer, unsigned size);
int dial_stamp(const char *path, int *written);
int dial_flip(const unsigned char *in, unsigned char *out, unsigned len);
unsigned long dial_fold(unsigned long seed);
int dial_stride(unsigned layout);
void dial_free_block(void *block, int size);
void dial_open_log(void);
void dial_close_log(void);

#endif
