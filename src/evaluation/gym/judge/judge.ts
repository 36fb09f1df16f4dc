// Judges whether submitted test files witness an injected bug: they build, pass without it and fail with it, every time.
import { withoutComments } from '../../../program/c-source.js';
import { withScratch } from '../../../system/cache.js';
import type { Submission, Tester } from '../adapters/adapter.js';
import type { OpenedProject } from '../cases/project.js';
import { readSource, type FileTexts } from '../source/files.js';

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

interface BugAndTwin {
  readonly buggy: FileTexts;
  readonly twin: FileTexts;
}

/** Runs the project's tests on changed sources, and judges submissions, here or on a worker. */
export interface CaseChecker {
  readonly test: Tester['test'];
  readonly judge: (submission: Submission, versions: BugAndTwin) => Promise<SubmissionVerdict>;
}

/** At run time a C or C++ test sees the clean sources in every version. Only `#embed` could show it the changed ones. */
function embedIn(text: string): string | undefined {
  return /(#|%:|\?\?=)\s*embed\b/.exec(withoutComments(text.replace(/(\\|\?\?\/)[ \t]*\r?\n/g, '')))?.[0];
}

/** The versions take turns, so that no test can tell them apart by the clock. */
async function judge(
  tester: Tester,
  submission: Submission,
  { buggy, twin }: BugAndTwin,
  root: string,
): Promise<SubmissionVerdict> {
  if (submission.submitted.size === 0) return { outcome: 'no test' };
  const [reading] = [...submission.submitted].flatMap(([file, text]) =>
    file.endsWith('.java') ? [] : (embedIn(text) ?? []),
  );
  if (reading !== undefined) return { outcome: 'reads the code', detail: `it uses ${reading}` };
  // The twin's files are all rebuilt as the buggy ones are, even those whose text is the clean project's.
  const fixed = new Map([...buggy.keys()].map((file) => [file, twin.get(file) ?? readSource(root, file)]));
  const sides = [
    { files: new Map(), runs: RUNS, otherwise: 'fails on the clean project' },
    { files: buggy, runs: RUNS, otherwise: 'passes on the buggy project' },
    { files: fixed, runs: 1, otherwise: 'fails without the bug' },
  ] as const;
  const [versions, prepared] = [
    sides.map(({ files }) => files),
    new Map<FileTexts, Awaited<ReturnType<Tester['prepare']>>>(),
  ];
  for (let turn = 0; turn < RUNS; turn++)
    for (const { files, otherwise } of sides.filter(({ runs }) => turn < runs)) {
      const run = prepared.get(files) ?? (await tester.prepare(files, submission, versions));
      prepared.set(files, run);
      if ('error' in run) return { outcome: 'does not build', detail: run.error };
      const symptom = await run();
      if ((symptom !== undefined) !== (files === buggy))
        return { outcome: turn > 0 ? 'varies' : otherwise, detail: symptom };
    }
  if (await tester.followsText?.(submission, buggy, fixed))
    return { outcome: 'reads the code', detail: "its verdict follows the source's text, and not its behaviour" };
  return { outcome: 'validated' };
}

/** All its checks share one tester, and so the objects that it has compiled. */
export function checkerOn(tester: Tester, root: string): CaseChecker {
  return {
    test: (files, tests) => tester.test(files, tests),
    judge: (submission, versions) => judge(tester, submission, versions, root),
  };
}

/** Each check has a scratch folder of its own, so several may run at once. */
export function localChecker({ adapter, project }: OpenedProject): CaseChecker {
  return {
    test: (files, tests) => withScratch((scratch) => adapter.tester(scratch).test(files, tests)),
    judge: (submission, versions) =>
      withScratch((scratch) => judge(adapter.tester(scratch), submission, versions, project.root)),
  };
}
