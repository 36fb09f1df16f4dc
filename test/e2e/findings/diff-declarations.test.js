// Changes to the headers that no call shows, and new functions that fail.
import { describe, expect, test } from 'vitest';
import { isRespelling } from '../../../src/findings/diff/expansions.js';
import { changed, diff } from '../../support/changes.js';

test.each([
  ['(($1)+1)', '((($1)) + (1))', true],
  ['$1 * 2', '(($1) * 2)', true],
  ['(($1) * 2 + 1)', '((($1) * 2) + 1)', true],
  ['f($1, 2)', '(f(($1), (2)))', true],
  ['do { f($1); } while (0)', 'do { (f(($1))); } while ((0))', true],
  ['(($1)+1)', '(($1)+2)', false],
  ['(($1) * 2)', '($1 * 2)', false],
  ['(($1) + 2)', '($1) + 2', false],
  ['(($1) * 2 + 1)', '(($1) * (2 + 1))', false],
  ['(9 - ($1) - 1)', '(9 - (($1) - 1))', false],
  ['f($1)[1]', 'f($1[1])', false],
  ['(*($1)).x', '*($1).x', false],
  ['puts("a b")', 'puts("ab")', false],
])('%s to %s is a respelling: %s', (old, now, expected) => {
  expect(isRespelling(old, now)).toBe(expected);
});

const reasons = ({ declarations }) => declarations.map(({ reason }) => reason);

test('macros, typedefs and fields that changed are named, and those that are only respelled are not', async () => {
  const base = {
    'oven.h': `#include <assert.h>
#define OVEN_VERSION 3
#define OVEN_AT_LEAST(v) (OVEN_VERSION >= (v))
#define OVEN_API extern
#define OVEN_TRAYS(n) ((n) + 1)
#define OVEN_HALF(n) ((n) / 2)
#define OVEN_TWICE(n) ((n) * 2)
#define OVEN_CHECK(n) assert(n)
#define OVEN_COLD {0, 1}
typedef long oven_ticks;
typedef struct { unsigned fan : 1; unsigned lamp : 1; } oven_flags;
typedef struct { unsigned rack : 3; } oven_slot;
typedef struct { int heat; } oven_reading;
typedef struct { union { int low; struct { short a, b; } pair; }; } oven_band;
typedef struct { unsigned minutes; struct { int on; } bell; } oven_timer;
typedef struct { oven_timer *timer; } oven_panel;
int oven_doors(void);
`,
    'oven.c': '#include "oven.h"\nint oven_doors(void) { return 1; }\n',
  };
  const head = changed(
    base,
    ['VERSION 3', 'VERSION 4'],
    ['API extern', 'API'],
    ['+ 1)', '+ 2)'],
    ['#define OVEN_HALF(n) ((n) / 2)\n', ''],
    ['TWICE(n) ((n) * 2)', 'TWICE(count) (((count)) * (2))'],
    ['{0, 1}', '{0, 2}'],
    ['typedef long oven_ticks;\n', ''],
    ['fan : 1; unsigned lamp', 'lamp : 1; unsigned fan'],
    ['rack : 3', 'rack : 4'],
    ['int heat', 'float heat'],
    ['a, b', 'b, a'],
    ['struct { unsigned minutes', 'struct oven_timer_s { unsigned int minutes'],
  );
  const summary = await diff(base, head, '--runs', '100');
  expect(reasons(summary)).toEqual([
    'OVEN_TRAYS($1) is (($1) + 1) in BASE, and (($1) + 2) in HEAD',
    'OVEN_HALF($1) is (($1) / 2) in BASE, and gone in HEAD',
    'OVEN_COLD is {0, 1} in BASE, and {0, 2} in HEAD',
    'the type oven_ticks is long in BASE, and gone in HEAD',
    'the first bit of fan in oven_flags is 0 in BASE, and 1 in HEAD',
    'the width of rack in oven_slot is 3 in BASE, and 4 in HEAD',
    'the type of heat in oven_reading is int in BASE, and float in HEAD',
    'the offset of pair.a in oven_band is 0 in BASE, and 2 in HEAD',
  ]);
  expect([summary.exitCode, summary.verdict]).toEqual([1, 'different']);
});

test('in C++, so are aliases and the default values of fields, but no private part', async () => {
  const base = {
    'mill.hpp': `namespace mill {
using Grams = int;
struct Sieve { int mesh = 40; };
struct Stone { double gap = 0.5; };
template <class T> struct Sack { T load; bool tied = true; };
struct Wheel { int spokes = 8; double rim = 1.0; const char *name = nullptr; };
class Gear { int teeth = 1; public: int turns = 2; };
inline int sails() { return 4; }
}
`,
  };
  const head = changed(
    base,
    ['using Grams = int;', ''],
    ['40', '60'],
    ['0.5', '0.25'],
    ['true', 'false'],
    ['spokes = 8; double rim = 1.0; const char *name = nullptr', 'spokes{2 * 4}; double rim{1.}; const char *name{}'],
    ['int teeth = 1', 'long teeth = 3'],
  );
  expect(reasons(await diff(base, head, '--runs', '100'))).toEqual([
    'the type mill::Grams is int in BASE, and gone in HEAD',
    'the default of mesh in mill::Sieve is 40 in BASE, and 60 in HEAD',
    'the default of gap in mill::Stone is 0.5 in BASE, and 0.25 in HEAD',
    'the default of tied in mill::Sack is 1 in BASE, and 0 in HEAD',
  ]);
});

describe('a new function', () => {
  const base = {
    'jar.h': `typedef struct jar jar;
jar *jar_new(void);
void jar_free(jar *jar);
void jar_add(jar *jar, unsigned char grams);
`,
    'jar.c': `#include <stdlib.h>
#include <string.h>
#include "jar.h"
struct jar { unsigned count, sum; char *label; };
jar *jar_new(void) { jar *made = calloc(1, sizeof *made); made->label = malloc(8); return made; }
void jar_free(jar *jar) { if (jar) free(jar->label); free(jar); }
void jar_add(jar *jar, unsigned char grams) { jar->count++; jar->sum += grams; }
`,
  };
  const adding = (...functions) => ({
    'jar.h': base['jar.h'] + functions.map(([head]) => `${head};\n`).join(''),
    'jar.c': base['jar.c'] + functions.map(([head, body]) => `${head}\n{\n${body}\n}\n`).join(''),
  });
  const count = ['unsigned jar_count(const jar *jar)', 'return jar->count;'];

  test('is broken if it never returns, and differs if a regular call crashes, in public too', async () => {
    const head = adding(
      count,
      ['void jar_wipe(jar *jar)', 'memset(jar->label, 0, 9);'],
      ['unsigned jar_mean(const jar *jar)', 'return jar->sum / jar->count;'],
    );
    const summary = await diff(base, head, '--runs', '1200', '--public', '--fail-on', 'broken');
    expect(summary.findings.toSorted((a, b) => a.id.localeCompare(b.id))).toMatchObject([
      { cause: 'jar_mean', isBroken: false, remark: expect.stringMatching(/another call/) },
      { cause: 'jar_wipe', isBroken: true, head: expect.stringMatching(/heap-buffer-overflow/) },
    ]);
    expect(summary).toMatchObject({ exitCode: 1, withheld: 0, unreachedLines: [] });
    expect(summary.changed.filter(({ isReached }) => !isReached)).toEqual([]);
  });

  test('is not blamed for a NULL, an extreme, a guessed size or a documented stop', async () => {
    const head = adding(
      count,
      ['int jar_double(int grams)', 'return grams * 2;'],
      ['void jar_map(const jar *jar, unsigned char *cells)', 'memset(cells, jar->count, 1 << 20);'],
      ['/* Aborts the program. */\nvoid jar_drop(jar *jar)', 'abort();'],
    );
    const summary = await diff(base, head, '--runs', '1200');
    expect(summary).toMatchObject({ findings: [], verdict: 'same', exitCode: 3 });
    expect(summary.inconclusive).toMatch(/^No valid call of jar_map was found/);
    expect(summary.changed.filter(({ isReached }) => !isReached)).toEqual([]);
  });
});
