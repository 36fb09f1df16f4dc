// Streams, writers and readers whose names say nothing: the laws that experiments find, and the slips that break them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { runWitness } from '../../../src/findings/run-witness.js';
import { openTriageContext, triage } from '../../../src/findings/triage.js';
import { statusOf } from '../../../src/findings/witness-outcome.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { siteFor } from '../../../src/pipeline/stages/build.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { Random } from '../../../src/program/random.js';
import { catalogueOf } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { withLaws } from '../../../src/search/laws/learn.js';
import { learnMessages } from '../../../src/search/laws/messages/learn-messages.js';
import { learnStreams } from '../../../src/search/laws/streams/learn-streams.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { OutcomeChecker } from '../../../src/search/oracles/outcome-checker.js';
import { RelationFuzzer } from '../../../src/search/oracles/relation-fuzzer.js';
import { ViolationLog } from '../../../src/search/oracles/violation-log.js';
import { fixture, folderWith, progress } from '../../support/projects.js';

/** Each law has a slip in the faulty build of its library. */
const LIBRARIES = [
  {
    name: 'sluice',
    laws: [
      'stream-restart(alder_one, alder_reset)',
      'stream-count(alder_one, alder_total)',
      'stream-round-trip(alder_one, birch_one)',
      'stream-restart(birch_one, birch_clone)',
      'streamed(cedar_one)',
      'streamed(elm_one)',
      'streamed(fir_one)',
      'streamed(juniper_two)',
      'one-shot(gorse, fir_init, fir_one, fir_two)',
      'stream-round-trip(hazel, ivy_one)',
      'write-read(larch_one, maple_three)',
      'write-read(larch_two, maple_one)',
      'write-read(larch_three, maple_two)',
    ],
    witnessed: ['streamed(cedar_one)', 'streamed(elm_one)', 'write-read(larch_two, maple_one)'],
    noStream: 'larch_three',
  },
  {
    name: 'weir',
    laws: [
      'stream-round-trip(oak_one, pine_one)',
      'stream-count(oak_one, oak_total)',
      'streamed(pine_one)',
      'streamed(rowan_one)',
      'write-read(spruce_one, teak_two)',
    ],
    witnessed: ['stream-round-trip(oak_one, pine_one)', 'streamed(rowan_one)'],
    noStream: 'oak_one',
  },
];
const CASES = { batch: 60, most: 2400 };

const open = (name, ...defines) => {
  const folder = folderWith({ 'holdfast.toml': `[build]\ndefines = ${JSON.stringify(defines)}\n` }, fixture(name));
  return openSubject({ folder, progress, flags: { jobs: '1' } });
};
const generatorFor = ({ strict }, subject) =>
  new Generator(catalogueOf(strict), new Random(1), { hints: planFor(subject).hints });

describe.each(LIBRARIES)('$name', ({ name, laws, witnessed, noStream }) => {
  let sound;
  let faulty;
  let oracles;

  /** Tests each rule for one batch, and with `isThorough` until it breaks. */
  const attack = (subject, isThorough) =>
    withRunner(subject.harness, async (runner) => {
      const [checker, fuzzer] = [
        new OutcomeChecker(oracles),
        new RelationFuzzer(oracles, generatorFor(oracles, subject), new Map()),
      ];
      for (const rule of oracles.rules.filter(({ variant }) => variant !== undefined)) {
        const tally = checker.violationLog.tally(rule.key);
        const goesOn = (count) => isThorough && laws.includes(rule.key) && tally.broken === 0 && count < CASES.most;
        for (let count = 0; count === 0 || goesOn(count); count += CASES.batch) {
          const cases = Array.from({ length: CASES.batch }, () => fuzzer.caseFor(rule) ?? []).flat();
          const outcomes = await runner.run(
            oracles.strict,
            cases.map(({ sequence }) => sequence),
          );
          cases.forEach((each, index) => checker.checkRelation(rule, each.base, each, outcomes[index]));
        }
      }
      return checker.violationLog;
    });

  let logs;
  beforeAll(async () => {
    [sound, faulty] = await Promise.all([open(name), open(name, 'FAULTY')]);
    const before = new OracleSet(sound.spec, sound.choices);
    const learned = await withRunner(sound.harness, async (runner) => {
      const trace = async (sequences) => (sequences.length > 0 ? runner.trace(before.strict, sequences) : []);
      const learning = { oracles: before, generator: generatorFor(before, sound), favourites: [], settled: new Set() };
      return [
        ...(await learnStreams({ ...learning, trace, isOver: () => false })),
        ...(await learnMessages({ ...learning, trace, isOver: () => false })),
      ];
    });
    oracles = new OracleSet(withLaws(sound.spec, learned), sound.choices);
    logs = { sound: await attack(sound, false), faulty: await attack(faulty, true) };
  });

  test.each(laws)('%s is found, holds, and is broken by its slip', (key) => {
    expect(logs.sound.tally(key).held).toBeGreaterThan(CASES.batch / 2);
    expect(logs.faulty.tally(key).broken).toBeGreaterThan(0);
  });

  test('nothing that was found is broken in the sound library', () => {
    expect([...logs.sound.tallies].filter(([, { broken, excused }]) => broken + excused > 0)).toEqual([]);
  });

  test('a put that marks where its value ends is no stream', () => {
    expect(oracles.rules.map(({ key }) => key)).not.toContain(`streamed(${noStream})`);
  });

  test('a witness repeats the loops, and fails only where the slip is', async () => {
    const violationLog = new ViolationLog();
    for (const [violation] of logs.faulty.groups().filter(([{ key }]) => witnessed.includes(key))) {
      violationLog.add(violation);
      Object.assign(violationLog.tally(violation.key), { held: 100, broken: 1 });
    }
    const folder = folderWith();
    const sites = {
      sanitized: await siteFor(faulty, 'sanitized', folder),
      optimized: await siteFor(faulty, 'optimized', folder),
    };
    const request = {
      spec: oracles.spec,
      violationLog,
      endings: new Map(),
      sites,
      purpose: 'finding',
      retired: new Set(),
      known: new Set(),
    };
    const { findings } = await withRunner(faulty.harness, (runner) =>
      triage(openTriageContext(oracles, runner, 60), request),
    );
    expect(findings.map(({ functions: [first] }) => first).sort()).toEqual(
      witnessed.map((key) => /\((\w+)/.exec(key)[1]),
    );
    const mended = await siteFor(sound, 'sanitized', folder);
    for (const { id, source } of findings) {
      expect(source).not.toMatch(/test_callback_log|test_pause|test_gave|\/\* for /);
      writeFileSync(join(folder, `${id}.c`), source);
      expect(statusOf(await runWitness(mended, { file: `${id}.c` }))).toBe('passes');
    }
  });
});
