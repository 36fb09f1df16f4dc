// Faults that no branch leads to, that an optimised build removes, or that no sanitizer reports.
import { beforeAll, describe, expect, test } from 'vitest';
import { runWitness } from '../../../src/findings/run-witness.js';
import { openProject, siteFor } from '../../../src/pipeline/stages/build.js';
import { folderWith, progress } from '../../support/projects.js';
import { triaged } from '../../support/triaged.js';

const HEADER = `#include <stddef.h>
typedef struct till till;
/** Opens an empty till. */
till *till_new(void);
/** Frees the till. */
void till_free(till *t);
/** Rings up a sale. */
void till_ring(till *t, unsigned char cents);
/** Returns the smallest sale so far. */
int till_smallest(const till *t);
/** Adds a coupon, and returns how many there are. The till holds any number. */
int till_add_coupon(till *t, short cents);
/** Adds a clerk, unless there is one with that name. The till holds any number. */
void till_add_clerk(till *t, const char *name);
/** Returns how many different digits a receipt has. */
int receipt_digits(const char *receipt);
/** Returns the first character of a receipt of any length. */
int receipt_mark(const char *receipt);

typedef struct shelf shelf;
/** Makes a shelf with four places. */
shelf *shelf_new(void);
/** Frees the shelf. */
void shelf_free(shelf *s);
/** Puts a value in a place. */
void shelf_put(shelf *s, unsigned place, int value);
/** Returns the value in a place. */
int shelf_get(const shelf *s, unsigned place);
/** Returns the bytes of the shelf's tag, of which there are two. */
const char *shelf_tag(const shelf *s);
/** Returns a number that no other call has returned. */
long shelf_ticket(shelf *s);
/** Reads a digit. Returns 0 on success, and -1 on failure. */
int digit_parse(const char *text, int *value);
`;

const source = (isMended) => `#include <stdlib.h>
#include <string.h>
#include "till.h"
struct till { int smallest, coupon_count, clerk_count; short *coupons; unsigned *clerks; };
till *till_new(void) {
  till *t = malloc(sizeof *t);
  ${isMended ? 't->smallest = 256;' : ''}
  t->coupon_count = t->clerk_count = 0;
  t->coupons = malloc(256 * sizeof(short));
  t->clerks = malloc(32 * sizeof(unsigned));
  return t;
}
void till_free(till *t) { if (t) free(t->coupons), free(t->clerks); free(t); }
void till_ring(till *t, unsigned char cents) { if (cents < t->smallest) t->smallest = cents; }
int till_smallest(const till *t) { return t->smallest; }
int till_add_coupon(till *t, short cents) { t->coupons[t->coupon_count] = cents; return ++t->coupon_count; }
void till_add_clerk(till *t, const char *name) {
  unsigned hash = 0;
  while (*name) hash = hash * 131 + *name++;
  for (int at = 0; at < t->clerk_count; at++) if (t->clerks[at] == hash) return;
  t->clerks[t->clerk_count++] = hash;
}
int receipt_digits(const char *receipt) {
  unsigned char seen[10]${isMended ? ' = {0}' : ''};
  int count = 0;
  for (; *receipt; receipt++) if (*receipt >= '0' && *receipt <= '9' && !seen[*receipt - '0']) seen[*receipt - '0'] = 1, count++;
  return count;
}
int receipt_mark(const char *receipt) { char *copy = malloc(4); strcpy(copy, receipt); free(copy); return *receipt; }

struct shelf { int *places; char *tag; };
shelf *shelf_new(void) {
  shelf *s = malloc(sizeof *s);
  s->places = malloc(4 * sizeof(int));
  s->tag = memcpy(malloc(8), "ab", 2);
  s->tag[7] = 0;
  return s;
}
void shelf_free(shelf *s) { if (s) free(s->places), free(s->tag); free(s); }
void shelf_put(shelf *s, unsigned place, int value) { s->places[place % 4] = value; }
int shelf_get(const shelf *s, unsigned place) { return s->places[place % 4]; }
const char *shelf_tag(const shelf *s) { return s->tag; }
long shelf_ticket(shelf *s) { static long last; return ++last + ((long)s & 0xff0); }
static int digit_of(const char *text, int *digit) { return *text >= '0' && *text <= '9' ? (*digit = *text - '0', 0) : -1; }
int digit_parse(const char *text, int *value) { int digit, status = digit_of(text, &digit); *value = digit; return status; }
`;
const library = (isMended) => folderWith({ 'till.h': HEADER, 'till.c': source(isMended) });

describe('a library whose faults hide from coverage and sanitizers', () => {
  let findings;
  let doubtful;
  const about = (name) => [...findings, ...doubtful].find(({ functions }) => functions[0] === name);
  beforeAll(async () => {
    ({ findings, doubtful } = await triaged(library(false), { runs: '3000', seed: '1' }));
  });

  test('an overrun of a block that is freed unread is a crash', () => {
    expect(about('receipt_mark').happened).toContain('heap-buffer-overflow');
  });

  test('an overrun by the 257th call is a loop of 257, whatever the call returns', () => {
    expect(about('till_add_coupon').source).toMatch(/round < 257; round\+\+\) \{\s+till_add_coupon\(\w+, -?\d+\);/);
  });

  test('a loop counts its keys where equal ones add nothing', () => {
    expect(about('till_add_clerk').source).toMatch(/round < 33;[^}]+till_add_clerk\(\w+, keys\[round\]\);/);
  });

  test('an unset field and an unset local are findings, and room, leftovers and counters are not listed', () => {
    const unset = (list) =>
      list.filter(({ family }) => family.startsWith('uninitialised')).map((each) => each.functions);
    expect(unset(findings)).toEqual([['receipt_digits'], ['till_smallest', 'till_new']]);
    expect(unset(doubtful)).toEqual([]);
  });

  test('their witnesses pass once the memory is set', async () => {
    const site = await siteFor(await openProject({ folder: library(true), progress }), 'sanitized', folderWith());
    for (const name of ['receipt_digits', 'till_smallest'])
      expect(await runWitness(site, { file: `${name}.c`, source: about(name).source })).toEqual({ kind: 'passes' });
  });
});
