// Running tests against batches of mutants, as tasks for this machine or for a queue.
import { cp, readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { z } from 'zod';
import { FRAMEWORKS, locate } from '../../emit/frameworks/choose.js';
import type { Mutant } from '../../program/mutant.js';
import { ownTests } from '../../suite/mutants/own-tests.js';
import { type TestGroup, type Fate, FATES, Scorer } from '../../suite/mutants/scoring.js';
import { type Switched, switchMutants } from '../../exec/switched.js';
import { contentId } from '../../program/content-id.js';
import { hashTree, listTree } from '../../build/tree.js';
import { usedPart, within } from '../../build/used-part.js';
import { sendSnapshot } from '../../distributed/snapshot.js';
import { damaged, payloadId } from '../../distributed/wire.js';
import {
  type Executor,
  eachInTurn,
  localExecutor,
  type Queue,
  type TaskRunner,
  type TaskKind,
} from '../../distributed/tasks.js';
import { testFilesIn } from '../../store/suite-files.js';
import { cached, cacheFolder, withScratch } from '../../system/cache.js';
import { JobError } from '../../system/errors.js';
import { freshFolder, readBytes } from '../../system/files.js';
import { type Uses, usesOf, usesUnder } from '../../system/watch.js';
import { SuiteBuilder } from '../../suite/check/programs.js';
import { type Project, siteFor } from '../stages/build.js';
import { builtOtherwise, receiveLibrary } from './receive-library.js';
import { frameworkProbes, sendLibrary } from './send-library.js';

/** A suite, or else the project's own tests, which `command` may run. */
export interface Tests {
  readonly suite?: string;
  readonly command?: string;
}

const BATCH = 5;

const setupSchema = z.object({
  snapshot: payloadId,
  /** The files of the suite, or else those that the project's own tests need. */
  tests: payloadId,
  isSuite: z.boolean(),
  command: z.string().optional(),
  digest: z.string(),
});
const taskSchema = z.array(z.int().min(1));
const resultSchema = z.object({
  fates: z.array(z.enum(FATES)),
  tests: z.int().min(0),
  failing: z.array(z.string()).readonly(),
});
type MutantTaskSetup = z.infer<typeof setupSchema>;
type MutantBatch = z.infer<typeof taskSchema>;
export type Scored = z.infer<typeof resultSchema>;

const digestOf = ({ mutants }: Switched): string => contentId(mutants);

async function suiteTests(
  project: Project,
  { library }: Switched,
  suite: string,
  scratch: string,
): Promise<TestGroup[]> {
  const folder = await freshFolder(scratch, 'suite-');
  await cp(suite, folder, { recursive: true });
  const site = await siteFor({ ...project, library }, 'sanitized', folder);
  const { built, broken } = await new SuiteBuilder(site).build(testFilesIn(suite));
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
  const groups = await (suite === undefined
    ? ownTests({ ...project, switched, scratch, command })
    : suiteTests(project, switched, suite, scratch));
  return Scorer.prepare(groups, scratch, coresFor(project, tests));
}

function taskRunnerOf(scorer: Scorer): TaskRunner<MutantBatch, Scored> {
  return {
    async run(ids) {
      const fates: Fate[] = [];
      for (const id of ids) fates.push(await scorer.fateOf(id));
      return { fates, tests: scorer.count, failing: scorer.failing };
    },
  };
}

export const MUTANT_TASKS: TaskKind<MutantTaskSetup, MutantBatch, Scored> = {
  name: 'mutants',
  ...{ setup: setupSchema, task: taskSchema, result: resultSchema, isKept: true },
  async open({ snapshot, tests, isSuite, command, digest }, context) {
    const project = { ...(await receiveLibrary(context, snapshot)), folder: await context.folder(tests) };
    const switched = await switchMutants(project.machine, project.library);
    if (digestOf(switched) !== digest) throw builtOtherwise('mutants');
    return taskRunnerOf(
      await prepareScorer(project, switched, { command, suite: isSuite ? project.folder : undefined }, context.scratch),
    );
  },
};

/** Builds and runs the tests once, as a worker will. Gives what they use of their own folder, and of the library's. */
function rehearse(project: Project, switched: Switched, tests: Tests): Promise<Record<'own' | 'library', Uses>> {
  const { home } = switched.library;
  const key = contentId([tests.command, tests.suite && hashTree(listTree(tests.suite))]);
  return cached(join(home, `tests-${key}`), () =>
    withScratch(async (scratch) => {
      const uses = await usesOf(project.machine, cacheFolder(), (machine) =>
        prepareScorer({ ...project, machine }, switched, tests, scratch),
      );
      const under = (folder: string): Uses => usesUnder(relative(cacheFolder(), folder), uses);
      const copy = (await readdir(scratch)).find((name) => /^(suite|own)-/.test(name)) ?? '';
      return { own: under(join(scratch, copy, tests.suite === undefined ? 'source' : '')), library: under(home) };
    }),
  );
}

async function sendTests(queue: Queue, project: Project, switched: Switched, tests: Tests): Promise<MutantTaskSetup> {
  const [{ library }, { suite, command }] = [project, tests];
  const { own, library: uses } = await rehearse(project, switched, tests);
  // Holdfast itself reads the suite's programs, and writes the mutants over the library's sources.
  const sources =
    suite === undefined ? library.units.map(({ file }) => relative(library.root, file)) : testFilesIn(suite);
  const texts = suite === undefined ? [] : sources.map((file) => readBytes(join(suite, file)));
  const probes = FRAMEWORKS.filter(({ inSource }) => texts.some((text) => inSource.test(text))).flatMap((framework) =>
    frameworkProbes(library, locate(framework, library)),
  );
  const part = usedPart(suite ?? project.folder, { ...own, read: [...own.read, ...sources] });
  return {
    snapshot: await sendLibrary(queue, project, { probes, uses }),
    tests: sendSnapshot(queue, within(listTree(part.root), part)),
    ...{ command, isSuite: suite !== undefined, digest: digestOf(switched) },
  };
}

/** `scorer` is called only if there is no queue. */
export async function mutantExecutor(
  project: Project,
  switched: Switched,
  tests: Tests,
  scorer: () => Promise<Scorer>,
): Promise<Executor<MutantBatch, Scored>> {
  if (!project.shared) return localExecutor(taskRunnerOf(await scorer()), coresFor(project, tests));
  const { queue } = project.shared;
  return queue.executor(MUTANT_TASKS, await sendTests(queue, project, switched, tests));
}

/** The fates are in the order of the mutants. */
export async function score(
  executor: Executor<MutantBatch, Scored>,
  mutants: readonly Mutant[],
  onProgress: (done: number) => void,
): Promise<Scored> {
  const starts = Array.from({ length: Math.ceil(mutants.length / BATCH) }, (_, index) => index * BATCH);
  const results: Scored[] = [];
  let done = 0;
  await eachInTurn(executor, starts, async (start) => {
    const ids = mutants.slice(start, start + BATCH).map(({ id }) => id);
    const result = await executor.run(ids);
    if (result.fates.length !== ids.length) throw damaged('a batch of mutants came back with another number of them');
    results[start / BATCH] = result;
    onProgress((done += ids.length));
  });
  return { tests: 0, failing: [], ...results[0], fates: results.flatMap(({ fates }) => fates) };
}
