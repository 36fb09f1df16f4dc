// Changes to the headers that no call shows.
import { expect, test } from 'vitest';
import { changedDeclarations } from '../../../src/findings/diff/declarations.js';
import { openProject, siteFor } from '../../../src/pipeline/stages/build.js';
import { readApi } from '../../../src/source/api/read.js';
import { changed } from '../../support/changes.js';
import { folderWith, progress } from '../../support/projects.js';

async function built(files) {
  const project = await openProject({ folder: folderWith(files), progress });
  return {
    api: await readApi(project.machine, project.library),
    site: await siteFor(project, 'sanitized', folderWith()),
  };
}

async function reasons(base, head) {
  const { declarations } = await changedDeclarations(await built(base), await built(head), [], { removed: [] });
  return declarations.map(({ reason }) => reason);
}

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
  expect(await reasons(base, head)).toEqual([
    'OVEN_TRAYS($1) is (($1) + 1) in BASE, and (($1) + 2) in HEAD',
    'OVEN_HALF($1) is (($1) / 2) in BASE, and gone in HEAD',
    'OVEN_COLD is {0, 1} in BASE, and {0, 2} in HEAD',
    'the type oven_ticks is long in BASE, and gone in HEAD',
    'the first bit of fan in oven_flags is 0 in BASE, and 1 in HEAD',
    'the width of rack in oven_slot is 3 in BASE, and 4 in HEAD',
    'the type of heat in oven_reading is int in BASE, and float in HEAD',
    'the offset of pair.a in oven_band is 0 in BASE, and 2 in HEAD',
  ]);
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
  expect(await reasons(base, head)).toEqual([
    'the type mill::Grams is int in BASE, and gone in HEAD',
    'the default of mesh in mill::Sieve is 40 in BASE, and 60 in HEAD',
    'the default of gap in mill::Stone is 0.5 in BASE, and 0.25 in HEAD',
    'the default of tied in mill::Sack is 1 in BASE, and 0 in HEAD',
  ]);
});
