import { beforeAll, expect, it } from 'vitest';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { Checkpoints } from '../../../src/pipeline/stages/search/checkpoints.js';
import { planFor } from '../../../src/pipeline/stages/search.js';
import { withCleanup } from '../../../src/program/lifetimes.js';
import { Corpus } from '../../../src/search/corpus.js';
import { search } from '../../../src/search/search.js';
import { revalidated } from '../../../src/search/shared/revalidate.js';
import { folderWith, progress } from '../../support/projects.js';
import { meterWith, WRONG_LEVEL } from '../../support/repositories.js';

let subject;
beforeAll(async () => {
  subject = await openSubject({ folder: folderWith(meterWith(WRONG_LEVEL)), progress });
});

it("a worker's candidate counts only if it is valid and clean here, and for what it reaches here", async () => {
  const { spec, harness } = subject;
  const [made, handle] = [
    { id: 0, op: 'meter_new', args: [] },
    { kind: 'ref', ref: { step: 0 } },
  ];
  const [freed, read] = [
    { id: 1, op: 'meter_free', args: [handle] },
    { id: 2, op: 'meter_get_level', args: [handle] },
  ];
  const [absent, unnamed] = [
    { id: 0, op: 'system', args: [] },
    { id: 0, op: 'meter_step', args: [{ kind: 'constant', names: ['exit(1)'] }] },
  ];
  const honest = withCleanup(spec, [made, read]);
  const forged = [[made], [made, freed, read], [absent], [unnamed]].map((steps) => ({ steps, cleanup: [] }));
  const result = {
    run: 1e9,
    candidates: [...forged, { ...honest, cleanup: [{ ...absent, id: 9 }] }, honest].map((sequence) => ({
      sequence,
      features: Uint32Array.of(800_000),
      cost: 1,
      hasPrinted: false,
      outputs: [],
    })),
    logEntries: { tallies: new Map(), violations: [[absent], [unnamed], [made]].map((steps) => ({ steps })) },
  };
  const { run, candidates, logEntries } = await withRunner(harness, (runner) =>
    revalidated(result, { count: 500 }, spec, new Corpus(), runner),
  );
  expect({ run, candidates, violations: logEntries.violations }).toMatchObject({
    run: 500,
    candidates: [{ sequence: honest }],
    violations: [{ steps: [made] }],
  });
  expect(candidates[0].features.length).toBeGreaterThan(0);
  expect(candidates[0].features).not.toContain(800_000);
});

it('what a search had broken when it was killed goes into the next one, unless the sources have changed', async () => {
  const [plan, out] = [{ ...planFor(subject), jobs: 1 }, folderWith()];
  const first = await search(subject.spec, { ...plan, budget: { runs: 2000 } });
  await new Checkpoints(out, subject).save(first);
  const checkpoints = new Checkpoints(out, subject);
  const { violationLog } = await search(subject.spec, { ...plan, budget: { runs: 1 }, ...checkpoints.earlier() });
  expect(first.violationLog.groups().flat()).toContainEqual(expect.objectContaining({ kind: 'relation' }));
  expect(violationLog.groups().flat()).toEqual(expect.arrayContaining(first.violationLog.groups().flat()));
  expect(new Checkpoints(out, { library: { home: '/other' } }).earlier()).toEqual({});
  await checkpoints.finish();
  expect(checkpoints.earlier()).toEqual({});
});
