import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { ownName } from '../../../src/program/cpp-name.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { number, refTo } from '../../../src/program/sequence.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { derive } from '../../../src/relations/rules.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { fixture, progress, written } from '../../support/projects.js';

const ref = (step) => refTo({ step });
const stepsOf = (...calls) => calls.map(([op, ...args], id) => ({ id, op, args }));

describe('a library whose idioms invite unfair calls', () => {
  let run;
  let subject;
  beforeAll(async () => {
    run = await written(fixture('rack'), '--runs', '7000');
    subject = await openSubject({ folder: fixture('rack'), progress });
  });
  const ROW = 'rack::Row::Row()';

  test('has no finding, and each doubt is the right one', () => {
    expect(run.summary.findings).toEqual([]);
    const doubtOf = ({ witness }) =>
      /^Doubt +(.*)/m.exec(readFileSync(join(run.out, witness.replace(/cpp$/, 'txt')), 'utf8'))[1];
    // The crashes in `advance`, `loudness`, `font` and `initial` are plain misuse, which is not listed.
    const crashes = run.summary.doubtful.filter(({ kind }) => kind === 'crash');
    expect(Object.fromEntries(crashes.map((each) => [ownName(each.functions[0]), doubtOf(each)]))).toEqual({
      second_letter: expect.stringMatching(/has no docs/),
    });
  });

  test.each([
    ['rack::Row::operator[]', [number(0)], [number(1)]],
    ['rack::Row::erase', [number(0)], [number(1)]],
  ])('%s is called only inside the container', async (op, inside, outside) => {
    const sequences = [inside, outside].map((args) =>
      withCleanup(subject.spec, stepsOf([ROW], ['rack::Row::add', ref(0), number(7)], [op, ref(0), ...args])),
    );
    const traces = await withRunner(subject.harness, (runner) => runner.trace(subject.spec, sequences));
    expect(traces.map(({ skipped }) => skipped)).toEqual([[], [2]]);
  });

  test('bounds are given in order, and an iterator that cannot be bounded is not given', () => {
    const isValid = (...values) => !firstMisuse(subject.spec, stepsOf(['rack::clamp', ...values.map(number)]));
    expect([isValid(0, 5, 7), isValid(0, 7, 5)]).toEqual([true, false]);
    expect(subject.spec.api.leftOut.map(({ name }) => name)).toContain('rack::Row::rotate_to');
  });

  test('a law is judged although one observer call needs a stream and another throws', async () => {
    const oracles = new OracleSet(subject.spec, subject.choices);
    const steps = stepsOf([ROW], ['rack::Row::add', ref(0), number(7)], ['rack::Row::Row(const rack::Row &)', ref(0)]);
    const rules = oracles.rulesAt(steps[2].op);
    const rule = rules.find(({ relation }) => relation === 'copy-equal');
    const base = { steps, anchor: 2, salt: 0 };
    const derived = derive(oracles.traits, rule, base);
    const [outcome] = await withRunner(subject.harness, (runner) => runner.run(subject.spec, [derived.sequence]));
    expect(outcome.thrown).not.toEqual([]);
    expect(new OutcomeChecker(oracles).checkRelation(rule, base, derived, outcome)).toBe(true);
    expect(rules.find(({ relation }) => relation === 'copy-independent').support).toMatchObject({ basis: 'stated' });
  });

  test('the suite uses lists, durations and callables, looks inside an optional, and names no alias of *this', () => {
    for (const expected of [
      /std::initializer_list<int>\{/,
      /std::chrono::duration/,
      /\.for_each\(callable\)/,
      /\.erase\(std::next\(row\d*\.begin\(\), \d\)\)/,
      /std::distance\(/,
      /const rack::Width &(\w+) = \w+\.value\(\);[^}]*\1\.units\(\)/,
    ])
      expect(run.text).toMatch(expected);
    expect(run.text).not.toMatch(/Row &\w+ = /);
  });

  test('what depends on an address is not asserted', () => {
    expect(run.text).not.toMatch(/CHECK.*is_aligned/);
  });
});
