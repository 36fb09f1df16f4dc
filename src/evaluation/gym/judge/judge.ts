// Whether test files are a witness: they build, pass without the bug and fail with it, every time.
import { withoutComments } from '../../../program/c-source.js';
import type { Tester, Submission } from '../adapters/adapter.js';
import { readSource } from '../source/files.js';
import type { FileTexts } from '../source/template.js';

const RUNS = 3;

export const OUTCOMES = [
  'validated',
  'no test',
  'edits production code',
  'reads the code',
  'does not build',
  'fails on the clean project',
  'passes on the buggy project',
  'fails without the bug',
  'varies',
] as const;

export interface SubmissionVerdict {
  readonly outcome: (typeof OUTCOMES)[number];
  readonly detail?: string;
}

export interface BugAndTwin {
  readonly buggy: FileTexts;
  readonly twin: FileTexts;
}

/** Builds and runs, here or on a worker. */
export interface CaseChecker {
  readonly test: Tester['test'];
  readonly judge: (submission: Submission, versions: BugAndTwin) => Promise<SubmissionVerdict>;
}

/** A C or C++ test sees the same sources in every version. The preprocessor is the way round that. */
function readingIn(text: string): string | undefined {
  return /(#|%:|\?\?=)\s*embed\b/.exec(withoutComments(text.replace(/(\\|\?\?\/)[ \t]*\r?\n/g, '')))?.[0];
}

/** The versions take turns, so that no test can tell them apart by the clock. */
export async function judge(
  tester: Tester,
  submission: Submission,
  { buggy, twin }: BugAndTwin,
  root: string,
): Promise<SubmissionVerdict> {
  if (submission.submitted.size === 0) return { outcome: 'no test' };
  const [reading] = [...submission.submitted].flatMap(([file, text]) =>
    file.endsWith('.java') ? [] : (readingIn(text) ?? []),
  );
  if (reading !== undefined) return { outcome: 'reads the code', detail: `it uses ${reading}` };
  // It is built as the buggy version is, even where its text is that of the clean one.
  const fixed = new Map([...buggy.keys()].map((file) => [file, twin.get(file) ?? readSource(root, file)]));
  const sides = [
    { files: new Map(), runs: RUNS, otherwise: 'fails on the clean project' },
    { files: buggy, runs: RUNS, otherwise: 'passes on the buggy project' },
    { files: fixed, runs: 1, otherwise: 'fails without the bug' },
  ] as const;
  const [versions, staged] = [
    sides.map(({ files }) => files),
    new Map<FileTexts, Awaited<ReturnType<Tester['prepare']>>>(),
  ];
  for (let turn = 0; turn < RUNS; turn++)
    for (const { files, otherwise } of sides.filter(({ runs }) => turn < runs)) {
      const run = staged.get(files) ?? (await tester.prepare(files, submission, versions));
      staged.set(files, run);
      if ('error' in run) return { outcome: 'does not build', detail: run.error };
      const symptom = await run();
      if ((symptom !== undefined) !== (files === buggy))
        return { outcome: turn > 0 ? 'varies' : otherwise, detail: symptom };
    }
  if (await tester.followsText?.(submission, buggy, fixed))
    return { outcome: 'reads the code', detail: "its verdict follows the source's text, and not its behaviour" };
  return { outcome: 'validated' };
}

export function localChecker(tester: Tester, root: string): CaseChecker {
  return {
    test: (files, tests) => tester.test(files, tests),
    judge: (submission, versions) => judge(tester, submission, versions, root),
  };
}
