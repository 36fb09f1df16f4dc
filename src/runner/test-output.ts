// Reads what runtime/suite/holdfast_check.h prints.
import { basename } from 'node:path';
import type { Finished } from '../system/sandbox.js';

export type Failure = { readonly file: string; readonly test: string } & (
  | {
      readonly kind: 'assertion';
      readonly line: number;
      readonly expression: string;
      readonly expected: string;
      readonly actual: string;
      readonly ground: string;
    }
  /** The test crashed, hung, leaked or ended the process, or its file does not compile. */
  | { readonly kind: 'fault'; readonly reason: string }
);

export function assertionFailures(output: string): Failure[] {
  const found = output.matchAll(
    /^FAIL (.+?):(\d+): (\w+): (.*)\n {2}expected: (.*)\n {2}actual: +(.*)\n {2}ground: +(.*)$/gm,
  );
  return [...found].map(([, file = '', line, test = '', expression = '', expected = '', actual = '', ground = '']) => ({
    kind: 'assertion',
    file: basename(file),
    line: Number(line),
    test,
    expression,
    expected,
    actual,
    ground,
  }));
}

export const startedTests = (output: string): string[] =>
  [...output.matchAll(/^RUN (\w+)$/gm)].map(([, name = '']) => name);
export const ranToTheEnd = (output: string): boolean => /^\d+ passed, \d+ failed$/m.test(output);
export const hasLeaked = (output: string): boolean => output.includes('ERROR: LeakSanitizer');

export function faultReason({ output, timedOut, exitCode }: Finished): string {
  if (timedOut) return 'it did not end';
  const report = /^SUMMARY: (\w+Sanitizer: .*)/m.exec(output)?.[1];
  const undefinedBehaviour = /^.*runtime error: .*/m.exec(output)?.[0];
  const reason =
    /^should hold: .*\nbut .*/m.exec(output)?.[0].replace('\n', ', ') ??
    undefinedBehaviour ??
    report ??
    (exitCode === undefined ? 'it printed too much' : `the process ended with status ${exitCode}`);
  return reason
    .replace(/ \(BuildId.*/, '')
    .replace(/ \(\S+\+0x\w+\)/, '')
    .replace(/\/[^\s(]*\//g, '');
}
