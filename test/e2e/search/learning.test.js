import { beforeAll, describe, expect, test } from 'vitest';
import { buildVariant } from '../../../src/build/variants.js';
import { listContracts } from '../../../src/contracts/describe.js';
import { printSuite } from '../../../src/emit/suite.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { buildProgram } from '../../../src/exec/programs/build.js';
import { contractsOf } from '../../../src/pipeline/inspect.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { contentId } from '../../../src/program/content-id.js';
import { settle } from '../../../src/program/observation.js';
import { allSteps } from '../../../src/program/sequence.js';
import { search } from '../../../src/search/search.js';
import { Pinner } from '../../../src/suite/assert/invariants.js';
import { verify } from '../../../src/suite/verify/verify.js';
import { writeFiles } from '../../../src/system/files.js';
import { proposalsFor } from '../../support/generators.js';
import { fixture, folderWith, PANTRY, progress } from '../../support/projects.js';

/** By name: what one search of each library learned and kept. */
const libraries = {};
const claims = (name) =>
  Object.values(libraries)
    .flatMap(({ spec }) => listContracts(spec))
    .find((each) => each.name === name)
    .claims.map(({ subject, claim, source }) => `${subject} ${claim} [${source}]`);
const siteFor = async (subject, variant) => ({
  ...subject,
  folder: folderWith(),
  seconds: 60,
  variant: await buildVariant(subject.machine, subject.library, variant),
});

beforeAll(async () => {
  const own = 'format = 1\n[functions.beta]\nrequires = ["weight % 2 == 0"]\n';
  const folders = { riddle: folderWith({ 'holdfast.contracts.toml': own }, fixture('riddle')), pantry: PANTRY };
  for (const [name, folder] of Object.entries(folders)) {
    // The second round of experiments comes after 4,000 runs.
    const subject = await openSubject({ folder, flags: { runs: '4500', jobs: '1' }, progress });
    const { spec, corpus } = await search(subject.spec, planFor(subject));
    libraries[name] = { subject, spec, hints: subject.hints, runs: corpus.entries };
  }
});

test.each([
  ['alpha', "result is the caller's, to release with omega [experiment]"],
  ['beta', "result is the caller's, to release with psi [experiment]"],
  ['omega', 'b is destroyed by the call [experiment]'],
  ['swallow', 'p is taken over by b [experiment]'],
  ['glance', 'result is borrowed, and must not be freed [experiment]'],
  ['spit', "result is the caller's, to release with psi [experiment]"],
  ['heft', 'call only reports on b [experiment]'],
  ['lenient', 'p may be NULL [experiment]'],
  ['blend', 'z is the length of q [experiment]'],
  ['pick', 'k is kept to k >= 0 [experiment]'],
  ['pick', 'k is kept to k <= 4 [experiment]'],
  ['steer', 'w takes WAY_UP, WAY_DOWN [code]'],
  ['kindle', 'm may be NULL [experiment]'],
  ['kindle', "result is the caller's, to release with lamp_close [experiment]"],
  ['descend', 'path is a string [experiment]'],
  ['consult', 'q is the path of a file [experiment]'],
  ['stamp', 'q is a string, given at least 60 bytes [experiment]'],
  ['copy_items', 'count is the length of dest, in units of size [name]'],
  ['upper_step', 'f is of the kind that upper_end releases [name]'],
  ['lower_init', "f is the caller's, to release with lower_end [experiment]"],
  ['beta', 'call requires weight % 2 == 0 [user]'],
  ['pantry_store', 'jar is taken over by shelf [experiment]'],
  ['pantry_jar_new', 'flags takes flags from PANTRY_CHILLED, PANTRY_OPENED, PANTRY_ORGANIC [tests]'],
  ['pantry_scale_init', 'call has initialised it when it returns PANTRY_OK [experiment]'],
])('%s: %s', (name, claim) => {
  expect(claims(name)).toContain(claim);
});

test('NULL is not allowed where it crashes', () => {
  expect(claims('strict').join()).not.toContain('NULL');
});

test('a function that changes its object is not taken for an observer', () => {
  expect(claims('upper_step').join()).not.toContain('only reports');
});

test('a call does not take over what its holder made, and would free anyway', async () => {
  const folder = folderWith({
    'rope.hpp': `#include <list>
class Knot {
public:
    int pulls() const { return pulls_; }
private:
    friend class Rope;
    Knot() = default;
    virtual ~Knot() = default;
    int pulls_ = 0;
};
class Rope {
public:
    Rope() = default;
    Rope(const Rope &) = delete;
    ~Rope() { for (Knot *knot : knots_) delete knot; }
    void pull(Knot *knot) { knot->pulls_++; }
    Knot *NewKnot() { knots_.push_back(new Knot); return knots_.back(); }
private:
    std::list<Knot *> knots_;
};
`,
  });
  const learned = await contractsOf({ folder, flags: { runs: '500', jobs: '1' }, progress });
  const said = learned.find(({ name }) => name === 'Rope::pull').claims.map(({ claim }) => claim);
  expect(said).toContain('is a live object');
  expect(said.join()).not.toContain('taken over');
});

describe.each(['pantry', 'riddle'])('under what was learned of %s', (name) => {
  test('nineteen of twenty proposals run cleanly, and the search reaches every function', async () => {
    const library = libraries[name];
    const { subject, spec } = library;
    const outcomes = await withRunner(subject.harness, (runner) => runner.run(spec, proposalsFor(library, 3, 2000)));
    expect(outcomes.filter(({ ending }) => ending === 'clean').length / outcomes.length).toBeGreaterThan(0.95);
    // A destructor with no branch adds nothing as a step, once a clean-up has called it.
    const reached = new Set(library.runs.flatMap(({ sequence }) => allSteps(sequence)).map(({ op }) => op));
    expect(spec.api.functions.map((each) => each.name).filter((op) => !reached.has(op))).toEqual([]);
  });

  test.each([
    ['sanitized', false],
    ['optimized', true],
  ])('a sequence gives the same observations interpreted as compiled %s', async (variant, declarationsFirst) => {
    const library = libraries[name];
    const { subject, spec } = library;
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
        proposalsFor(library, 4, 250).map((sequence) => ({ sequence })),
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
    const where = await siteFor(subject, variant);
    const suite = printSuite(spec, { ...subject.library, declarationsFirst }, tests);
    await writeFiles(where.folder, suite.files);
    const flags = ['-Wall', '-Wextra', '-Wconversion', '-Werror'];
    const built = await buildProgram(where, suite.programs[0], { flags });
    expect(built).toMatchObject({ kind: 'built', output: '' });
    expect((await built.program.runTests(suite.tests.map((each) => each.name))).failures).toEqual([]);
  });
});

test('source text is verified and written like a sequence', async () => {
  const { subject, spec } = libraries.pantry;
  const source = (name, status) => ({
    kind: 'source',
    id: contentId(name),
    name,
    text: `int main(void) { return ${status}; }\n`,
  });
  const { suite, dropped } = await verify(
    spec,
    [await siteFor(subject, 'sanitized')],
    [source('passes', 0), source('fails', 1)],
  );
  expect(suite.programs.map((file) => suite.files[file])).toEqual(['int main(void) { return 0; }\n']);
  expect(dropped).toMatchObject([{ test: { name: 'fails' }, reason: 'the process ended with status 1' }]);
});
