import type { ApiChanges } from '../search/aim/common-api.js';
import type { ChangedDeclarations } from '../findings/diff/declarations.js';
import { type Outcome, outcomeOf } from '../findings/diff/verdict.js';
import type { Comparison, DifferenceFinding } from '../findings/diff/result.js';
import { idOf } from '../findings/finding.js';
import { libraryFolder } from '../build/discover.js';
import { refuseFallback } from '../build/fallback.js';
import { pullRequestSummary } from '../report/pull-request.js';
import { save, saveSummary } from '../store/folder.js';
import { withOutput } from '../store/lock.js';
import { checkOutputFolder } from '../store/preflight.js';
import { realPath } from '../system/files.js';
import { Repository } from '../system/git.js';
import { type Placeable, saveSarif } from '../report/ci/files.js';
import { afterDifference, compare, mapOf } from './diff/compare.js';
import { type Saved, saveWitnesses } from './stages/finding-entries.js';
import type { Opening } from './stages/build.js';
import { findSide, lentToBase, openSide, type Side } from './diff/sides.js';
import { Stopwatch } from './stages/stage.js';

export interface DiffOptions extends Omit<Opening, 'excluded'> {
  /** Each is a revision of `folder`, or a folder. With no `head`, it is `folder` as it stands. */
  readonly base: string;
  readonly head?: string;
  readonly out: string;
  readonly onSearch?: () => AbortSignal;
  /** Ends the search soon after the first difference. */
  readonly isOneEnough?: boolean;
  /** HEAD is built, and its new functions are judged, under BASE's settings and contracts. All else is anyway. */
  readonly baseSettings?: boolean;
  /** The results will be seen by anybody, so they show no memory fault that BASE has. */
  readonly public?: boolean;
}

export type ListedDifference = Pick<
  DifferenceFinding,
  'id' | 'kind' | 'functions' | 'reason' | 'base' | 'head' | 'cause' | 'breaks' | 'alsoIn' | 'remark' | 'isBroken'
> & {
  readonly witness: string;
  readonly command: string;
};

/** summary.json */
export interface DiffSummary
  extends ApiChanges,
    ChangedDeclarations,
    Outcome,
    Pick<Comparison, 'changed' | 'unreachedLines' | 'sequences'> {
  readonly format: 1;
  readonly base: Pick<Side, 'label' | 'commit'>;
  readonly head: Pick<Side, 'label' | 'commit'>;
  readonly findings: readonly ListedDifference[];
  /** These do not set the exit code. Their witnesses fail against BASE, and `base` and `head` are exchanged. */
  readonly mended: readonly ListedDifference[];
  /** Only with `public`: how many new crashes are not listed, since BASE may have the fault behind them. */
  readonly withheld: number;
  readonly seconds: Stopwatch['seconds'];
  readonly seed: number;
  readonly interrupted: boolean;
  /** Relative to the output folder. */
  readonly markdown: string;
}

const MARKDOWN = 'diff.md';

export function listedDifference({
  id,
  kind,
  functions,
  reason,
  base,
  head,
  cause,
  breaks,
  alsoIn,
  remark,
  witness,
  command,
  isBroken,
}: Saved<DifferenceFinding>): ListedDifference {
  return { id, kind, functions, reason, witness, command, base, head, cause, breaks, alsoIn, remark, isBroken };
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

/** Shows how the behaviour of two versions differs. */
export function diff(options: DiffOptions): Promise<DiffSummary> {
  return withOutput(options, async (scratch) => {
    const { progress, flags, queue } = options;
    const stopwatch = new Stopwatch();
    const out = realPath(options.out);
    const newer = await findSide('HEAD', options.head, options.folder, scratch);
    const lender = options.baseSettings ? scratch : await lentToBase(options.folder, newer, scratch);
    const sides = [await findSide('BASE', options.base, options.folder, scratch, lender), newer] as const;
    for (const { folder } of sides) await checkOutputFolder(out, libraryFolder(folder), 'diff');
    const [from, repository] = [sides[0].commit, await Repository.at(libraryFolder(options.folder))];
    const to = options.head === undefined ? 'HEAD' : sides[1].commit;
    if (from !== undefined && to !== undefined && (await repository?.hasMovedOn(from, to)))
      progress.note(
        'BASE has commits that HEAD lacks, and their effects count as differences. To see only your own, take BASE from `git merge-base`.',
      );
    const settingsFolder = sides[options.baseSettings ? 0 : 1].folder;
    const base = await openSide(sides[0], { flags, progress, queue });
    const head = await openSide(sides[1], { settingsFolder, flags, progress, queue });
    refuseFallback(head.library, base.library.system, 'in BASE');
    const compared = await compare({
      ...{ base, head, out, scratch, progress, stopwatch, roles: ['BASE', 'HEAD'], purpose: 'difference' },
      map: await mapOf(head),
      onSearch: options.onSearch,
      isPublic: options.public,
      focus: (whole) => (options.isOneEnough ? { ...whole, isDone: afterDifference() } : whole),
    });
    const { differences, mended, withheld, searched: _, isSameCode: __, untried: ___, ...rest } = compared;
    const checkout = { ...head, folder: sides[1].commit ? libraryFolder(options.folder) : head.folder };
    const saved = await saveWitnesses({ ...checkout, out }, { '': differences, mended });
    const named = ({ label, commit }: Side): DiffSummary['base'] => ({ label, commit });
    stopwatch.end('finish');
    const summary: DiffSummary = {
      format: 1,
      ...{ base: named(sides[0]), head: named(sides[1]) },
      ...{ findings: saved[''].map(listedDifference), mended: saved.mended.map(listedDifference) },
      ...rest,
      withheld: withheld.length,
      ...outcomeOf(compared, base.neverCall),
      seconds: stopwatch.seconds,
      seed: base.settings.search.seed,
      markdown: MARKDOWN,
    };
    const { language } = head.library;
    await save(
      out,
      MARKDOWN,
      pullRequestSummary({
        ...summary,
        language,
        differences: saved[''],
        mended: saved.mended,
      }),
    );
    await saveSarif(out, 'diff.sarif', checkout, sarifFindings(summary));
    await saveSummary(out, summary);
    return summary;
  });
}
