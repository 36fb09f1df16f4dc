import { beforeAll, describe, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { printExpression } from '../../../src/program/expression.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { NULL, number, refTo } from '../../../src/program/sequence.js';
import { draftTests } from '../../../src/suite/assert/draft.js';
import { folderWith, progress } from '../../support/projects.js';

const SHELF_H = `#include <stddef.h>
#define NEVER_NULL(n) __attribute__((nonnull(n)))
#define SHELF_OAK 1
#define SHELF_PINE 2
#define SHELF_E_FULL (-3)
typedef struct shelf shelf;
typedef struct { int width, depth; } shelf_size;
__attribute__((malloc)) shelf *shelf_new(int wood);
void shelf_free(shelf *s);
int shelf_count(const shelf *s);
int shelf_get(const shelf *s, int at);
int shelf_peek(const shelf *s, int at);
int shelf_wrap(const shelf *s, int at);
int shelf_push(shelf *s, int book);
int shelf_pop(shelf *s);
int shelf_level(int level);
int shelf_sum(const shelf *s, int count);
int shelf_find(const shelf *s, int book);
int shelf_price(int wood);
int shelf_split(int total, int parts);
int shelf_fill(int *books, int count);
int shelf_row(int row);
int shelf_tilt(int degrees);
int shelf_area(const shelf_size *size);
int shelf_label(shelf *s, const char *label, int *_Nullable length) NEVER_NULL(2);
int shelf_first(const int books[static 2]);
void shelf_measure(const shelf *s, shelf_size *size);
void shelf_turn(shelf_size *size);
int shelf_weigh(unsigned char *bytes, size_t length);
void shelf_stamp(const shelf *s, char *mark);
void shelf_visit(shelf *s, void (*visit)(shelf *));
typedef enum { MARK_NONE, MARK_COLOUR, MARK_SPOT, MARK_WEIGHT } mark_kind;
typedef struct { mark_kind kind; union { int rgb; struct { short x, y; } at; double weight; const char *spare; } u; } mark;
int shelf_mark(const char *text, mark *out);
int shelf_slot(int slot);
char *shelf_new_label(void);
#define shelf_back(s, at) ((at) < 0 ? 0 : shelf_get((s), (at)))
#define shelf_front(at, s) shelf_get((s), (at))
`;

const SHELF_C = `#define NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include "shelf.h"
#include "inner.h"
#define REQUIRE(c) do { if (!(c)) give_up(); } while (0)
#define UNLIKELY(c) __builtin_expect(!!(c), 0)
struct shelf { int count, secret, books[8]; const char *label; };
static const int PRICES[4] = {0, 5, 7, 9};
shelf *shelf_new(int wood) { return wood == SHELF_OAK || wood == SHELF_PINE ? calloc(1, sizeof(shelf)) : NULL; }
void shelf_free(shelf *s) { release(s); }
int shelf_count(const shelf *s) { return s ? s->count : 0; }
int shelf_get(const shelf *s, int at) {
  int copy;
  copy = at;
  if (UNLIKELY(!s || copy >= s->count)) return -1;
  return s->books[copy];
}
int shelf_peek(const shelf *s, int at) {
  if (is_inside(at, s->count)) return s->books[at];
  return 0;
}
int shelf_wrap(const shelf *s, int at) { return (unsigned)at < 8 ? s->books[at] : 0; }
int shelf_push(shelf *s, int book) {
  assert(s->count <= 8);
  if (s->count == 8) return SHELF_E_FULL;
  s->books[s->count++] = book;
  assert(s->count > 0);
  return 0;
}
int shelf_pop(shelf *s) {
  assert(s->count > 0 && "empty");
  assert(s->secret == 0);
  return s->books[--s->count];
}
int shelf_level(int level) {
  if (level > 3) level = 3;
  return PRICES[level];
}
int shelf_sum(const shelf *s, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += s->books[i];
  return sum;
}
int shelf_find(const shelf *s, int book) {
  for (int i = 0; i < s->count; i++) if (s->books[i] == book) return i;
  return -1;
}
int shelf_price(int wood) {
  switch (wood) {
    case SHELF_OAK: case SHELF_PINE: break;
    default: return -1;
  }
  return PRICES[wood];
}
int shelf_split(int total, int parts) { REQUIRE(parts > 0); return total / parts; }
int shelf_fill(int *books, int count) {
  if (count == 0) return 0;
  assert(books);
  return books[0] = count;
}
int shelf_row(int row) {
  if (row > 4) return -1;
  assert(row < 4);
  return PRICES[row];
}
int shelf_tilt(int degrees) { return shelf_split(90, 3) + checked_angle(degrees + 1); }
int shelf_area(const shelf_size *size) { assert(size->width > 0); return 100 / size->width; }
int shelf_label(shelf *s, const char *label, int *_Nullable length) {
  s->label = label;
  if (length) *length = (int)strlen(label);
  return 0;
}
int shelf_first(const int books[static 2]) { return books[0]; }
void shelf_measure(const shelf *s, shelf_size *size) { clear(size, sizeof *size); size->width = s->count; }
void shelf_turn(shelf_size *size) { size->depth = size->width; }
int shelf_weigh(unsigned char *bytes, size_t length) {
  int sum = 0;
  while (length--) sum += *bytes++;
  return sum;
}
void shelf_stamp(const shelf *s, char *mark) { strcpy(mark, s->count ? "full" : "bare"); }
void shelf_visit(shelf *s, void (*visit)(shelf *)) { s->secret = 0; visit(s); }
static void set_kind(mark *out, mark_kind kind) { out->kind = kind; }
int shelf_mark(const char *text, mark *out) {
  switch (text[0]) {
    case '#': out->kind = MARK_COLOUR; out->u.rgb = text[1]; return 1;
    case '@': *out = (mark){.kind = MARK_SPOT, .u.at = {1, 2}}; return 1;
  }
  set_kind(out, MARK_WEIGHT);
  out->u.weight = 0.5;
  return 0;
}
char *shelf_new_label(void) { return calloc(1, 1); }
int shelf_slot(int slot) { EXPECT(slot < 3); return PRICES[slot]; }
`;

const INNER_H = `#include <stddef.h>
#ifdef SHELF_DEBUG
#define EXPECT(c) assert(c)
#else
#define EXPECT(c) \\
  ((void)0)
#endif
void give_up(void);
void release(void *memory);
void clear(void *memory, size_t size);
int is_inside(int at, int count);
int checked_angle(int angle);
`;

const INNER_C = `#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include "inner.h"
void give_up(void) { abort(); }
void release(void *memory) { free(memory); }
void clear(void *memory, size_t size) { memset(memory, 0, size); }
int is_inside(int at, int count) { return at >= 0 && at < count; }
int checked_angle(int angle) { assert(angle <= 90); return angle; }
`;

const RING_HPP = `#pragma once
namespace ring {
struct Full {};
template <class T> class Store {
public:
    T &at(unsigned index) { if (index >= size) throw Full(); return items[index]; }
    T items[4] = {};
    unsigned size = 0;
};
[[noreturn]] void fail();
template <class T> class Ring {
public:
    unsigned size() const { return store.size; }
    bool empty() const { return size() == 0; }
    void push(T item) { if (store.size < 4) store.items[store.size++] = item; }
    T at(unsigned index) { return store.at(index); }
    T operator[](unsigned index) const { if (!(index < size())) fail(); return store.items[index]; }
    T pop() { empty() ? fail() : void(); return store.items[--store.size]; }
private:
    Store<T> store;
};
using Numbers = Ring<int>;
class Tag {
public:
    explicit Tag(const char *text);
    int scaled(int by, int *out) const;
private:
    const char *text;
};
}
`;

const RING_CPP = `#include <stdlib.h>
#include "ring.hpp"
void ring::fail() { abort(); }
ring::Tag::Tag(const char *text) : text(text) {}
int ring::Tag::scaled(int by, int *out) const {
    if (by < 1 || out == nullptr) return -1;
    *out = text[0] / by;
    return 0;
}
`;

let spec;
let harness;
const open = (files) => async () => {
  ({ spec, harness } = await openSubject({ folder: folderWith(files), progress }));
};
const functionOf = (name) => spec.api.functions.find((each) => each.name === name);
const factsOf = (name, index) => functionOf(name).code.params[index];
const checksOf = (name, index) =>
  factsOf(name, index).checks.map(({ kind, of, bounds = [] }) => [kind, of, ...bounds].join(' '));
const effectsOf = (name, index) =>
  Object.entries(factsOf(name, index).effects).flatMap(([effect, holds]) => (holds ? [effect] : []));
const printed = (name, expression) =>
  expression &&
  printExpression(
    expression,
    functionOf(name).params.map((param) => param.name),
  );
const preconditionsOf = (name, index) =>
  factsOf(name, index)
    .checks.filter(({ kind }) => kind === 'assertion')
    .map(({ precondition }) => printed(name, precondition));

describe('a C library', () => {
  beforeAll(
    open({
      'include/shelf.h': SHELF_H,
      'src/shelf.c': SHELF_C,
      'src/inner.h': INNER_H,
      'src/inner.c': INNER_C,
      'tests/use.c': 'int main(void) {\n  shelf_label(shelf_new(1), "a", NULL);\n  return shelf_split(6, 2);\n}\n',
    }),
  );

  test.each([
    ['a copy, inside a macro', 'shelf_get', 1, ['guard value above']],
    ['a pointer and its object', 'shelf_get', 0, ['guard null', 'guard state']],
    ["a macro's own positions", 'shelf_front', 0, ['guard value above']],
    ['a predicate in another file', 'shelf_peek', 1, ['guard value below above']],
    ['an unsigned comparison', 'shelf_wrap', 1, ['guard value below above']],
    ['a correction', 'shelf_level', 0, ['guard value above']],
    ['a switch with a default', 'shelf_price', 0, ['guard value below above']],
    ['an optional output', 'shelf_label', 2, ['guard null']],
    ["a loop's limit", 'shelf_sum', 1, []],
    ['what a loop looks for', 'shelf_find', 1, []],
    ['a macro that gives up', 'shelf_split', 1, ['assertion value below']],
  ])('checks: %s', (_, name, index, checks) => expect(checksOf(name, index)).toEqual(checks));

  test('a check has its text and place', () => {
    expect(factsOf('shelf_back', 1).checks[0]).toMatchObject({ text: 'shelf_back(s, at)', file: 'include/shelf.h' });
    expect(factsOf('shelf_split', 1).checks[0]).toMatchObject({ text: 'parts > 0', file: 'src/shelf.c', line: 57 });
    expect(factsOf('shelf_tilt', 0).checks[0]).toMatchObject({ text: 'angle <= 90', file: 'src/inner.c', line: 9 });
  });

  test.each([
    ['an argument', 'shelf_split', 1, ['parts > 0']],
    ['an argument that is handed on', 'shelf_tilt', 0, ['degrees + 1 <= 90']],
    ['after an early return', 'shelf_fill', 0, ['count == 0 || books != NULL']],
    ['a macro that this build switches off', 'shelf_slot', 0, ['slot < 3']],
    ['a public field', 'shelf_area', 0, ['size->width > 0']],
    ['state with a getter, and state with none', 'shelf_pop', 0, ['shelf_count(s) > 0', undefined]],
    ['an invariant and a postcondition', 'shelf_push', 0, [undefined, undefined]],
    ['what a guard has let through', 'shelf_row', 0, [undefined]],
  ])('preconditions: %s', (_, name, index, all) => expect(preconditionsOf(name, index)).toEqual(all));

  test('attributes are read through macros', () => {
    expect(functionOf('shelf_label').code.params.map(({ nullability }) => nullability)).toEqual([
      undefined,
      'never',
      'allowed',
    ]);
    expect(factsOf('shelf_first', 0).nullability).toBe('never');
    expect([functionOf('shelf_new'), functionOf('shelf_free')].map(({ code }) => code.allocates)).toEqual([
      true,
      undefined,
    ]);
  });

  test.each([
    ['shelf_measure', 0, ['reads']],
    ['shelf_measure', 1, ['writes']],
    ['shelf_turn', 0, ['reads', 'writes']],
    ['shelf_weigh', 0, ['reads']],
    ['shelf_stamp', 1, ['writes']],
    ['shelf_free', 0, ['frees']],
    ['shelf_label', 1, ['reads', 'keeps']],
    ['shelf_front', 1, ['reads']],
  ])('the effects of %s on parameter %i', (name, index, effects) => expect(effectsOf(name, index)).toEqual(effects));

  test('a pointer that is kept names its holder', () => expect(factsOf('shelf_label', 1).keptBy).toBe(0));

  test('what a callback does with a pointer is not known', () => {
    expect(factsOf('shelf_visit', 0).effects).toBeUndefined();
    expect(factsOf('shelf_visit', 0).someEffects).toEqual({ writes: true });
  });

  test("the project's own calls are counted", () => {
    expect(functionOf('shelf_split').code.callers).toEqual({ outside: 1, inside: 1 });
    expect(spec.get('shelf_split').contract.roles[1].samples).toEqual([2]);
  });

  test('a struct is filled only if every field is set', () => {
    expect(factsOf('shelf_measure', 1).fills).toBe(true);
    expect(factsOf('shelf_turn', 0).fills).toBeUndefined();
  });

  test("a union's members go with the tags that the code sets beside them, or else with the tags' names", () => {
    const { unionMembers } = spec.api.records.find(({ name }) => name === 'mark');
    expect(unionMembers.map(({ name, live }) => [name, live.tag, ...live.values.map((each) => each.name)])).toEqual([
      ['u.rgb', 'kind', 'MARK_COLOUR'],
      ['u.at.x', 'kind', 'MARK_SPOT'],
      ['u.at.y', 'kind', 'MARK_SPOT'],
      ['u.weight', 'kind', 'MARK_WEIGHT'],
    ]);
  });

  describe('the first guess', () => {
    const contractOf = (name) => spec.get(name).contract;

    test('keeps to assertions, with their place as the evidence', () => {
      expect(contractOf('shelf_pop').requires.map((each) => printed('shelf_pop', each))).toEqual([
        'shelf_count(s) > 0',
      ]);
      expect(contractOf('shelf_split').evidence).toContainEqual(
        expect.objectContaining({
          claim: 'requires parts > 0',
          source: 'code',
          detail: 'src/shelf.c:57: parts > 0',
        }),
      );
    });

    test('passes NULL where it is declared nullable', () => expect(contractOf('shelf_label').acceptsNull).toEqual([2]));

    test('takes what is only read for an input, and what is only written for an output', () => {
      expect(contractOf('shelf_weigh').roles[0]).toMatchObject({ kind: 'bytes', style: 'data' });
      expect(contractOf('shelf_stamp').roles[1].kind).toBe('output');
    });

    test('frees a string only after the object that keeps it', () => {
      const [shelf, label] = [refTo({ step: 0 }), refTo({ step: 1 })];
      const { cleanup } = withCleanup(spec, [
        { id: 0, op: 'shelf_new', args: [number(1)] },
        { id: 1, op: 'shelf_new_label', args: [] },
        { id: 2, op: 'shelf_label', args: [shelf, label, NULL] },
      ]);
      expect(cleanup.map(({ args }) => args[0])).toEqual([shelf, label]);
    });

    test('sets no field of a struct that is only written', () => {
      expect(contractOf('mark.kind=').unusable).toBe("the field is the library's to set");
      expect(contractOf('shelf_size.width,depth=').unusable).toBeUndefined();
    });

    test('gives tests that assert each result in an out-struct, with the live member of its union', async () => {
      const decode = (id, text) => ({ id, op: 'shelf_mark', args: [{ kind: 'text', text }, refTo({ step: 0 })] });
      const sequence = withCleanup(spec, [{ id: 0, op: 'mark{}', args: [] }, decode(1, '#a'), decode(2, '@')]);
      const [drafted] = await withRunner(harness, (runner) => draftTests(spec, runner, [sequence], new Set()));
      expect(drafted.sequence.steps.map(({ op }) => op)).toEqual([
        ...['mark{}', 'shelf_mark', 'mark.kind', 'mark.u.rgb'],
        ...['shelf_mark', 'mark.kind', 'mark.u.at.x', 'mark.u.at.y'],
      ]);
    });
  });

  test('the constants that a function compares with and returns are noted', () => {
    expect(factsOf('shelf_new', 0).comparedWith).toEqual(['SHELF_OAK', 'SHELF_PINE']);
    expect(functionOf('shelf_push').code.returns).toEqual({ names: ['SHELF_E_FULL'], isNegative: false });
    expect(functionOf('shelf_find').code.returns.isNegative).toBe(true);
  });
});

describe('a C++ library', () => {
  beforeAll(open({ 'ring.hpp': RING_HPP, 'ring.cpp': RING_CPP }));

  test("a method's object is at position 0", () => {
    expect([0, 1, 2].map((index) => checksOf('ring::Tag::scaled', index))).toEqual([
      [],
      ['guard value below'],
      ['guard null'],
    ]);
  });

  test('effects are read of constructors, methods and instances', () => {
    expect(effectsOf('ring::Tag::Tag(const char *)', 0)).toEqual(['keeps']);
    expect(effectsOf('ring::Tag::scaled', 2)).toEqual(['writes']);
    expect(effectsOf('ring::Numbers::push', 0)).toEqual(['reads', 'writes']);
    expect(effectsOf('ring::Numbers::empty', 0)).toEqual(['reads']);
  });

  test("a parameter is followed into a template's instances, where a throw refuses", () => {
    expect(checksOf('ring::Numbers::at', 1)).toEqual(['guard value above']);
  });

  test("an assertion on what the class's methods show is a precondition", () => {
    expect(preconditionsOf('ring::Numbers::operator[]', 1)).toEqual(['index < ring::Numbers::size(numbers)']);
    expect(preconditionsOf('ring::Numbers::pop', 0)).toEqual(['ring::Numbers::empty(numbers) == 0']);
  });
});
