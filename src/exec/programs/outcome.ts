// How one run of a compiled program ended.
import type { Finished } from '../../system/sandbox.js';

/**
 * - passed: it ended with status 0, after the last of the tests that it was asked to run
 * - timeout: it was stopped at its time limit
 * - leaked: LeakSanitizer reported at its exit. An assertion may have failed too, and left its objects behind
 * - failed: an assertion failed, it crashed, or it left early
 */
export type RunOutcome = {
  readonly stdout: string;
  /** Standard output and standard error, interleaved. */
  readonly output: string;
} & (
  | { readonly kind: 'passed' | 'timeout'; readonly exitCode?: undefined }
  /** There is no exit code if the sandbox stopped it for printing too much. */
  | { readonly kind: 'leaked' | 'failed'; readonly exitCode: number | undefined }
);

/** `isComplete` is whether the program got past its last test. */
export function outcomeOf({ ok, timedOut, exitCode, stdout, output }: Finished, isComplete = true): RunOutcome {
  if (timedOut) return { kind: 'timeout', stdout, output };
  if (ok && isComplete) return { kind: 'passed', stdout, output };
  return { kind: output.includes('ERROR: LeakSanitizer') ? 'leaked' : 'failed', exitCode, stdout, output };
}

/** The message of a precondition of the C++ standard library that was broken. */
export const brokenStandardCheck = (output: string): string | undefined =>
  /^.*\/c\+\+\/.*: (Assertion '.*' failed)/m.exec(output)?.[1];

/** Why a run did not pass, in one line that holds no path or address. */
export function faultReason({ kind, output, exitCode = kind === 'passed' ? 0 : undefined }: RunOutcome): string {
  if (kind === 'timeout') return 'it did not end';
  const report = /^SUMMARY: (\w+Sanitizer: .*)/m.exec(output)?.[1];
  const undefinedBehaviour = /^.*runtime error: .*/m.exec(output)?.[0];
  const standard = brokenStandardCheck(output);
  const reason =
    /^should hold: .*\nbut .*/m.exec(output)?.[0].replace('\n', ', ') ??
    /^sandbox: (it went past .*)/m.exec(output)?.[1] ??
    undefinedBehaviour ??
    (standard && `${standard} in the standard library`) ??
    /Assertion .* failed/.exec(output)?.[0] ??
    report ??
    (exitCode === undefined ? 'it printed too much' : `the process ended with status ${exitCode}`);
  return reason
    .replace(/ \(BuildId.*/, '')
    .replace(/ \(\S+\+0x\w+\)/, '')
    .replace(/\/[^\s(]*\//g, '');
}
