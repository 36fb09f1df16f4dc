// Whether test files are a witness: they build, pass without the bug and fail with it, every time.
import { withoutComments } from '../../program/c-source.js';
import { isHeader, isSource } from '../../program/language.js';
import type { Bench, Entry } from '../adapters/adapter.js';
import type { Files } from '../source/template.js';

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

export interface Verdict {
  readonly outcome: (typeof OUTCOMES)[number];
  readonly detail?: string;
}

/**
 * A running test sees the same sources in every version. These are the ways round that: to have the compiler or the
 * assembler read a file, and to read a class's bytes.
 */
function readingIn(file: string, text: string): string | undefined {
  const code = withoutComments(text.replace(/\\\r?\n/g, ''));
  if (file.endsWith('.java')) return /\.class"|"\/out\b/.exec(code)?.[0];
  return isSource(file) || isHeader(file)
    ? /\bincbin\b|(#|%:)\s*embed\b|\b(asm|__asm(__)?)\b[\w\s]*\(/.exec(code)?.[0]
    : undefined;
}

/** The versions take turns, so that no test can tell them apart by the clock. */
export async function judge(bench: Bench, entry: Entry, buggy: Files, twin: Files): Promise<Verdict> {
  if (entry.handed.size === 0) return { outcome: 'no test' };
  const [reading] = [...entry.handed].flatMap(([file, text]) => readingIn(file, text) ?? []);
  if (reading !== undefined) return { outcome: 'reads the code', detail: `it uses ${reading}` };
  const sides = [
    { files: new Map(), runs: RUNS, otherwise: 'fails on the clean project' },
    { files: buggy, runs: RUNS, otherwise: 'passes on the buggy project' },
    { files: twin, runs: twin.size > 0 ? 1 : 0, otherwise: 'fails without the bug' },
  ] as const;
  const [versions, staged] = [sides.map(({ files }) => files), new Map<Files, Awaited<ReturnType<Bench['stage']>>>()];
  for (let turn = 0; turn < RUNS; turn++)
    for (const { files, otherwise } of sides.filter(({ runs }) => turn < runs)) {
      const run = staged.get(files) ?? (await bench.stage(files, entry, versions));
      staged.set(files, run);
      if ('error' in run) return { outcome: 'does not build', detail: run.error };
      const symptom = await run();
      if ((symptom !== undefined) !== (files === buggy))
        return { outcome: turn > 0 ? 'varies' : otherwise, detail: symptom };
    }
  return { outcome: 'validated' };
}
