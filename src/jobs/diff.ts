import { join } from 'node:path';
import type { ApiChanges } from '../aim/common-api.js';
import type { Comparison, DifferenceFinding } from '../diff/result.js';
import { libraryFolder } from '../project/discover.js';
import { loadSettings } from '../project/settings.js';
import { pullRequestSummary } from '../report/pull-request.js';
import { withScratch } from '../system/cache.js';
import { writeAtomically } from '../system/files.js';
import { Repository } from '../system/git.js';
import { afterDifference, compare, mapOf } from './compare.js';
import type { Opening } from './open.js';
import { checkOutputFolder, realPath, saveSummary } from './output.js';
import { saveWitnesses, type Saved } from './results.js';
import { findSide, openSide, type Side } from './sides.js';
import { Stages } from './stages.js';

export interface DiffOptions extends Omit<Opening, 'excluded'> {
  /** Each is a revision of `folder`, or a folder. With no `head`, it is `folder` as it stands. */
  readonly base: string;
  readonly head?: string;
  readonly out: string;
  readonly onSearch?: () => AbortSignal;
  /** Ends the search soon after the first difference. */
  readonly isOneEnough?: boolean;
}

export type ListedDifference = Pick<
  DifferenceFinding,
  'id' | 'kind' | 'functions' | 'reason' | 'base' | 'head' | 'cause' | 'breaks' | 'alsoIn' | 'remark'
> & { readonly witness: string; readonly command: string };

/** summary.json */
export interface DiffSummary extends ApiChanges, Pick<Comparison, 'changed' | 'unreachedLines' | 'sequences'> {
  readonly format: 1;
  readonly base: Pick<Side, 'label' | 'commit'>;
  readonly head: Pick<Side, 'label' | 'commit'>;
  readonly findings: readonly ListedDifference[];
  /** These do not set the exit code. Their witnesses fail against BASE, and `base` and `head` are exchanged. */
  readonly mended: readonly ListedDifference[];
  readonly seconds: Stages['seconds'];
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
}: Saved<DifferenceFinding>): ListedDifference {
  return { id, kind, functions, reason, witness, command, base, head, cause, breaks, alsoIn, remark };
}

/** Shows how the behaviour of two versions differs. */
export function diff(options: DiffOptions): Promise<DiffSummary> {
  return withScratch(async (scratch) => {
    const { progress, flags } = options;
    const stages = new Stages();
    const out = realPath(options.out);
    const sides = [
      await findSide('BASE', options.base, options.folder, scratch),
      await findSide('HEAD', options.head, options.folder, scratch),
    ] as const;
    for (const { folder } of sides) await checkOutputFolder(out, libraryFolder(folder), MARKDOWN);
    const [from, repository] = [sides[0].commit, await Repository.at(libraryFolder(options.folder))];
    const to = options.head === undefined ? 'HEAD' : sides[1].commit;
    if (from !== undefined && to !== undefined && (await repository?.hasMovedOn(from, to)))
      progress.note(
        'BASE has commits that HEAD lacks, and their effects count as differences. To see only your own, take BASE from `git merge-base`.',
      );
    const { seed } = loadSettings(sides[1].folder, flags).search;
    const base = await openSide(sides[0], { flags, progress, excluded: [out] });
    const head = await openSide(sides[1], { flags, progress, excluded: [out] });
    const {
      differences,
      mended,
      searched: _,
      ...rest
    } = await compare({
      ...{ base, head, out, scratch, progress, stages, roles: ['BASE', 'HEAD'], purpose: 'difference' },
      map: await mapOf(head),
      onSearch: options.onSearch,
      focus: (whole) => (options.isOneEnough ? { ...whole, isDone: afterDifference() } : whole),
    });
    const saved = await saveWitnesses(
      out,
      { ...head, folder: sides[1].commit ? libraryFolder(options.folder) : head.folder },
      'difference',
      { '': differences, mended },
    );
    const named = ({ label, commit }: Side): DiffSummary['base'] => ({ label, commit });
    stages.end('finish');
    const summary: DiffSummary = {
      format: 1,
      ...{ base: named(sides[0]), head: named(sides[1]) },
      ...{ findings: saved[''].map(listedDifference), mended: saved.mended.map(listedDifference) },
      ...rest,
      seconds: stages.seconds,
      seed,
      markdown: MARKDOWN,
    };
    const { language } = head.library;
    await writeAtomically(
      join(out, MARKDOWN),
      pullRequestSummary({ ...summary, language, differences: saved[''], mended: saved.mended }),
    );
    await saveSummary(out, summary);
    return summary;
  });
}
