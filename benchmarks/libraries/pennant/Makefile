CFLAGS ?= -O2
PREFIX ?= /usr/local

OBJS = base64.o escape.o rle.o sum.o varint.o

libpennant.a: $(OBJS)
	$(AR) rcs $@ $(OBJS)

%.o: %.c pennant.h sink.h
	$(CC) -std=c99 -Wall -Wextra $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

install: libpennant.a
	install -d $(DESTDIR)$(PREFIX)/lib $(DESTDIR)$(PREFIX)/include
	install -m 644 libpennant.a $(DESTDIR)$(PREFIX)/lib
	install -m 644 pennant.h $(DESTDIR)$(PREFIX)/include

clean:
	rm -f $(OBJS) libpennant.a

.PHONY: install clean
