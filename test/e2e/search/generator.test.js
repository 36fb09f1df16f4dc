import { beforeAll, describe, expect, test } from 'vitest';
import { printSuite } from '../../../src/emit/suite.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { Pinner } from '../../../src/suite/assert/invariants.js';
import { verify } from '../../../src/suite/verify/verify.js';
import { contentId } from '../../../src/program/content-id.js';
import { settle } from '../../../src/program/observation.js';
import { Random } from '../../../src/program/random.js';
import { allSteps, refTo, withArg } from '../../../src/program/sequence.js';
import { shrink } from '../../../src/program/shrink.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { buildVariant } from '../../../src/build/variants.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { buildProgram } from '../../../src/exec/programs/build.js';
import { Catalogue } from '../../../src/search/catalogue.js';
import { Generator, MUTATORS } from '../../../src/search/generator.js';
import { search } from '../../../src/search/search.js';
import { writeFiles } from '../../../src/system/files.js';
import { fixture, folderWith, PANTRY, progress } from '../../support/projects.js';

describe.each([
  ['pantry', PANTRY],
  ['riddle', fixture('riddle')],
])('on %s', (_, folder) => {
  let subject;
  let spec;
  let corpus;
  let reached;
  const generator = (seed) => {
    const random = new Random(seed);
    return new Generator(new Catalogue(spec), random, { hints: subject.hints, other: () => random.pick(corpus) });
  };
  const proposals = (seed, count) => {
    const made = generator(seed);
    return Array.from({ length: count }, (__, index) =>
      index % 3 === 0 ? made.combination() : made.mutation(made.other()),
    ).filter(({ steps }) => steps.length > 0);
  };
  const site = async (name) => ({
    ...subject,
    folder: folderWith(),
    seconds: 60,
    variant: await buildVariant(subject.machine, subject.library, name),
  });

  beforeAll(async () => {
    subject = await openSubject({ folder, flags: { runs: '6000' }, progress });
    const searched = await search(subject.spec, planFor(subject));
    spec = searched.spec;
    corpus = searched.corpus.entries.map(({ sequence }) => sequence.steps);
    // A destructor with no branch adds nothing as a step, once a clean-up has called it.
    reached = new Set(searched.corpus.entries.flatMap(({ sequence }) => allSteps(sequence)).map(({ op }) => op));
  });

  test('every mutator gives a valid sequence, and changes some', () => {
    const studio = generator(1);
    for (const [mutate] of MUTATORS) {
      const pairs = Array.from({ length: 400 }, () => studio.other()).map((steps) => [
        steps,
        mutate(studio, steps).steps,
      ]);
      expect(pairs.flatMap(([, after]) => firstMisuse(spec, after) ?? [])).toEqual([]);
      expect(pairs.filter(([before, after]) => contentId(before) !== contentId(after)).length).toBeGreaterThan(100);
    }
  });

  test('a number that a call gave is never passed as a string', () => {
    const roleAt = ({ contract }) => contract.roles.findIndex(({ kind }) => kind === 'bytes');
    const taker = spec.callables.find((each) => each.operation.kind === 'call' && roleAt(each) >= 0);
    const giver = spec.callables.find(({ operation }) => operation.kind === 'call' && operation.result.kind === 'int');
    const before = generator(5).leadingTo(giver, 0);
    const steps = generator(5).extension(before, taker);
    const wrong = withArg(steps.at(-1), roleAt(taker), refTo({ step: before.at(-1).id }));
    expect([steps.at(-1).op, firstMisuse(spec, steps)]).toEqual([taker.name, undefined]);
    expect(firstMisuse(spec, steps.with(-1, wrong))).toBe(wrong);
  });

  test('a fraction is never passed as an integer', () => {
    const placeIn = ({ params, contract }) =>
      params.findIndex(({ type }, index) => type.kind === 'int' && contract.roles[index].kind === 'number');
    const taker = spec.callables.find((each) => each.operation.kind === 'call' && placeIn(each) >= 0);
    const steps = generator(5).leadingTo(taker, 0);
    const wrong = withArg(steps.at(-1), placeIn(taker), { kind: 'number', value: 3.3 });
    expect([firstMisuse(spec, steps), firstMisuse(spec, steps.with(-1, wrong))]).toEqual([undefined, wrong]);
  });

  test('every step of shrinking is valid, and what matters survives', async () => {
    for (const { steps } of proposals(2, 150)) {
      const { op } = steps.at(-1);
      const shrunk = await shrink(spec, steps, async (candidate) => {
        expect(firstMisuse(spec, candidate)).toBeUndefined();
        return candidate.some((step) => step.op === op) ? candidate : undefined;
      });
      expect(shrunk.map((step) => step.op)).toContain(op);
      expect(shrunk.length).toBeLessThanOrEqual(Math.min(steps.length, 5));
    }
  });

  test('nineteen of twenty proposals run cleanly, and the search reaches every function', async () => {
    const outcomes = await withRunner(subject.harness, (runner) => runner.run(spec, proposals(3, 2000)));
    expect(outcomes.filter(({ ending }) => ending === 'clean').length / outcomes.length).toBeGreaterThan(0.95);
    expect(spec.api.functions.filter(({ name }) => !reached.has(name)).map(({ name }) => name)).toEqual([]);
  });

  test.each([
    ['sanitized', false],
    ['optimized', true],
  ])('a sequence gives the same observations interpreted as compiled %s', async (variant, declarationsFirst) => {
    const pinner = new Pinner(spec, new Set());
    // No chosen test holds a struct that it only fills in, and gcc would rightly warn of one.
    const isOnlyWritten = ({ id, op }, steps) => {
      const users = steps.filter(({ args }) => args.some((arg) => arg.ref?.step === id));
      return (
        spec.get(op).operation.result.kind === 'record' &&
        users.length > 0 &&
        users.every((user) => user.op.endsWith('='))
      );
    };
    const tests = await withRunner(subject.harness, async (runner) => {
      const tried = await runner.traceEach(
        spec,
        proposals(4, 250).map((sequence) => ({ sequence })),
      );
      const clean = tried
        .filter(({ trace }) => trace.ending === 'clean')
        .map(({ sequence, trace }) => settle(sequence, trace))
        .filter(({ steps }) => !steps.some((step) => isOnlyWritten(step, steps)));
      const [usual, disturbed] = [
        await runner.trace(spec, clean),
        await runner.trace(spec, clean, { disturbed: true }),
      ];
      return clean.map((sequence, index) => {
        const invariants = pinner.invariants({ sequence, usual: usual[index], disturbed: disturbed[index] });
        return { kind: 'sequence', id: contentId(sequence), sequence, focus: -1, observers: [], invariants };
      });
    });
    expect(tests.flatMap(({ invariants }) => invariants).length).toBeGreaterThan(600);
    const where = await site(variant);
    const suite = printSuite(spec, { ...subject.library, declarationsFirst }, tests);
    await writeFiles(where.folder, suite.files);
    const flags = ['-Wall', '-Wextra', '-Wconversion', '-Werror'];
    const built = await buildProgram(where, suite.programs[0], { flags });
    expect(built).toMatchObject({ kind: 'built', output: '' });
    expect((await built.program.runTests(suite.tests.map(({ name }) => name))).failures).toEqual([]);
  });

  test('source text is verified and written like a sequence', async () => {
    const source = (name, status) => ({
      kind: 'source',
      id: contentId(name),
      name,
      text: `int main(void) { return ${status}; }\n`,
    });
    const { suite, dropped } = await verify(spec, [await site('sanitized')], [source('passes', 0), source('fails', 1)]);
    expect(suite.programs.map((file) => suite.files[file])).toEqual(['int main(void) { return 0; }\n']);
    expect(dropped).toMatchObject([{ test: { name: 'fails' }, reason: 'the process ended with status 1' }]);
  });
});
