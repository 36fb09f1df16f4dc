import { beforeAll, describe, expect, test } from 'vitest';
import { listContracts } from '../../../src/contracts/describe.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { allSteps, lengthOf, number, refTo } from '../../../src/program/sequence.js';
import { sizeBasis } from '../../../src/program/sizes.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { search } from '../../../src/search/search.js';
import { fixture, progress } from '../../support/projects.js';

let searched;
let oracles;
let harness;

beforeAll(async () => {
  const subject = await openSubject({ folder: fixture('wayward'), flags: { runs: '1500', jobs: '1' }, progress });
  searched = await search(subject.spec, planFor(subject));
  harness = subject.harness;
  oracles = new OracleSet(searched.spec, subject.choices);
});

const listing = (name) => listContracts(searched.spec).find((each) => each.name === name);
const logged = (kind, name) =>
  searched.violationLog.entries().violations.filter((each) => each.kind === kind && each.key === name);
const claims = (name) => listing(name).claims.map(({ subject, claim }) => `${subject} ${claim}`);
const loggedWith = (kind, name) =>
  searched.violationLog
    .entries()
    .violations.filter((each) => each.kind === kind && each.steps.some(({ op }) => op === name));
const keptCalls = (name) =>
  searched.corpus.entries.flatMap(({ sequence }) => allSteps(sequence).filter(({ op }) => op === name));
/** Calls on the object that the first one makes. */
const onOneObject = (maker, ...calls) =>
  [maker, ...calls].map(([op, ...args], id) => ({ id, op, args: id === 0 ? args : [refTo({ step: 0 }), ...args] }));
const firstArguments = (violations) => violations.map(({ steps }) => oracles.spec.valueOf(steps.at(-1).args[0]));

describe('what is learned from a crash or a hang', () => {
  test('steers the generator to the last value that works, and the first that does not is logged', () => {
    expect(listing('cone_heat').requires).toEqual(['cone <= 10']);
    expect(firstArguments(logged('crash', 'cone_heat'))).toContain(11);
    expect(listing('soak_minutes').requires).toEqual(['glaze >= 0', 'glaze <= 22']);
  });

  test('is not taken for what the library intends', () => {
    const [{ steps }] = logged('crash', 'soak_minutes');
    expect(firstMisuse(oracles.spec, steps)).toBe(steps.at(-1));
    expect(firstMisuse(oracles.intended, steps)).toBeUndefined();
  });

  test('logs a NULL that crashes only where the function checks for it on another path', () => {
    const isNull = ({ steps }) => steps.at(-1).args[0].kind === 'null';
    expect(logged('crash', 'note_initial').some(isNull)).toBe(true);
    expect(logged('crash', 'kiln_heat').some(isNull)).toBe(false);
  });

  test('leaves a function that never returns in the log', () => {
    expect(logged('crash', 'kiln_last_zone')).not.toEqual([]);
    expect(logged('hang', 'kiln_cool')).not.toEqual([]);
  });
});

describe('who frees what', () => {
  test.each([
    ['kiln_vent', 'crash', 'kiln_vent frees k, though the docs say "The kiln remains valid."'],
    ['kiln_raise', 'crash', 'kiln_raise frees k, though other calls of it do not'],
    ['kiln_weigh', 'crash', 'kiln_weigh takes over p, though the docs say "The caller still owns the pot."'],
    ['pot_name', 'leak', 'pot_name leaves what it gives to the caller to free, though the docs say'],
  ])('%s goes against what is meant, which is logged and not learned', (name, kind, conflict) => {
    const { evidence, roles } = searched.spec.get(name).contract;
    expect(evidence.find(({ topic }) => topic === 'conflict').claim).toContain(conflict);
    expect(roles.filter(({ effect = 'uses' }) => effect !== 'uses')).toEqual([]);
    expect(loggedWith(kind, name)).not.toEqual([]);
  });

  test('no kept sequence relies on a wrong release, and the calls that work are kept', () => {
    expect(keptCalls('kiln_vent')).toEqual([]);
    expect(keptCalls('kiln_raise')).not.toEqual([]);
  });

  test('with no word either way, behaviour decides', () => {
    expect(claims('zq')).toContain('p is destroyed by the call');
    expect(claims('shard_new')).toContain("result is the caller's, to release with free");
  });

  test('a reference is released once more, unless the docs describe something else', () => {
    const cleanupAfter = (name) =>
      withCleanup(searched.spec, onOneObject(['pot_new'], [name])).cleanup.map(({ op }) => op);
    expect(cleanupAfter('pot_ref')).toEqual(['pot_free', 'pot_free']);
    expect(cleanupAfter('pot_glaze')).toEqual(['pot_free']);
  });
});

describe('the size of a buffer', () => {
  test.each([
    ['spell_bytes', 0, 'learned', 'capacity(out) >= 2 * size + 1'],
    ['spell_twice', 0, 'learned', 'capacity(out) >= 2 * strlen(text) + 2'],
    ['lay_tiles', 0, 'learned', 'capacity(floor) >= across * down'],
    ['draw_row', 0, 'stated', 'capacity(row) >= n + 2'],
  ])('of %s is a formula', (name, index, basis, formula) => {
    expect(listing(name).requires).toContain(formula);
    expect(sizeBasis(searched.spec.get(name), index)).toBe(basis);
  });

  test('is given exactly, also where it depends on what the object was made with', () => {
    const poured = searched.corpus.entries.flatMap(({ sequence: { steps } }) =>
      steps
        .filter(({ op, args }) => op === 'mixer_pour' && args[2].value > 0)
        .map(({ args }) => [
          lengthOf(args[1]),
          args[2].value * steps.find(({ id }) => id === args[0].ref.step).args[0].value,
        ]),
    );
    // A mutation of the maker's argument may leave a buffer larger than it need be.
    expect(poured.filter(([given, needed]) => given < needed)).toEqual([]);
    expect(poured.filter(([given, needed]) => given === needed).length * 2).toBeGreaterThan(poured.length);
  });

  test.each(['draw_row', 'fill_label'])('is not enlarged to hide that %s writes one byte too many', (name) => {
    expect(sizeBasis(searched.spec.get(name), 0)).not.toBe('learned');
    expect(logged('crash', name)).not.toEqual([]);
  });
});

describe('the state of an object', () => {
  const pour = ['mixer_pour', { kind: 'array', items: [number(1)] }, number(1)];

  test('after a call that finishes it, only a reset makes it usable, and the crash is still logged', () => {
    const finished = onOneObject(['mixer_new', number(1)], ['mixer_finish'], pour);
    const rinsed = onOneObject(['mixer_new', number(1)], ['mixer_finish'], ['mixer_rinse'], pour);
    expect(firstMisuse(oracles.spec, finished)).toBe(finished[2]);
    expect(firstMisuse(oracles.spec, rinsed)).toBeUndefined();
    expect(firstMisuse(oracles.intended, finished)).toBeUndefined();
    expect(logged('crash', 'mixer_pour')).not.toEqual([]);
  });

  test('after a failure that kills it, the search does not use it', async () => {
    const stirred = (speed) =>
      withCleanup(
        oracles.spec,
        onOneObject(['mixer_new', number(1)], ['mixer_stir', number(speed)], ['mixer_stir', number(2)]),
      );
    const [steered, intended] = await withRunner(harness, async (runner) => [
      await runner.run(oracles.spec, [stirred(2), stirred(1)]),
      await runner.run(oracles.intended, [stirred(1)]),
    ]);
    expect(steered).toMatchObject([
      { ending: 'clean', skipped: [] },
      { ending: 'clean', skipped: [2] },
    ]);
    expect(intended).toMatchObject([{ ending: 'crash' }]);
  });

  test('a struct that has a maker is not passed zeroed', () => {
    expect(firstMisuse(oracles.intended, onOneObject(['recipe{}'], ['recipe_initial']))).toBeDefined();
    expect(firstMisuse(oracles.intended, onOneObject(['recipe_usual'], ['recipe_initial']))).toBeUndefined();
  });
});

test('a callback with which nothing gets anywhere is mostly left out', () => {
  expect(claims('stand_new')).toContain('free_tag is mostly passed as NULL');
  expect(keptCalls('stand_hang')).not.toEqual([]);
});

test('an item that the library frees is made on the heap, and handed over', () => {
  expect(claims('crate_pack')).toContain('ware is taken over by c');
  expect(keptCalls('test_heap_copy')).not.toEqual([]);
});
