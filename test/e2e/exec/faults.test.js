import { beforeAll, describe, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { binary, literal } from '../../../src/program/expression.js';
import { NULL, number, refTo, text } from '../../../src/program/sequence.js';
import { folderWith, progress } from '../../support/projects.js';

const FUNCTIONS = {
  'struct tray *tray_new(void)': 'struct tray *t = malloc(sizeof *t); t->cups = malloc(10); return t;',
  'void tray_free(struct tray *t)': 'free(t->cups); free(t);',
  'int tray_cup(struct tray *t, int at)': 'return t->cups[at];',
  'int tray_lid(struct tray *t)': 'return *t->lid;',
  'int tray_label(struct tray *t)': 'return *t->label;',
  'void tray_drain(struct tray *t)': 'free(t->cups);',
  'void tray_chip(struct tray *t)': 'free(t->cups + 1);',
  'void stamp(char *out, double from, double width)': 'memset(out + (int)from, 1, width);',
  'void number_all(int *out, double top)': 'for (int at = 0; at < top; at++) out[at] = at;',
  'int measure(const char *a, const char *b)': 'int first = strlen(a + 1); return first + strlen(b + 1);',
  'int price(int size)': 'static const int prices[3] = {4, 5, 7}; return prices[size];',
  'int share(int sum, int heads)': 'return sum / heads + 1;',
  'int positive(int n)': 'assert(n > 0); if (n == 1) abort(); return n;',
  'int descend(int n)': 'volatile char room[4000]; room[n & 7] = 1; return descend(n + 1) + room[1];',
  'void sip(struct tray *t, int at)': 't->cups[at] = 0;',
  'int ring(void)': 'static int (*volatile bell)(void); return bell() + 1;',
};
const FILES = {
  'tray.h': `struct tray;\n${Object.keys(FUNCTIONS).join(';\n')};\n`,
  'tray.c': `#include <assert.h>
#include <stdlib.h>
#include <string.h>
struct tray { char *cups, *label; int *lid; };
${Object.entries(FUNCTIONS)
  .map(([head, body]) => `${head} { ${body} }`)
  .join('\n')}
`,
};

const space = (size) => ({ kind: 'space', size });
const TRAY = refTo({ step: 10 });
/** Ids differ from indexes, so that a mix-up of the two shows. */
const calls = (...list) => ({
  steps: list.map(([op, ...args], index) => ({
    id: 10 + index,
    op,
    args: args.map((arg) => (typeof arg === 'number' ? number(arg) : arg)),
  })),
  cleanup: [],
});

describe('what the harness says of a bad ending', () => {
  let run;
  let runUnder;
  const faultOf = async (...list) => (await run(calls(...list)))[0].fault;
  beforeAll(async () => {
    const { spec, harness } = await openSubject({ folder: folderWith(FILES), progress });
    const free = spec.with(
      Object.fromEntries(Object.entries(spec.contracts).map(([name, each]) => [name, { ...each, requires: [] }])),
    );
    run = (...sequences) => withRunner(harness, (runner) => runner.run(free, sequences));
    runUnder = (name, condition, sequence) =>
      withRunner(harness, (runner) =>
        runner.run(free.with({ [name]: { ...free.contracts[name], requires: [condition] } }), [sequence]),
      );
  });

  test.each([
    ['null', [['tray_cup', NULL, 0]]],
    ['null', [['ring']]],
    ['unset', [['tray_new'], ['tray_lid', TRAY]]],
    ['unset', [['tray_new'], ['tray_label', TRAY]]],
    ['bad free', [['tray_new'], ['tray_chip', TRAY]]],
    ['division', [['share', 1, 0]]],
    ['arithmetic', [['share', 2 ** 31 - 1, 1]]],
    ['exhaustion', [['descend', 0]]],
    ['stop', [['positive', 1]]],
  ])('a fault of kind %s has a site: %j', async (kind, list) => {
    const fault = await faultOf(...list);
    expect(fault.kind).toBe(kind);
    expect(fault.site).toBeGreaterThan(0);
  });

  test("an overrun of the caller's buffer names the argument, and how far it went", async () => {
    const memory = { owner: 'caller', ref: { step: 10, arg: 0 } };
    expect(await faultOf(['number_all', space(3), 9])).toMatchObject({
      kind: 'overrun',
      isWrite: true,
      memory: { ...memory, size: 12, reach: 16 },
    });
    expect((await faultOf(['stamp', space(8), 2, 100])).memory).toEqual({ ...memory, size: 8, reach: 102 });
  });

  test("the library's blocks and tables are its own", async () => {
    expect(await faultOf(['tray_new'], ['tray_cup', TRAY, 10])).toMatchObject({
      isWrite: false,
      memory: { owner: 'library', size: 10, reach: 11 },
    });
    expect((await faultOf(['tray_new'], ['tray_cup', TRAY, -1])).memory).toMatchObject({ reach: -1 });
    expect(await faultOf(['price', 3])).toMatchObject({ kind: 'overrun', memory: { owner: 'library' } });
  });

  test.each([3000, 2 ** 30])('an access %i bytes away names no block', async (at) => {
    expect(await faultOf(['tray_new'], ['tray_cup', TRAY, at])).toEqual(expect.objectContaining({ kind: 'wild' }));
    expect((await faultOf(['tray_new'], ['tray_cup', TRAY, at])).memory).toBeUndefined();
  });

  test('stale memory tells the step that freed it', async () => {
    const fault = await faultOf(['tray_new'], ['price', 0], ['tray_drain', TRAY], ['tray_cup', TRAY, 0]);
    expect(fault).toMatchObject({ kind: 'stale', memory: { owner: 'library', freedAt: 2 } });
    const twice = await faultOf(['tray_new'], ['tray_drain', TRAY], ['tray_free', TRAY]);
    expect(twice).toMatchObject({ kind: 'stale', memory: { freedAt: 1 } });
  });

  test('a failed assert gives its text and its function', async () => {
    expect((await faultOf(['positive', 0])).assertion).toEqual({ text: 'n > 0', within: 'positive' });
  });

  test("a crash inside the C library has the site of the library's call", async () => {
    const [good, bad, worse] = [text('ab'), text(''), space(1)];
    const outcomes = await run(
      ...[
        [bad, good],
        [worse, good],
        [good, bad],
      ].map((args) => calls(['measure', ...args])),
    );
    const [first, same, other] = outcomes.map(({ fault }) => fault.site);
    expect(same).toBe(first);
    expect(other).not.toBe(first);
  });

  test('a loop that would break a precondition is skipped, with the steps after it', async () => {
    const { steps } = calls(['tray_new'], ['sip', TRAY, 0], ['price', 0]);
    const looped = { steps: steps.with(1, { ...steps[1], repeat: { limit: 20, counts: 1 } }), cleanup: [] };
    expect((await run(looped))[0]).toMatchObject({ ending: 'crash', at: 1 });
    const [guarded] = await runUnder('sip', binary({ kind: 'param', index: 1 }, '<', literal(10)), looped);
    expect(guarded).toMatchObject({ ending: 'leak', skipped: [1, 2] });
  });

  test('a leak names the step that allocated what was left', async () => {
    const [outcome] = await run(calls(['price', 0], ['tray_new'], ['price', 1]));
    expect(outcome).toMatchObject({ ending: 'leak', leakedAt: 1 });
  });
});
