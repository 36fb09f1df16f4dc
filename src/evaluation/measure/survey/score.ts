// The survey's measures, from stored runs.
import { confidenceOf, standingsOf } from '../../../findings/weigh.js';
import { groupBy, sumOf } from '../../../program/lists.js';
import type { SurveyedViolation, SurveyRun } from './records.js';

export const LABELS = ['real', 'arguable', 'false'] as const;
type Label = (typeof LABELS)[number];
/** What a reader made of an entry on an unchanged library. */
export type LabelOf = (library: string, id: string) => Label | undefined;

/** By the name of a sign: its log-odds. */
export type Weights = Readonly<Record<string, number>>;

type LabelCounts = Readonly<Record<Label | 'unlabelled', number>>;

export interface SurveyScore {
  readonly faults: {
    readonly injected: number;
    /** Some violation belongs to it, whatever became of that. */
    readonly runInto: number;
    /** The witness of a finding belongs to it. */
    readonly found: number;
    /** Not found, but one of its violations was grouped under another's finding. */
    readonly merged: number;
  };
  /** How many unchanged libraries the next three are of. */
  readonly libraries: number;
  readonly findings: LabelCounts;
  readonly doubtful: LabelCounts;
  readonly mostDoubtful: number;
  /** The crash findings of faulty versions, and those of them that are findings of the scrambled version too. */
  readonly crashes: { readonly named: number; readonly kept: number };
}

/** The run as it would have been judged with these weights. One that stored no signs stays as it is. */
export function weighedAgain(run: SurveyRun, weights: Weights): SurveyRun {
  if (run.violations.some(({ signs }) => !signs)) return run;
  const weighed = run.violations.map((each) => ({
    ...each,
    confidence: confidenceOf(each.kind, each.signs ?? [], weights),
  }));
  const standings = standingsOf(weighed);
  return { ...run, violations: weighed.map((each, index) => ({ ...each, standing: standings[index] ?? 'dropped' })) };
}

/** The entries of one list as the user sees them: the likeliest violation of each group. */
export function shownIn({ violations }: SurveyRun, standing: SurveyedViolation['standing']): SurveyedViolation[] {
  const listed = violations.filter((each) => each.standing === standing).sort((a, b) => b.confidence - a.confidence);
  return [...groupBy(listed, ({ group }) => group).values()].map(([head]) => head);
}

const faultsAmong = (violations: readonly SurveyedViolation[]): number =>
  new Set(violations.flatMap(({ fault }) => fault ?? [])).size;

function labelCounts(runs: readonly SurveyRun[], standing: 'finding' | 'doubtful', labelOf: LabelOf): LabelCounts {
  const counts = { real: 0, arguable: 0, false: 0, unlabelled: 0 };
  for (const run of runs)
    for (const { id } of shownIn(run, standing)) counts[labelOf(run.library, id) ?? 'unlabelled']++;
  return counts;
}

/** A crash of an injected fault is kept if that fault is found. Any other is kept if its function has a crash finding. */
function isKept({ fault, functions }: SurveyedViolation, scrambled: SurveyRun): boolean {
  if (fault !== undefined) return shownIn(scrambled, 'finding').some((each) => each.fault === fault);
  return scrambled.violations.some(
    (each) => each.standing === 'finding' && each.kind === 'crash' && each.functions[0] === functions[0],
  );
}

export function scoreOf(runs: readonly SurveyRun[], labelOf: LabelOf): SurveyScore {
  const [unchanged = [], faulty = [], scrambled = []] = ['unchanged', 'faulty', 'scrambled'].map((wanted) =>
    runs.filter(({ kind }) => kind === wanted),
  );
  const crashes = scrambled.flatMap((run) =>
    faulty
      .filter(({ library, number }) => library === run.library && number === run.number)
      .flatMap((named) => shownIn(named, 'finding'))
      .filter(({ kind }) => kind === 'crash')
      .map((crash) => isKept(crash, run)),
  );
  const found = sumOf(faulty, (run) => faultsAmong(shownIn(run, 'finding')));
  return {
    faults: {
      injected: sumOf(faulty, ({ faults }) => faults.length),
      runInto: sumOf(faulty, ({ violations }) => faultsAmong(violations)),
      found,
      merged:
        sumOf(faulty, (run) => faultsAmong(run.violations.filter(({ standing }) => standing === 'finding'))) - found,
    },
    libraries: unchanged.length,
    findings: labelCounts(unchanged, 'finding', labelOf),
    doubtful: labelCounts(unchanged, 'doubtful', labelOf),
    mostDoubtful: Math.max(0, ...unchanged.map((run) => shownIn(run, 'doubtful').length)),
    crashes: { named: crashes.length, kept: crashes.filter(Boolean).length },
  };
}
