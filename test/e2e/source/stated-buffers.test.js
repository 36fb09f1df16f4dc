// Buffers whose size an attribute or another function's result gives. Their names and lengths give nothing away.
import { beforeAll, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { printExpression } from '../../../src/program/expression.js';
import { sizeBasis } from '../../../src/program/sizes.js';
import { folderWith, progress } from '../../support/projects.js';
import { triaged } from '../../support/triaged.js';

const MARKS_H = `#if defined(__GNUC__) && __GNUC__ >= 10 && !defined(__clang__)
#define LOOM_ACCESS(mode, ...) \\
  __attribute__((__access__(__##mode##__, __VA_ARGS__)))
#else
#define LOOM_ACCESS(mode, ...)
#endif
#define FILLS(at, by) LOOM_ACCESS(write_only, at, by)
#ifdef LOOM_BOUNDS_SAFETY
#define EACH(n) __attribute__((counted_by(n)))
#else
#define EACH(n)
#define __sized_by(n)
#define __counted_by_or_null(n)
#endif
`;

const FUNCTIONS = [
  ['FILLS(3, 1) void loom_warp(unsigned char k, int w, char *p)', 'for (int i = 0; i <= k; i++) p[i] = (char)w;'],
  ['FILLS(3, 1) void loom_weft(unsigned char k, int w, char *p)', 'for (int i = 0; i < k; i++) p[i] = (char)w;'],
  ['void loom_twill(int *EACH(2 * k) p, unsigned char k)', 'for (int i = 0; i <= 2 * k; i++) p[i] = i;'],
  ['void loom_knot(char *EACH(12) p)', 'for (int i = 0; i < 13; i++) p[i] = 1;'],
  ['void loom_dye(int *__sized_by(k) p, unsigned char k)', 'for (int i = 0; i < k / 4; i++) p[i] = i;'],
  ['int loom_peek(const char *__counted_by_or_null(k) p, unsigned char k)', 'return p && k ? p[k - 1] : 0;'],
  [
    'void loom_flip(void *out, unsigned char k)',
    'while (k--) ((char *)out)[k] ^= 1;',
    '__attribute__((access(read_write, 1, 2)))',
  ],
  ['int loom_span(int k)', 'return k & 7;'],
  [
    '/** p needs room for loom_span(k) + 1 bytes. */\nvoid loom_hem(char *p, int k)',
    'for (int i = 0; i < loom_span(k) + 2; i++) p[i] = 0;',
  ],
  [
    '/** p needs room for loom_span(k) + 1 bytes. */\nvoid loom_seam(char *p, int k)',
    'for (int i = 0; i < loom_span(k) + 1; i++) p[i] = 0;',
  ],
];

let folder;
let spec;
beforeAll(async () => {
  folder = folderWith({
    'marks.h': MARKS_H,
    'loom.h': `#include "marks.h"\n${FUNCTIONS.map(([head, , after = '']) => `${head} ${after};\n\n`).join('')}#define loom_back(p, k) loom_weft((k), 0, (p))\n`,
    'loom.c': `#include "loom.h"\n${FUNCTIONS.map(([head, body]) => `${head} {\n  ${body}\n}\n`).join('')}`,
  });
  ({ spec } = await openSubject({ folder, progress }));
});

test.each([
  ['loom_weft', 2, 'output', { 0: { kind: 'length', of: 2 } }, []],
  ['loom_back', 0, 'output', { 1: { kind: 'length', of: 0 } }, []],
  ['loom_flip', 0, 'bytes', { 1: { kind: 'length', of: 0 } }, []],
  ['loom_peek', 0, 'bytes', { 1: { kind: 'length', of: 0 } }, []],
  ['loom_knot', 0, 'output', { 0: { size: 12 } }, []],
  ['loom_twill', 0, 'array', {}, ['capacity(p) >= 2 * k']],
  ['loom_dye', 0, 'array', {}, ['capacity(p) >= k / 4']],
  ['loom_seam', 0, 'output', {}, ['capacity(p) >= loom_span(k) + 1']],
])('the buffer of %s has a stated size', (name, index, kind, roles, requires) => {
  const callable = spec.get(name);
  const names = callable.params.map((param) => param.name);
  expect([callable.contract.roles[index].kind, sizeBasis(callable, index)]).toEqual([kind, 'stated']);
  expect({ ...callable.contract.roles }).toMatchObject(roles);
  expect(callable.contract.requires.map((each) => printExpression(each, names))).toEqual(requires);
});

test('one that is counted or NULL may be NULL', () => expect(spec.get('loom_peek').contract.acceptsNull).toEqual([0]));

test("an overrun of one is the library's fault", async () => {
  const { findings, doubtful } = await triaged(folder, { runs: '1500' });
  expect(findings.map(({ functions }) => functions[0]).sort()).toEqual([
    'loom_hem',
    'loom_knot',
    'loom_twill',
    'loom_warp',
  ]);
  for (const { signs } of findings) expect(signs.map(({ name }) => name)).toContain('past-stated-size');
  expect(doubtful).toEqual([]);
});
