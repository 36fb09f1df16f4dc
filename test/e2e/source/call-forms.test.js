import { beforeAll, expect, test } from 'vitest';
import { readCallForms } from '../../../src/source/api/call-forms.js';
import { HeaderSet } from '../../../src/source/api/header-set.js';
import { Libclang } from '../../../src/source/libclang.js';
import { readApi } from '../../../src/source/api/read.js';
import { openProject } from '../../../src/pipeline/stages/build.js';
import { signatureOf } from '../../../src/program/api.js';
import { folderWith, progress } from '../../support/projects.js';

const HEADER = `#include <stddef.h>
typedef struct card card;
typedef void *card_list;
typedef struct { double x, y; } card_point;
typedef enum { TAG_ORIGIN, TAG_CORNER, TAG_SCALE, TAG_LIST, TAG_SECRET, TAG_RAW, TAG_DEPTH, TAG_WIDTH } card_tag;
#define OPT_FAST 1
#define OPT_STRICT 2
#define OPT_TITLE 3
#define OPT_RESET 4
#define OPT_LOG 5
#define OPT_TRACE 6
card *card_new(void);
int card_write(card *c, card_tag tag, const void *data);
void *card_read(card *c, card_tag tag);
int card_config(card *c, int option, ...);
void card_move(card *c, void *to);
void card_keep(card *c, void *item);
void card_load(card *c, const void *data, size_t size);
void card_each(card *c, void (*visit)(void *), void *arg);
void card_log(card *c, const char *format, ...);
int card_sum(int count, ...);
`;
const SOURCE = `#include "card.h"
card *card_new(void) { return 0; }
int card_write(card *c, card_tag tag, const void *data) { return 0; }
void *card_read(card *c, card_tag tag) { return 0; }
int card_config(card *c, int option, ...) { return 0; }
void card_move(card *c, void *to) {}
void card_keep(card *c, void *item) {}
void card_load(card *c, const void *data, size_t size) {}
void card_each(card *c, void (*visit)(void *), void *arg) {}
void card_log(card *c, const char *format, ...) {}
int card_sum(int count, ...) { return 0; }
`;
const CALLER = `#include <assert.h>
#include "not_installed.h"
#include "card.h"
typedef unsigned short u16;
struct secret { int code; };
static void visit(void *arg) {}
static void put(card *c, card_tag tag) { u16 size = 1; card_write(c, tag, &size); }
int main(int argc, char **argv) {
  card *c = card_new();
  card_point point, *found;
  double scale[3];
  card_list list = 0;
  struct secret secret;
  unsigned char raw[8];
  int previous;
  float other;
  missing_type broken = missing_call(c);
  card_write(c, TAG_ORIGIN, &point);
  assert(card_write(c, TAG_CORNER, (void *)&point));
  card_write(c, TAG_CORNER, NULL);
  card_write(c, TAG_SCALE, scale);
  card_write(c, TAG_LIST, list);
  card_write(c, TAG_SECRET, &secret);
  card_write(c, TAG_RAW, raw);
  card_write(c, argc, &other);
  put(c, TAG_DEPTH);
  put(c, TAG_WIDTH);
  found = card_read(c, TAG_ORIGIN);
  const card_point *corner = card_read(c, TAG_CORNER);
  other = *(double *)card_read(c, TAG_SCALE);
  /* card_config(c, OPT_TRACE, 1.5); */
  card_config(c, OPT_FAST, 1, &previous);
  card_config(c, OPT_STRICT, 1, 0);
  card_config(c, OPT_LOG, NULL, (void *)0);
  card_config(c, OPT_LOG, 0, 0);
  card_config(c, OPT_TITLE, "title");
  card_config(c, OPT_RESET);
  card_config(c, OPT_LOG, visit, &point);
  card_move(c, &point);
  card_keep(c, &point);
  card_keep(c, &previous);
  card_load(c, &point, sizeof point);
  card_each(c, visit, &point);
  card_log(c, "%d", 1);
  return card_sum(2, 10, 20);
}
`;

let forms;
const formsOf = (name) =>
  forms.filter((form) => form.function === name).map((form) => [signatureOf({ ...form, name }), form.selector]);
const under = (...constants) => ({ index: 1, constants });

beforeAll(async () => {
  const folder = folderWith({ 'card.h': HEADER, 'card.c': SOURCE, 'tests/use.c': CALLER });
  const { machine, library } = await openProject({ folder, progress });
  const { functions } = await readApi(machine, library);
  forms = readCallForms(new HeaderSet(new Libclang(machine.toolchain), library), functions);
});

test('a void pointer gets the public type that goes with each constant, also through a wrapper', () => {
  expect(formsOf('card_write')).toEqual([
    ['int card_write(card *c, card_tag tag, const unsigned short *data)', under('TAG_DEPTH', 'TAG_WIDTH')],
    ['int card_write(card *c, card_tag tag, const card_point *data)', under('TAG_CORNER', 'TAG_ORIGIN')],
    ['int card_write(card *c, card_tag tag, const double *data)', under('TAG_SCALE')],
    ['int card_write(card *c, card_tag tag, card_list data)', under('TAG_LIST')],
  ]);
  const scale = forms.find(({ selector }) => selector?.constants.includes('TAG_SCALE'));
  expect(scale).toMatchObject({ file: 'tests/use.c', line: 21 });
  expect(scale.params[2].type.length).toBe(3);
});

test('a result gets the type that it is assigned or cast to', () => {
  expect(formsOf('card_read')).toEqual([
    ['card_point *card_read(card *c, card_tag tag)', under('TAG_CORNER', 'TAG_ORIGIN')],
    ['double *card_read(card *c, card_tag tag)', under('TAG_SCALE')],
  ]);
});

test('extra arguments are appended, and a 0 is a null pointer where like calls pass a pointer', () => {
  expect(formsOf('card_config')).toEqual([
    ['int card_config(card *c, int option, int value, int *previous)', under('OPT_FAST', 'OPT_STRICT')],
    ['int card_config(card *c, int option, const char *text)', under('OPT_TITLE')],
    ['int card_config(card *c, int option)', under('OPT_RESET')],
  ]);
});

test('a pointer that always has one type needs no selector', () => {
  expect(formsOf('card_move')).toEqual([['void card_move(card *c, card_point *to)', undefined]]);
});

test('items of any type, buffers, contexts, formats and counted lists have no form', () => {
  expect(['card_keep', 'card_load', 'card_each', 'card_log', 'card_sum'].flatMap(formsOf)).toEqual([]);
});
