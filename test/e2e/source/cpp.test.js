import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { ownName } from '../../../src/program/cpp-name.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { resultOf } from '../../../src/program/observation.js';
import { number, refTo, text } from '../../../src/program/sequence.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { derive } from '../../../src/relations/rules.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { checkVerdicts, OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { fixture, folderWith, progress, written } from '../../support/projects.js';

const ref = (step) => refTo({ step });
const stepsOf = (...calls) => calls.map(([op, ...args], id) => ({ id, op, args }));
const CALENDAR = 'almanac::Calendar::Calendar()';
const MARK = 'almanac::Calendar::mark(const std::string &, int)';

describe('a C++ library', () => {
  let subject;
  let run;
  const traceOf = async (...calls) => {
    const steps = stepsOf(...calls);
    expect(firstMisuse(subject.spec, steps)).toBeUndefined();
    const [trace] = await withRunner(subject.harness, (runner) =>
      runner.trace(subject.spec, [withCleanup(subject.spec, steps)]),
    );
    expect(trace.ending).toBe('clean');
    return trace;
  };

  beforeAll(async () => {
    run = await written(fixture('almanac'), '--runs', '8000');
    subject = await openSubject({ folder: fixture('almanac'), progress });
  });

  test('its API has overloads, defaults and the instances that the project writes, and nothing of `detail`', () => {
    const names = subject.spec.api.functions.map(({ name }) => name);
    expect(names).toEqual(
      expect.arrayContaining([
        'almanac::Date::Date(int)',
        'almanac::Date::Date(int, int)',
        'almanac::Calendar::mark(const std::string &, bool)',
        'almanac::Calendar::share_in<double>',
        'almanac::operator==',
        'std::hash<almanac::Date>::operator()',
      ]),
    );
    expect(names.filter((name) => /days_in|count_in/.test(name))).toEqual([]);
  });

  test('a second base class is reached at its own address', async () => {
    const trace = await traceOf(
      [CALENDAR],
      [MARK, ref(0), text('a'), number(3)],
      ['almanac::Counted::changes', ref(0)],
    );
    expect(resultOf(trace, 2)).toEqual({ kind: 'int', value: 1n });
  });

  test('an exception is an outcome with its most derived type, and what needs its result is skipped', async () => {
    const trace = await traceOf(['almanac::Date::Date(int)', number(13)], ['almanac::Date::month', ref(0)]);
    expect(resultOf(trace, 0)).toEqual({ kind: 'thrown', type: 'almanac::BadDate' });
    expect(trace).toMatchObject({ thrown: [0], skipped: [1, 2] });
  });

  test('nothing uses an object that was moved from, or a reference into one that was assigned to', () => {
    const misuse = (...calls) => firstMisuse(subject.spec, stepsOf(...calls))?.id;
    const size = ['almanac::Calendar::size', ref(0)];
    expect(misuse([CALENDAR], ['almanac::Calendar::Calendar(almanac::Calendar &&)', ref(0)], size)).toBe(2);
    const lent = [[CALENDAR], [CALENDAR], ['almanac::Calendar::at', ref(0), text('a')]];
    const month = ['almanac::Date::month', ref(2)];
    expect(misuse(...lent, month)).toBeUndefined();
    expect(misuse(...lent, ['almanac::Calendar::operator=', ref(0), ref(1)], month)).toBe(4);
  });

  test('the suite reads as C++, calls all that can be called, and finds nothing wrong', () => {
    for (const expected of [
      /^ {4}almanac::Calendar calendar;$/m,
      /CHECK_THROWS\(almanac::BadDate, /,
      /std::move\(calendar\d*\)/,
      /class RecordingListener : public almanac::Listener/,
      /CHECK_STR\(test_callback_log, "\(on_day /,
      /std::istringstream /,
      /\.push_back\(/,
      /\.emplace\(/,
      /\.has_value\(\)/,
      /count_slashes\((\w+), \1 \+ /,
      /almanac::Season::\w+\)/,
      /calendar\d*\.mark\("[^"]*", (true|false)\)/,
    ])
      expect(run.text).toMatch(expected);
    expect(run.text).not.toMatch(/\bNULL\b|\bdelete\b/);
    expect(run.summary.unreached.map(({ name }) => name).filter((name) => !/on_day|<std::string>/.test(name))).toEqual(
      [],
    );
    expect(run.summary.findings).toEqual([]);
  });

  describe('with a fault for each law of a value', () => {
    const date = (month, day) => ['almanac::Date::Date(int, int)', number(month), number(day)];
    const mark = (name) => [MARK, ref(0), text(name), number(3)];
    const BASES = {
      'assign-equal': [[CALENDAR], [CALENDAR], mark('a'), ['almanac::Calendar::operator=', ref(0), ref(1)]],
      'move-keeps': [[CALENDAR], mark('a'), mark('b'), ['almanac::Calendar::Calendar(almanac::Calendar &&)', ref(0)]],
      'swap-exchanges': [[CALENDAR], [CALENDAR], mark('a'), ['almanac::Calendar::swap', ref(1), ref(0)]],
      'strict-order': [date(1, 9), date(2, 1), ['almanac::operator<', ref(0), ref(1)]],
      'operators-agree': [date(1, 9), date(1, 1), ['almanac::operator!=', ref(0), ref(1)]],
      'hash-agrees': [
        date(6, 9),
        ['std::hash<almanac::Date>::new'],
        ['std::hash<almanac::Date>::operator()', ref(1), ref(0)],
      ],
    };
    let faulty;
    beforeAll(async () => {
      const folder = folderWith({ 'holdfast.toml': '[build]\ndefines = ["ALMANAC_FAULTS"]\n' }, fixture('almanac'));
      faulty = await openSubject({ folder, progress });
    });

    test.each(Object.entries(BASES))('%s holds without it, and is broken with it', async (relation, calls) => {
      const steps = stepsOf(...calls);
      const verdictsOn = async ({ spec, choices, harness }) => {
        const oracles = new OracleSet(spec, choices);
        const rule = oracles.rulesAt(steps.at(-1).op).find((each) => each.relation === relation);
        const { sequence } = derive(oracles.traits, rule, { steps, anchor: steps.length - 1, salt: 1 });
        const [outcome] = await withRunner(harness, (runner) => runner.run(spec, [sequence]));
        return checkVerdicts(sequence, outcome);
      };
      const sound = await verdictsOn(subject);
      expect([sound.held.length > 0, sound.broken]).toEqual([true, []]);
      expect((await verdictsOn(faulty)).broken).not.toEqual([]);
    });

    test('a run reports one with a C++ witness', async () => {
      const { summary } = await written(faulty.folder, '--runs', '5000', '--max-tests', '3');
      expect(summary.findings).toContainEqual(
        expect.objectContaining({ kind: 'relation', witness: expect.stringMatching(/\.cpp$/) }),
      );
    });
  });
});

test('a header-only library is tested at its own standard and instance, and its header is what is covered', async () => {
  const { summary, text: suite } = await written(fixture('ringlet'), '--runs', '2000');
  expect(suite).toContain('ringlet::Ring<long, 3> ring{};');
  expect(suite).toContain('CHECK_THROWS(std::out_of_range, ring.pop());');
  expect(suite).toContain('std::span<const int> ');
  expect(Object.keys(summary.files)).toEqual(['include/ringlet.hpp']);
  expect(summary.coverage.branches.covered).toBe(summary.coverage.branches.total);
});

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
    const crashes = run.summary.doubtful.filter(({ kind }) => kind === 'crash');
    expect(Object.fromEntries(crashes.map((each) => [ownName(each.functions[0]), doubtOf(each)]))).toEqual({
      advance: expect.stringMatching(/a hook/),
      loudness: expect.stringMatching(/groups of items/),
      font: expect.stringMatching(/gives a reference/),
      initial: expect.stringMatching(/library itself stops/),
      second_letter: expect.stringMatching(/not documented/),
    });
    const { rules } = new OracleSet(subject.spec, subject.choices);
    expect(rules.find(({ key }) => key === 'read-only(rack::Label::measure)').support.doubt.reason).toMatch(/mutable/);
    const mixing = rules.find(({ key }) => key.startsWith('others-undisturbed(rack::Mixer::set_setting'));
    expect(mixing.support.doubt.reason).toMatch(/may follow from another/);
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

  test('a law is judged although one look needs a stream and another throws', async () => {
    const oracles = new OracleSet(subject.spec, subject.choices);
    const steps = stepsOf([ROW], ['rack::Row::add', ref(0), number(7)], ['rack::Row::Row(const rack::Row &)', ref(0)]);
    const rules = oracles.rulesAt(steps[2].op);
    const rule = rules.find(({ relation }) => relation === 'copy-equal');
    const base = { steps, anchor: 2, salt: 0 };
    const { sequence } = derive(oracles.traits, rule, base);
    const [outcome] = await withRunner(subject.harness, (runner) => runner.run(subject.spec, [sequence]));
    expect(outcome.thrown).not.toEqual([]);
    expect(new OutcomeChecker(oracles).checkRelation(rule, base, sequence, outcome)).toBe(true);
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
