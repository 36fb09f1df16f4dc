// C++ libraries, from their headers to their suites.
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { resultOf } from '../../../src/program/observation.js';
import { number, refTo, text } from '../../../src/program/sequence.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { derive } from '../../../src/relations/rules.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { checkVerdicts } from '../../../src/search/oracles/outcome-checker.js';
import { fixture, folderWith, progress, written } from '../../support/projects.js';
import { findBugs } from '../../../src/pipeline/run.js';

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
    const withFaults = ({ machine, harness }) => {
      const job = { command: [harness.program], read: [dirname(harness.program)], env: { ALMANAC_FAULTS: '1' } };
      return { ...harness, launch: machine.sandbox.launch(job) };
    };

    test.each(Object.entries(BASES))('%s holds without it, and is broken with it', async (relation, calls) => {
      const steps = stepsOf(...calls);
      const verdictsOn = async (harness) => {
        const { spec, choices } = subject;
        const oracles = new OracleSet(spec, choices);
        const rule = oracles.rulesAt(steps.at(-1).op).find((each) => each.relation === relation);
        const { sequence } = derive(oracles.traits, rule, { steps, anchor: steps.length - 1, salt: 1 });
        const [outcome] = await withRunner(harness, (runner) => runner.run(spec, [sequence]));
        return checkVerdicts(sequence, outcome);
      };
      const sound = await verdictsOn(subject.harness);
      expect([sound.held.length > 0, sound.broken]).toEqual([true, []]);
      expect((await verdictsOn(withFaults(subject))).broken).not.toEqual([]);
    });
  });
});

test('a run reports a broken law of a value with a C++ witness', async () => {
  const folder = folderWith({
    'tone.hpp': `class Tone {
public:
    explicit Tone(int pitch) : pitch_(pitch) {}
    int pitch() const { return pitch_; }
    bool operator==(const Tone &other) const { return pitch_ == other.pitch_; }
    bool operator!=(const Tone &other) const { return pitch_ < other.pitch_; }

private:
    int pitch_;
};
`,
  });
  const { findings } = await findBugs({
    folder,
    out: join(folderWith(), 'out'),
    flags: { runs: '1000', jobs: '1' },
    progress,
  });
  expect(findings).toContainEqual(
    expect.objectContaining({ kind: 'relation', witness: expect.stringMatching(/\.cpp$/) }),
  );
});

test('a header-only library is tested at its own standard and instance, and its header is what is covered', async () => {
  const { summary, text: suite } = await written(fixture('ringlet'), '--runs', '2000');
  expect(suite).toContain('ringlet::Ring<long, 3> ring{};');
  expect(suite).toContain('CHECK_THROWS(std::out_of_range, ring.pop());');
  expect(suite).toContain('std::span<const int> ');
  expect(Object.keys(summary.files)).toEqual(['include/ringlet.hpp']);
  expect(summary.coverage.branches.covered).toBe(summary.coverage.branches.total);
});
