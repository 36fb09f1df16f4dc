import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { evaluate } from '../../../src/program/evaluate.js';
import { resultOf } from '../../../src/program/observation.js';
import { number } from '../../../src/program/sequence.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { expressions } from '../../support/arbitraries.js';
import { fixture, folderWith, progress, written } from '../../support/projects.js';

const call = (op, ...args) => ({ steps: [{ id: 0, op, args }], cleanup: [] });
const ENDINGS = {
  crashes: 'crash',
  overflows: 'crash',
  aborts: 'crash',
  spins: 'hang',
  blocks: 'hang',
  sleeps: 'excess',
  exits: 'exit',
  exits_at_once: 'crash',
  forks: 'escape',
  floods: 'excess',
  hoards: 'excess',
  leaks: 'leak',
  dials: 'escape',
  wanders: 'escape',
  listens: 'escape',
  closes_everything: 'escape',
};

describe('an unruly library', () => {
  let spec;
  let harness;
  beforeAll(async () => {
    ({ spec, harness } = await openSubject({ folder: fixture('unruly'), progress }));
  });

  test('each kind of trouble is named, and costs only its own sequence', async () => {
    const sequences = Object.keys(ENDINGS).flatMap((name) => [call(name), call('tame', number(9))]);
    const traces = await withRunner(harness, (runner) => runner.trace(spec, sequences));
    expect(traces.map(({ ending }) => ending)).toEqual(Object.values(ENDINGS).flatMap((ending) => [ending, 'clean']));
    expect(resultOf(traces.at(-1), 0)).toEqual({ kind: 'int', value: 1n });
  });

  test('the run still ends with a suite, and says why each function is missing from it', async () => {
    const { summary, text } = await written(fixture('unruly'), '--runs', '500');
    expect(summary.unreached.map(({ name }) => name)).toEqual(Object.keys(ENDINGS));
    expect(Object.fromEntries(summary.unreached.map(({ name, reason }) => [name, reason]))).toMatchObject({
      crashes: expect.stringContaining('crashed'),
      spins: expect.stringContaining('did not end'),
      exits: expect.stringContaining('ended the process'),
      leaks: expect.stringContaining('leaked'),
    });
    expect(text).toContain('CHECK_INT(keeps_one_block(), 7);');
  });

  test('the harness evaluates any condition as the generator does, with no rebuild', async () => {
    await withRunner(harness, (runner) =>
      fc.assert(
        fc.asyncProperty(expressions([0]), fc.integer(), async (condition, value) => {
          const guarded = spec.with({ tame: { ...spec.contracts.tame, requires: [condition] } });
          const [{ skipped }] = await runner.run(guarded, [call('tame', number(value))]);
          expect(skipped).toEqual(evaluate(condition, () => value) === 0n ? [0] : []);
        }),
        { seed: 1, numRuns: 300 },
      ),
    );
  });
});

describe('a library with calls that do not build', () => {
  const FILES = {
    'part.h': `int fine(int a);
int nowhere(void);
static inline int unlinked(void) { return nowhere(); }
#define broken(a) fine(a) ]
long place(int size);
int fall(void);
`,
    'part.c': `#include <stdlib.h>
int fine(int a) { return a; }
long place(int size) { void *volatile block = malloc(size); free(block); return (long)block; }
int fall(void) { abort(); }
`,
  };
  let spec;
  let harness;
  beforeAll(async () => {
    ({ spec, harness } = await openSubject({ folder: folderWith(FILES), progress }));
  });

  test('a thunk that does not compile or link costs only its function', () => {
    expect(['fine', 'unlinked', 'broken'].map((name) => spec.contracts[name].unusable)).toEqual([
      undefined,
      expect.stringContaining('undefined symbol: nowhere'),
      expect.stringContaining('does not build'),
    ]);
  });

  test('a batch starts from the same heap, whatever its worker ran before', async () => {
    const probes = [64, 4096, 32_816].map((size) => call('place', number(size)));
    await withRunner(harness, async (runner) => {
      const places = async () => (await runner.trace(spec, probes)).map((trace) => resultOf(trace, 0).value);
      const before = await places();
      await runner.run(spec, [call('fall'), call('fall')]);
      expect(await places()).toEqual(before);
    });
  });
});
