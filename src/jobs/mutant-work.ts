// Batches of mutants, as work for this machine or for a queue.
import { cp } from 'node:fs/promises';
import { z } from 'zod';
import type { Mutant } from '../mutants/mutant.js';
import { ownTests } from '../mutants/own-tests.js';
import { type Battery, type Fate, FATES, Scorer } from '../mutants/scoring.js';
import { type Switched, switchMutants } from '../mutants/switched.js';
import { contentId } from '../program/content-id.js';
import { listTree } from '../project/tree.js';
import { sendSnapshot } from '../queue/snapshot.js';
import { damaged, parcelId } from '../queue/wire.js';
import { type Crew, eachInTurn, localCrew, type Station, type Work } from '../queue/work.js';
import { testFilesIn } from '../store/suite-files.js';
import { JobError } from '../system/errors.js';
import { freshFolder } from '../system/files.js';
import { buildFiles } from './check-programs.js';
import { type Project, siteFor } from './open.js';
import { builtOtherwise, receiveProject } from './received.js';

/** A suite, or else the project's own tests, which `command` may run. */
export interface Tests {
  readonly suite?: string;
  readonly command?: string;
}

const BATCH = 5;

const setupSchema = z.object({
  snapshot: parcelId,
  suite: parcelId.optional(),
  command: z.string().optional(),
  digest: z.string(),
});
const taskSchema = z.array(z.int().min(1));
const resultSchema = z.object({
  fates: z.array(z.enum(FATES)),
  tests: z.int().min(0),
  failing: z.array(z.string()).readonly(),
});
type Task = z.infer<typeof taskSchema>;
export type Scored = z.infer<typeof resultSchema>;

const digestOf = ({ mutants }: Switched): string => contentId(mutants);

async function suiteTests(project: Project, { library }: Switched, suite: string, scratch: string): Promise<Battery[]> {
  const folder = await freshFolder(scratch, 'suite-');
  await cp(suite, folder, { recursive: true });
  const { built, broken } = await buildFiles(
    await siteFor({ ...project, library }, 'sanitized', folder),
    testFilesIn(suite),
  );
  const [fault] = broken;
  if (fault?.kind === 'fault')
    throw new JobError(`${fault.file}: ${fault.reason}`, 'Mend the suite, so that `holdfast check` passes.');
  return built.map(({ program, names }) => ({
    tests: names.length > 0 ? names : [program.file],
    passes: (tests, conditions) => program.passes(names.length > 0 ? tests : [], conditions),
  }));
}

/** The project's own tests share a folder, so they run one at a time. */
const coresFor = ({ machine }: Project, { suite }: Tests): number => (suite === undefined ? 1 : machine.jobs);

export async function prepareScorer(
  project: Project,
  switched: Switched,
  tests: Tests,
  scratch: string,
): Promise<Scorer> {
  const { suite, command } = tests;
  const batteries = await (suite === undefined
    ? ownTests({ ...project, switched, scratch, command })
    : suiteTests(project, switched, suite, scratch));
  return Scorer.prepare(batteries, scratch, coresFor(project, tests));
}

function stationOf(scorer: Scorer): Station<Task, Scored> {
  return {
    async run(ids) {
      const fates: Fate[] = [];
      for (const id of ids) fates.push(await scorer.fateOf(id));
      return { fates, tests: scorer.count, failing: scorer.failing };
    },
  };
}

export const MUTANT_WORK: Work<z.infer<typeof setupSchema>, Task, Scored> = {
  name: 'mutants',
  ...{ setup: setupSchema, task: taskSchema, result: resultSchema, isKept: true },
  async open({ snapshot, suite, command, digest }, place) {
    const project = await receiveProject(place, snapshot);
    const switched = await switchMutants(project.machine, project.library);
    if (digestOf(switched) !== digest) throw builtOtherwise('mutants');
    return stationOf(
      await prepareScorer(project, switched, { command, suite: suite && (await place.folder(suite)) }, place.scratch),
    );
  },
};

/** `scorer` is called for only where there is no queue. */
export async function mutantCrew(
  project: Project,
  switched: Switched,
  tests: Tests,
  scorer: () => Promise<Scorer>,
): Promise<Crew<Task, Scored>> {
  if (!project.shared) return localCrew(stationOf(await scorer()), coresFor(project, tests));
  const { queue, snapshot } = project.shared;
  const suite = tests.suite && sendSnapshot(queue, listTree(tests.suite));
  return queue.crew(MUTANT_WORK, { snapshot, suite, command: tests.command, digest: digestOf(switched) });
}

/** The fates are in the order of the mutants. */
export async function score(
  crew: Crew<Task, Scored>,
  mutants: readonly Mutant[],
  onProgress: (done: number) => void,
): Promise<Scored> {
  const starts = Array.from({ length: Math.ceil(mutants.length / BATCH) }, (_, index) => index * BATCH);
  const results: Scored[] = [];
  let done = 0;
  await eachInTurn(crew, starts, async (start) => {
    const ids = mutants.slice(start, start + BATCH).map(({ id }) => id);
    const result = await crew.run(ids);
    if (result.fates.length !== ids.length) throw damaged('a batch of mutants came back with another number of them');
    results[start / BATCH] = result;
    onProgress((done += ids.length));
  });
  return { tests: 0, failing: [], ...results[0], fates: results.flatMap(({ fates }) => fates) };
}
