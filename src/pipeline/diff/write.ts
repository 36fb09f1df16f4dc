// The write stage of `diff`: its witnesses, diff.md, diff.sarif and summary.json.
import { type DiffVerdict, verdictOf } from '../../findings/diff/verdict.js';
import type { ApiChanges } from '../../search/aim/common-api.js';
import type { ChangedDeclarations } from '../../findings/diff/declarations.js';
import type { DifferenceFinding, VersionComparison } from '../../findings/diff/result.js';
import { idOf } from '../../findings/finding.js';
import { libraryFolder } from '../../build/discover.js';
import { pullRequestSummary } from '../../report/pull-request.js';
import { save, saveSummary } from '../../store/folder.js';
import { type Placeable, saveSarif } from '../../report/ci/files.js';
import type { Job } from '../job.js';
import type { Subject } from '../stages/analyze.js';
import { type SavedDifference, saveWitnesses } from '../stages/triage/finding-entries.js';
import { type Seconds, stage } from '../stage.js';
import type { DiffSides, Side } from './sides.js';

export type ListedDifference = Pick<
  DifferenceFinding,
  | 'id'
  | 'kind'
  | 'functions'
  | 'reason'
  | 'base'
  | 'head'
  | 'cause'
  | 'breaks'
  | 'alsoIn'
  | 'remark'
  | 'isBroken'
  | 'confidence'
  | 'reasons'
> & {
  readonly witness: string;
  readonly command: string;
};

/** summary.json */
export interface DiffSummary
  extends ApiChanges,
    ChangedDeclarations,
    DiffVerdict,
    Pick<VersionComparison, 'changed' | 'unreachedLines' | 'sequences'> {
  readonly format: 1;
  readonly base: Pick<Side, 'label' | 'commit'>;
  readonly head: Pick<Side, 'label' | 'commit'>;
  readonly findings: readonly ListedDifference[];
  /** These do not set the exit code. Their witnesses fail against BASE, and `base` and `head` are exchanged. */
  readonly mended: readonly ListedDifference[];
  /** Only with `public`: how many new crashes are not listed, since BASE may have the fault behind them. */
  readonly withheld: number;
  readonly seconds: Seconds;
  readonly seed: number;
  readonly interrupted: boolean;
  /** Relative to the output folder. */
  readonly markdown: string;
}

const MARKDOWN = 'diff.md';

function listedDifference(difference: SavedDifference): ListedDifference {
  const { id, kind, functions, reason, confidence, reasons, witness, command } = difference;
  const { base, head, cause, breaks, alsoIn, remark, isBroken } = difference;
  return {
    ...{ id, kind, functions, reason, confidence, reasons, witness, command },
    ...{ base, head, cause, breaks, alsoIn, remark, isBroken },
  };
}

function sarifFindings({ findings, changed, declarations }: DiffSummary): Placeable[] {
  return [
    ...findings.map((each) => ({ ...each, place: changed.find(({ name }) => name === each.cause) })),
    ...declarations.map(({ kind, name, reason, isBroken, ...place }) => ({
      ...{ id: idOf(`${kind}(${name})`), kind: 'declaration' as const, functions: [], witness: '' },
      ...{ reason, isBroken, place },
    })),
  ].map((each) => ({ ...each, level: each.isBroken ? 'error' : 'note' }));
}

interface DiffWriteInput extends Pick<Job, 'out' | 'stopwatch'> {
  /** The user's own folder, from which the commands of the witnesses are run. */
  readonly folder: string;
  readonly sides: DiffSides;
  readonly base: Subject;
  readonly head: Subject;
  readonly comparison: VersionComparison;
}

export const writeDiff = stage('write', async (input: DiffWriteInput): Promise<DiffSummary> => {
  const { out, stopwatch, folder, sides, base, head, comparison } = input;
  const { added, removed, retyped, declarations, versions, changed, unreachedLines, sequences, interrupted } =
    comparison;
  const checkout = { ...head, folder: sides.head.commit ? libraryFolder(folder) : head.folder };
  const { differences, mended } = await saveWitnesses({ ...checkout, out }, comparison);
  const named = ({ label, commit }: Side): DiffSummary['base'] => ({ label, commit });
  const summary: DiffSummary = {
    format: 1,
    ...{ base: named(sides.base), head: named(sides.head) },
    ...{ findings: differences.map(listedDifference), mended: mended.map(listedDifference) },
    ...{ added, removed, retyped, declarations, versions, changed, unreachedLines, sequences, interrupted },
    withheld: comparison.withheld.length,
    ...verdictOf(comparison, base.neverCall),
    seconds: stopwatch.seconds,
    seed: base.settings.search.seed,
    markdown: MARKDOWN,
  };
  await save(out, MARKDOWN, pullRequestSummary({ ...summary, language: head.library.language, differences, mended }));
  await saveSarif(out, 'diff.sarif', checkout, sarifFindings(summary));
  await saveSummary(out, summary);
  return summary;
});
