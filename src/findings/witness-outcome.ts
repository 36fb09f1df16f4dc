// How one run of a witness ended, as data.
import { relative } from 'node:path';
import type { Library } from '../build/library.js';
import { PASSED } from '../emit/witness.js';
import { faultReason, type RunOutcome } from '../exec/programs/outcome.js';

/** The first stack in a sanitizer's report, the innermost frame first. Both lists are empty unless it was symbolised. */
interface SanitizerStack {
  /** The library's own functions. */
  readonly functions: readonly string[];
  /** Every frame that has a line, by its path from the library's root. */
  readonly places: readonly { readonly file: string; readonly line: number }[];
}

export type WitnessFailure = {
  /** One line, for the user. */
  readonly reason: string;
} & (
  | { readonly kind: 'wrong value'; readonly claim: string; readonly values: string }
  /** It is deliberate if the library called `abort` or `exit`, as an `assert` does. */
  | { readonly kind: 'crash'; readonly report: string; readonly stack: SanitizerStack; readonly isDeliberate: boolean }
  | { readonly kind: 'leak'; readonly report: string; readonly stack: SanitizerStack; readonly ranToEnd: boolean }
  | { readonly kind: 'hang' }
);

export type WitnessOutcome =
  | WitnessFailure
  | { readonly kind: 'passes' }
  /** A premise was false, such as that a call makes its object. It shows neither the fault nor a fix. */
  | { readonly kind: 'does not apply' }
  | { readonly kind: 'does not build' };

export const isFailure = (outcome: WitnessOutcome): outcome is WitnessFailure => 'reason' in outcome;

/** An outcome as `check` and its JSON call it. */
export type WitnessStatus = 'passes' | 'fails' | 'does not apply' | 'does not build';

export const statusOf = (outcome: WitnessOutcome): WitnessStatus => (isFailure(outcome) ? 'fails' : outcome.kind);

/** The witness of a hang sets an alarm, and SIGALRM ends it. */
const ENDED_BY_ALARM = 128 + 14;
/** A witness that sees a wrong value frees nothing, so a report of leaks may follow what it prints. */
const SANITIZER_REPORT = /^=+\n==\d+==ERROR/m;

type LibraryPaths = Pick<Library, 'root' | 'home' | 'properties'>;

function stackIn(report: string, { root, home, properties }: LibraryPaths): SanitizerStack {
  const frames = /(^ +#\d+ .*\n)+/m.exec(report)?.[0] ?? '';
  return {
    functions: [...frames.matchAll(/ in (.+?) (\/\S+)/g)].flatMap(([, name = '', file = '']) =>
      file.startsWith(home) && !(properties && file.startsWith(properties.folder))
        ? [name.replace(/\[abi:\w+\]|(?<!operator)\(.*/g, '').replace(/^[^<]* /, '')]
        : [],
    ),
    places: [...frames.matchAll(/ (\/.*?):(\d+)(?::\d+)?$/gm)].map(([, file = '', line]) => ({
      file: relative(root, file),
      line: Number(line),
    })),
  };
}

/** The condition and the place of a property's `assert` that failed, as the C library prints them. */
function failedProperty(output: string, { properties }: LibraryPaths): { claim: string; values: string } | undefined {
  const [, after = ''] = properties ? output.split(`: ${properties.folder}/`) : [];
  const [, place, claim] = /^(.*?:\d+): .*?: Assertion .(.*). failed\.$/m.exec(after.split('\n')[0] ?? '') ?? [];
  return claim === undefined ? undefined : { claim, values: `it is false at ${place}` };
}

export function outcomeOfRun(run: RunOutcome, library: LibraryPaths): WitnessOutcome {
  const { kind, exitCode, stdout, output } = run;
  if (kind === 'passed') return { kind: stdout.includes(PASSED) ? 'passes' : 'does not apply' };
  const reason = faultReason(run);
  if (kind === 'timeout' || exitCode === ENDED_BY_ALARM) return { kind: 'hang', reason };
  const [own = ''] = output.split(SANITIZER_REPORT);
  const [, claim, values = ''] = /^should hold: (.*)\nbut ([^]*)/m.exec(own) ?? [];
  if (exitCode === 1 && claim !== undefined) return { kind: 'wrong value', reason, claim, values: values.trim() };
  const broken = failedProperty(own, library);
  if (broken) return { kind: 'wrong value', reason, ...broken };
  const fault = { reason, report: output, stack: stackIn(output, library) };
  if (kind === 'leaked') return { kind: 'leak', ...fault, ranToEnd: output.includes(PASSED) };
  const error = /^SUMMARY: \w+Sanitizer: (\S+)/m.exec(output)?.[1];
  const hasExited = error === undefined && exitCode !== undefined && !/^sandbox: it went past/m.test(output);
  return { kind: 'crash', ...fault, isDeliberate: error === 'ABRT' || hasExited };
}
