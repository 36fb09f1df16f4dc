// Wrong results that an ordinary rule sees, once the search reaches a state that no branch leads to.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { folderWith, written } from '../../support/projects.js';

const FILES = {
  'till.h': `#include <stddef.h>
#include <stdint.h>
/** Encodes a sum for the wire. */
uint64_t till_encode_sum(int64_t sum);
/** The inverse of till_encode_sum. */
int64_t till_decode_sum(uint64_t code);

typedef struct till till;
till *till_new(void);
void till_free(till *self);
/** Adds a coin. */
void till_add(till *self, uint8_t coin);
/** Returns the number of coins. */
size_t till_size(const till *self);
/** Returns a copy. */
till *till_copy(const till *self);

typedef struct { int8_t shelf; int64_t price; int16_t weight; } till_item;
/** Returns the largest price, or 0. */
int64_t till_dearest(const till_item *items, size_t count);
`,
  'till.c': `#include <stdlib.h>
#include "till.h"
uint64_t till_encode_sum(int64_t sum) { return (uint64_t)sum << 1 ^ (uint64_t)(sum >> 63); }
int64_t till_decode_sum(uint64_t code) {
  uint64_t half = code >> 1;
  return (int64_t)((half - ((half + 1) >> 63)) ^ -(code & 1));
}
struct till { size_t coins; };
till *till_new(void) { return calloc(1, sizeof(till)); }
void till_free(till *self) { free(self); }
void till_add(till *self, uint8_t coin) { self->coins++; }
size_t till_size(const till *self) { return self->coins; }
till *till_copy(const till *self) {
  till *copy = till_new();
  copy->coins = self->coins % 50;
  return copy;
}
int64_t till_dearest(const till_item *items, size_t count) {
  int64_t most = 0;
  for (size_t at = 0; at < count; at++) if (items[at].price > most) most = items[at].price;
  return most;
}
`,
};

let run;
beforeAll(async () => {
  run = await written(folderWith(FILES), '--runs', '12000', '--jobs', '1');
});

function witnessOf(name) {
  const { id } = run.summary.findings.find(({ functions }) => functions.includes(name));
  const file = readdirSync(run.out, { recursive: true }).find((each) => each.includes(id) && each.endsWith('.c'));
  return readFileSync(join(run.out, file), 'utf8');
}

test('the ends of a 64-bit type go through a round trip exactly', () => {
  // The sum is written out, or is the price of the only item.
  expect(witnessOf('till_decode_sum')).toMatch(
    /till_encode_sum\(LONG_M(?:AX|IN)\)|\{\{[^,]+, LONG_MAX, [^,]+\}\};\s+int64_t (\w+) = till_dearest\(\w+, 1\);[^;]*till_encode_sum\(\1\)/,
  );
});

test('an object is grown past a size in its code', () => {
  expect(witnessOf('till_copy')).toMatch(/till_add\(/);
  expect(run.summary.findings).toHaveLength(2);
});

test('an array of structs is laid out as the compiler does, and printed row by row', () => {
  const [, rows, dearest] = /till_item \w+\[\] = \{(\{.*\})\};\s+CHECK_INT\(till_dearest\(\w+, \d\), ([1-9]\d*)\)/.exec(
    run.text,
  );
  expect([...rows.matchAll(/\{[^,]+, ([^,]+), [^,]+\}/g)].map(([, price]) => price)).toContain(dearest);
});
