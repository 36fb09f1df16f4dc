// The search stage: learns valid use by experiment, then generates call sequences until the budget is spent.
import type { ModelProposer } from '../../llm/tasks/proposer.js';
import type { ModelFigures } from '../../llm/tasks/figures.js';
import { withProposalsJudged } from '../../llm/tasks/contracts/proposals.js';
import type { SessionSubject } from '../../llm/tasks/session.js';
import { plural } from '../../program/words.js';
import { search, type SearchPlan } from '../../search/search.js';
import type { SearchResult } from '../../search/result.js';
import type { Job, SearchCommandOptions } from '../job.js';
import { sharedSearch } from '../tasks/search.js';
import type { Subject } from './analyze.js';
import { type ModelAccess, openProposer, searchWithModel } from '../model.js';
import { Checkpoints } from './search/checkpoints.js';
import { stage } from '../stage.js';

/** The plan that the settings give. A command overrides what it needs. */
export function planFor({
  settings,
  harness,
  hints,
  choices,
}: Pick<Subject, 'settings' | 'harness' | 'hints' | 'choices'>): SearchPlan {
  const { time, runs, least_alpha: leastAlpha, ...rest } = settings.search;
  return {
    ...rest,
    leastAlpha,
    harness,
    hints,
    choices,
    testsRelations: true,
    budget: runs === undefined ? { seconds: time } : { runs },
  };
}

/** What a search takes over from earlier ones. */
export type Resumed = Pick<SearchPlan, 'seeds' | 'earlierViolations'>;

/** The tests and findings of a model or an agent. */
export type ModelResults = Awaited<ReturnType<ModelProposer['results']>>;

interface WholeSearchInput extends Pick<Job, 'progress'>, Pick<SearchCommandOptions, 'onSearch'> {
  readonly subject: Subject;
  readonly sites: SessionSubject['sites'];
  readonly modelAccess: ModelAccess | undefined;
  readonly resumed?: Resumed;
  readonly checkpoints?: Checkpoints;
}

interface WholeSearch {
  readonly searched: SearchResult;
  readonly ofModel: ModelResults;
  /** Undefined if no model or agent took part. */
  readonly modelFigures: ModelFigures | undefined;
  /** Aborts when the user interrupts the job, during the search or later. */
  readonly signal: AbortSignal | undefined;
}

function tallyOf({ run, corpus }: SearchResult, figures: ModelFigures | undefined): string {
  const own = `${plural(run, 'sequence')}, ${plural(corpus.edgeCount, 'edge')}, ${corpus.entries.length} kept`;
  return figures ? `${own}; ${figures.valid} of the model's ${plural(figures.proposed, 'program')} valid` : own;
}

/** Searches the whole API, with a model or an agent at work beside the engine if there is one. */
export const searchWhole = stage('search', async (input: WholeSearchInput): Promise<WholeSearch> => {
  const { subject, sites, modelAccess, resumed, checkpoints, onSearch, progress } = input;
  progress.status('Learning valid use by experiment');
  const signal = onSearch?.();
  const proposer = modelAccess && (await openProposer(modelAccess, subject, sites, signal));
  const plan: SearchPlan = {
    ...planFor(subject),
    ...resumed,
    signal,
    share: sharedSearch(subject, progress, { signal }),
    onProgress(state) {
      progress.status(`Searching: ${tallyOf(state, proposer?.figures)}`);
      checkpoints?.saveIfDue(state);
    },
  };
  const raw = proposer ? await searchWithModel(proposer, modelAccess, subject, plan) : await search(subject.spec, plan);
  const searched = { ...raw, spec: withProposalsJudged(raw.spec, raw.violationLog) };
  await checkpoints?.save(searched);
  progress.note(`Searched ${tallyOf(searched, proposer?.figures)}`);
  for (const warning of proposer?.figures.warnings ?? []) progress.note(`Warning: ${warning}`);
  const ofModel = (await proposer?.results()) ?? { tests: [], findings: [] };
  return { searched, ofModel, modelFigures: proposer?.figures, signal };
});

interface AimedSearchInput extends Pick<Job, 'out' | 'progress'> {
  readonly subject: Subject;
  /** Plain data that tells this search from others of the same sources, so that only its own checkpoint is resumed. */
  readonly identity: unknown;
  /** What differs from `planFor(subject)`. */
  readonly plan: Partial<SearchPlan>;
  /** Does the search, such as `(plan) => search(spec, plan)`. */
  readonly perform: (plan: SearchPlan) => Promise<SearchResult>;
}

/** The search of `diff`, `witness` and `unit`. It is short, so it is saved as it goes only when workers share it. */
export const searchAimed = stage('search', async (input: AimedSearchInput): Promise<SearchResult> => {
  const { out, progress, subject, identity, perform } = input;
  const share = sharedSearch(subject, progress, { signal: input.plan.signal });
  const plan: SearchPlan = { ...planFor(subject), share, ...input.plan };
  if (!subject.shared) return perform(plan);
  const checkpoints = new Checkpoints(out, subject, identity);
  const { seeds = [], earlierViolations } = checkpoints.earlier();
  if (earlierViolations) progress.note(`Resuming from ${plural(seeds.length, 'sequence')} of an earlier search`);
  const searched = await perform({
    ...plan,
    earlierViolations,
    seeds: earlierViolations ? [...(plan.seeds ?? []), ...seeds] : plan.seeds,
    onProgress(state) {
      plan.onProgress?.(state);
      checkpoints.saveIfDue(state);
    },
  });
  await checkpoints.finish();
  return searched;
});
