// `holdfast gym realism`: can a model tell the injected patches from the project's own past bugs?
import { extname } from 'node:path';
import type { Flags } from '../../build/settings.js';
import type { Client } from '../../llm/client/client.js';
import type { ModelFlags } from '../../llm/client/endpoint.js';
import { connectModel } from '../../pipeline/model.js';
import { configure } from '../../pipeline/stages/build.js';
import { Random } from '../../program/random.js';
import { plural } from '../../program/words.js';
import { save, saveSummary } from '../../store/folder.js';
import { asJson } from '../../store/json.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { JobError, UsageError } from '../../system/errors.js';
import { realPath } from '../../system/files.js';
import { Repository } from '../../system/git.js';
import type { Progress } from '../../system/progress.js';
import { findCases, type StoredCase } from './cases/case.js';
import { judgePairs } from './realism/model-judge.js';
import { blinded, historicalPatches, type PatchPair, pairUp } from './realism/patches.js';
import { conclusionOf, type RealismStudy, STUDY_FILE } from './realism/study.js';
import { saveGymReport } from './results/report.js';
import { decoded } from './source/files.js';

export interface RealismOptions {
  readonly cases: string;
  readonly repo: string;
  readonly out: string;
  readonly flags: Flags & ModelFlags;
  readonly progress: Progress;
}

/** Reads the options, and keeps those of the cases that belong to the repository. */
async function resolveOptions(
  { repo, flags }: RealismOptions,
  out: string,
  all: readonly StoredCase[],
): Promise<{ repository: Repository; cases: StoredCase[]; client: Client; seed: number }> {
  const { folder, settings } = configure({ folder: repo, flags });
  const repository = await Repository.at(folder);
  if (!repository) throw new UsageError(`${folder} is in no git repository.`, "Name the project's clone with --repo.");
  if (settings.llm.public_only)
    throw new UsageError('The study shows the model code, and public_only forbids that.', 'Leave out that setting.');
  await checkOutputFolder(out, folder, 'gym');
  const tracked = new Set((await repository.read(['ls-files', '-z'])).split('\0'));
  const cases = all.filter(({ record }) => record.bug_related_files.every((file) => tracked.has(file)));
  if (cases.length === 0)
    throw new UsageError(`No case changes a file of ${folder}`, "Name the cases' own project with --repo.");
  const { client } = (await connectModel(flags, settings)) ?? {};
  if (!client) throw new UsageError('The study needs a model as its judge.', 'Name one with --model.');
  return { repository, cases, client, seed: settings.search.seed };
}

/** `historical` is how many past fixes there were to choose from. */
async function pairWithHistory(
  repository: Repository,
  cases: readonly StoredCase[],
  random: Random,
): Promise<{ pairs: PatchPair[]; historical: number }> {
  const extensions = new Set(cases.flatMap(({ record }) => record.bug_related_files.map((file) => extname(file))));
  const injected = cases.map(({ record, patch }) => blinded(record.case_id, decoded(patch)));
  const real = await historicalPatches(repository, extensions);
  const pairs = pairUp(injected, real, random);
  if (pairs.length > 0) return { pairs, historical: real.length };
  throw new JobError(
    `The history has ${plural(real.length, 'fix commit')}, and none is near a case in size.`,
    'Fetch the whole history, or build cases of a smaller depth.',
  );
}

export async function realism(options: RealismOptions): Promise<RealismStudy> {
  const [{ cases: all }, out, { progress }] = [findCases(realPath(options.cases)), realPath(options.out), options];
  const { repository, cases, client, seed } = await resolveOptions(options, out, all);
  const random = new Random(seed);

  progress.status('Reading the history');
  const { pairs, historical } = await pairWithHistory(repository, cases, random);

  progress.status(`Asking the model about ${plural(pairs.length, 'pair')}`);
  const judged = await judgePairs(client, pairs, random);
  for (const warning of client.warnings) progress.note(warning);
  if (client.budget.spent)
    progress.note(`The budget of ${client.budget.spent} is spent. Run the command again to go on`);

  const study: RealismStudy = {
    ...{ format: 1, gym: 'realism', model: client.transports.strong.name, cases: cases.length, historical },
    ...{ ...judged, conclusion: conclusionOf(judged) },
    pairs: pairs.map((pair) => ({ case: pair.injected.id, commit: pair.real.id })),
  };
  await save(out, STUDY_FILE, asJson(study));
  await saveSummary(out, study);
  await saveGymReport(out, all);
  return study;
}
