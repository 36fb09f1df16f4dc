// `holdfast gym realism`: can a model tell the injected patches from the project's own past bugs?
import { extname } from 'node:path';
import { connectModel } from '../../pipeline/stages/model.js';
import type { Progress } from '../../system/progress.js';
import type { Client } from '../../llm/client/client.js';
import type { ModelFlags } from '../../llm/client/endpoint.js';
import type { Fields } from '../../llm/client/template.js';
import { Random } from '../../program/random.js';
import { plural } from '../../program/words.js';
import { libraryFolder } from '../../build/discover.js';
import { type Flags, loadSettings } from '../../build/settings.js';
import { save, saveSummary } from '../../store/folder.js';
import { asJson } from '../../store/json.js';
import { checkOutputFolder } from '../../store/preflight.js';
import { JobError, UsageError } from '../../system/errors.js';
import { realPath } from '../../system/files.js';
import { Repository } from '../../system/git.js';
import { findCases } from './cases/case.js';
import {
  blinded,
  withBlatantMarker,
  historicalPatches,
  type PatchPair,
  pairUp,
  type BlindedPatch,
} from './realism/patches.js';
import { type Discrimination, discriminationOf, type Judgment } from './realism/statistics.js';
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

/** The first pairs are all controls too, and then one in so many. */
const CONTROLS = { first: 10, every: 5 };

/** Both judgments of a pair, or none. */
type JudgmentCluster = Judgment[];

class RealismJudge {
  unanswered = 0;

  constructor(private readonly client: Client) {}

  private async both(task: string, injected: Fields, real: Fields): Promise<JudgmentCluster> {
    const ask = async (fields: Fields, isInjected: boolean): Promise<JudgmentCluster> => {
      const answer = await this.client.ask({ tier: 'strong', slot: [task, fields], compose: () => ({ task, fields }) });
      const chance = Number([...(answer ?? '').matchAll(/CHANCE\W*(\d+(?:\.\d+)?)/gi)].at(-1)?.[1]) / 100;
      if (chance <= 1) return [{ chance, isInjected }];
      this.unanswered++;
      return [];
    };
    const cluster = (await Promise.all([ask(injected, true), ask(real, false)])).flat();
    return cluster.length === 2 ? cluster : [];
  }

  singly({ injected, real }: PatchPair): Promise<JudgmentCluster> {
    return this.both('gym-single', { patch: injected.text }, { patch: real.text });
  }

  inBothOrders({ text: injected }: BlindedPatch, { text: real }: BlindedPatch): Promise<JudgmentCluster> {
    return this.both('gym-pair', { first: injected, second: real }, { first: real, second: injected });
  }
}

export async function realism({
  cases: given,
  repo,
  out: wanted,
  flags,
  progress,
}: RealismOptions): Promise<RealismStudy> {
  const [{ cases: all }, out, folder] = [findCases(realPath(given)), realPath(wanted), libraryFolder(repo)];
  const [settings, repository] = [loadSettings(folder, flags), await Repository.at(folder)];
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

  progress.status('Reading the history');
  const random = new Random(settings.search.seed);
  const real = await historicalPatches(
    repository,
    new Set(cases.flatMap(({ record }) => record.bug_related_files.map((file) => extname(file)))),
  );
  const pairs = pairUp(
    cases.map(({ record, patch }) => blinded(record.case_id, decoded(patch))),
    real,
    random,
  );
  if (pairs.length === 0)
    throw new JobError(
      `The history has ${plural(real.length, 'fix commit')}, and none is near a case in size.`,
      'Fetch the whole history, or build cases of a smaller depth.',
    );
  progress.status(`Asking the model about ${plural(pairs.length, 'pair')}`);
  const judge = new RealismJudge(client);
  const judged = await Promise.all(
    pairs.map((pair, index) =>
      Promise.all([
        judge.singly(pair),
        judge.inBothOrders(pair.injected, pair.real),
        index < CONTROLS.first || index % CONTROLS.every === 0
          ? judge.inBothOrders(withBlatantMarker(pair.injected), pair.real)
          : [],
      ]),
    ),
  );
  for (const warning of client.warnings) progress.note(warning);
  if (client.budget.spent)
    progress.note(`The budget of ${client.budget.spent} is spent. Run the command again to go on`);
  const [single, pairwise, controls] = [0, 1, 2].map((kind): Discrimination | undefined => {
    const clusters = judged.map((each) => each[kind] ?? []).filter(({ length }) => length > 0);
    return clusters.length > 0 ? discriminationOf(clusters, random) : undefined;
  });
  const study: RealismStudy = {
    ...{
      format: 1,
      gym: 'realism',
      model: client.transports.strong.name,
      cases: cases.length,
      historical: real.length,
    },
    ...{ single, pairwise, controls, unanswered: judge.unanswered, conclusion: conclusionOf({ pairwise, controls }) },
    pairs: pairs.map((pair) => ({ case: pair.injected.id, commit: pair.real.id })),
  };
  await save(out, STUDY_FILE, asJson(study));
  await saveSummary(out, study);
  await saveGymReport(out, all);
  return study;
}
