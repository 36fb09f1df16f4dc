// Faults that show in one call and were prepared by another, which may be the caller's mistake or the library's.
import { beforeAll, describe, expect, test } from 'vitest';
import { folderWith } from '../../support/projects.js';
import { triaged } from '../../support/triaged.js';

function library(declarations, definitions, functions) {
  return folderWith({
    'loom.h': `#include <stddef.h>\n${declarations}\n${functions.map(([docs, head]) => `/** ${docs} */\n${head};\n`).join('')}`,
    'loom.c': `#include <assert.h>\n#include <stdlib.h>\n#include <string.h>\n#include "loom.h"\n${definitions}
${functions.map(([, head, body]) => `${head} {\n  ${body}\n}\n`).join('')}`,
  });
}
const subjects = (entries) => entries.map(({ functions }) => functions[0]).sort();

describe("the caller's mistakes", () => {
  let found;
  beforeAll(async () => {
    const folder = library('typedef struct loom loom;', 'struct loom { char *threads; int at; };', [
      ['Makes a loom.', 'loom *loom_new(void)', 'loom *l = calloc(1, sizeof *l); l->threads = calloc(6, 1); return l;'],
      ['Frees a loom.', 'void loom_free(loom *l)', 'free(l->threads); free(l);'],
      ['Strips it.', 'void loom_strip(loom *l)', 'free(l->threads); l->threads = NULL;'],
      ['Moves the shuttle.', 'void loom_move(loom *l, int by)', 'l->at = by;'],
      ['Gives the thread under the shuttle.', 'int loom_thread(const loom *l)', 'return l->threads[l->at];'],
      ['Takes the last row.', 'void loom_pop(loom *l)', 'l->at--;'],
      ['Gives the selvedge.', 'int loom_selvedge(const loom *l)', 'return l->threads[0];'],
      [
        'Gives the code of a dye.',
        'int loom_dye(const char *name)',
        `const char *found = strchr("hk4", *name); assert(found != NULL); return *found;`,
      ],
    ]);
    found = await triaged(folder, { runs: '2000' });
  });

  test('a torn-down object, an unchecked move and an assertion on what follows from the input are no findings', () => {
    expect(subjects(found.findings)).toEqual([]);
  });

  test('though the search ran into each of them', () => {
    expect(found.crashed).toEqual(expect.arrayContaining(['loom_dye', 'loom_selvedge', 'loom_thread']));
  });
});

describe("the library's mistakes", () => {
  let found;
  beforeAll(async () => {
    const feeder = (type) => [
      'Adds a sample.',
      `void loom_feed_${type}(loom *l, ${type} sample)`,
      'l->window[l->rate / 10] = (char)(sample > 0);',
    ];
    const folder = library(
      'typedef struct loom loom;\ntypedef int (*loom_key_eq)(const char *a, const char *b);',
      'struct loom { char *window, *key; void *value; int rate; loom_key_eq same; };',
      [
        [
          'Makes a loom, or gives NULL. The comparison may be NULL.',
          'loom *loom_new(int rate, loom_key_eq same)',
          `if (rate < 1 || rate > 500) return NULL;
           loom *l = calloc(1, sizeof *l); l->rate = rate; l->same = same;
           l->window = calloc(rate == 16 ? 1 : 64, 1); return l;`,
        ],
        ['Frees a loom.', 'void loom_free(loom *l)', 'free(l->window); free(l->key); free(l);'],
        feeder('int'),
        feeder('double'),
        [
          'Stores a value, which stays with the caller.',
          'void loom_put(loom *l, const char *key, void *value)',
          'free(l->key); l->key = strdup(key); l->value = value;',
        ],
        ['Takes the value out.', 'void *loom_take(loom *l)', 'l->key = NULL; return l->value;'],
        [
          'Gives the length of the key, or -1 if it is not found.',
          'int loom_width(const loom *l)',
          'return (int)strlen(l->key);',
        ],
      ],
    );
    found = await triaged(folder, { runs: '3000' });
  });

  test('a callback that compares keys does so', () => {
    expect(found.findings.map(({ source }) => source).join()).toMatch(/return strcmp\(.*arg1.*arg2\) == 0;/);
  });

  test('one block that is too small is one finding, however many functions overrun it', () => {
    const overruns = found.findings.filter(({ functions }) => functions[0].startsWith('loom_feed'));
    expect(overruns).toHaveLength(1);
    expect(overruns[0].also).toHaveLength(1);
  });

  test("to get back one's own pointer does not excuse a leak, and a documented miss is no misuse", () => {
    expect(found.findings.filter(({ kind }) => kind === 'leak').map(({ functions }) => functions)).toEqual([
      ['loom_put', 'loom_take'],
    ]);
    expect(subjects(found.findings)).toContain('loom_width');
  });
});

test('a call that frees one item tears nothing down, and a copy need not keep the room that it left', async () => {
  const folder = library('typedef struct loom loom;', 'struct loom { int *top, count, worn; };', [
    ['Makes a loom.', 'loom *loom_new(void)', 'return calloc(1, sizeof(loom));'],
    ['Frees a loom.', 'void loom_free(loom *l)', 'free(l->top); free(l);'],
    [
      'Adds a row.',
      'void loom_add(loom *l)',
      'if (!l->count++) { free(l->top); l->top = calloc(1, sizeof(int)); } *l->top = 1;',
    ],
    ['Sheds the top row.', 'void loom_shed(loom *l)', 'free(l->top); l->top = NULL;'],
    ['Removes a row.', 'void loom_remove(loom *l)', 'if (l->count > 0) { l->count--; l->worn++; }'],
    ['Gives the number of rows.', 'int loom_count(const loom *l)', 'return l->count;'],
    ['Gives the wear.', 'int loom_wear(const loom *l)', 'return l->worn;'],
    [
      'Makes a copy.',
      'loom *loom_copy(const loom *l)',
      'loom *c = loom_new(); for (int i = 0; i < l->count; i++) loom_add(c); return c;',
    ],
  ]);
  const judged = [];
  const { findings } = await triaged(folder, { runs: '4000' }, (all) => judged.push(...all));
  expect(subjects(findings)).toEqual(['loom_add']);
  expect(judged.flatMap(({ signs }) => signs.map(({ name }) => name))).toContain('leftover');
});

test('a hang after a setting that nothing limits is no unchecked position', async () => {
  const folder = library('typedef struct loom loom;', 'struct loom { int tension; };', [
    ['Makes a loom.', 'loom *loom_new(void)', 'return calloc(1, sizeof(loom));'],
    ['Frees a loom.', 'void loom_free(loom *l)', 'free(l);'],
    ['Sets the tension.', 'void loom_set_tension(loom *l, int tension)', 'l->tension = tension;'],
    ['Weaves a row.', 'void loom_weave(loom *l)', 'volatile int row = 0; while (l->tension > 1) row = !row;'],
  ]);
  expect(subjects((await triaged(folder, { runs: '800' })).findings)).toEqual(['loom_weave']);
});
