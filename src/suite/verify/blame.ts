// Traces what a compiler, a linker or a test program says to the tests that it is about.
import { basename } from 'node:path';
import type { PrintedTest } from '../../emit/suite-file.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { ownName } from '../../program/cpp-name.js';
import { callsOf, type TestCase } from '../../program/test-case.js';
import { type Objection, orAgainstAll } from './loop.js';

interface SourceLine {
  /** Without its folder. */
  readonly file: string;
  readonly line: number;
}

export interface CompilerMessage {
  readonly isError: boolean;
  readonly text: string;
  /** Its own place, then those of its notes, which lead from a macro or a template to its use. */
  readonly places: readonly SourceLine[];
  /** Where gcc says, ahead of the message, that a template was required from. */
  readonly requiredFrom: readonly SourceLine[];
}

/** The errors and warnings of clang or gcc. */
export function messagesIn(output: string): CompilerMessage[] {
  const messages: (CompilerMessage & { places: SourceLine[] })[] = [];
  const context: SourceLine[] = [];
  for (const match of output.matchAll(/^(.+?):(\d+):\d+: (?:(?:fatal )?(error|warning|note): )?(.*)$/gm)) {
    const [, path = '', line, severity, text = ''] = match;
    const place = { file: basename(path), line: Number(line) };
    if (severity === undefined) context.push(place);
    else if (severity === 'note') messages.at(-1)?.places.push(place);
    else messages.push({ isError: severity === 'error', text, places: [place], requiredFrom: context.splice(0) });
  }
  return messages;
}

/** Each message counts against every test that one of its places lies in. `compiler` opens the reason. */
export function blameMessages(
  messages: readonly Pick<CompilerMessage, 'text' | 'places'>[],
  tests: readonly PrintedTest[],
  compiler: string,
): Objection<TestCase>[] {
  return messages.flatMap(({ text, places }) =>
    tests
      .filter(({ file, firstLine, lastLine }) =>
        places.some((place) => place.file === file && firstLine <= place.line && place.line <= lastLine),
      )
      .map(({ test }) => ({ test, kind: 'build', reason: `${compiler} objects: ${text}` })),
  );
}

/** What lld could not find: its message, and the symbol's name with no scope or arguments. */
export function undefinedSymbols(output: string): { error: string; name: string }[] {
  return [...output.matchAll(/undefined symbol: ([^(\n]+)/g)].map(([error, symbol = '']) => ({
    error,
    name: /(\w+)(\[abi:\w+\]|<.*>)*$/.exec(symbol)?.[1] ?? '',
  }));
}

/** A linker names what is missing, and the functions that need it: a test, or an inline function that some tests call. */
export function blameLink(output: string, tests: readonly PrintedTest[], reason: string): Objection<TestCase>[] {
  const needing = new Set(
    output.match(/(\.o:\(|in function ).*/g)?.flatMap((line) => line.match(/\w+(?=[<(')])/g) ?? []),
  );
  const missing = new Set(undefinedSymbols(output).map(({ name }) => name));
  return tests
    .filter(
      ({ name, test }) => needing.has(name) || callsOf(test).some((op) => missing.has(op) || needing.has(ownName(op))),
    )
    .map(({ test }) => ({ test, kind: 'build', reason }));
}

/** A failed assertion counts against its invariant, where its line tells which, for `assertionReason`. */
export function blameFailures(
  failures: readonly Failure[],
  tests: readonly PrintedTest[],
  assertionReason: string,
): Objection<TestCase>[] {
  return failures.flatMap((failure) => {
    const reason = failure.kind === 'fault' ? failure.reason : assertionReason;
    const kind = failure.kind === 'assertion' ? failure.kind : undefined;
    const named = tests
      .filter(({ name }) => name === failure.test)
      .map(({ test, invariantAt }) => ({
        test,
        kind,
        reason,
        invariant: failure.kind === 'assertion' ? invariantAt.get(failure.line) : undefined,
      }));
    return orAgainstAll(named, tests, reason, kind);
  });
}

/** Bisects for the one item among `before` that `upsets` by itself, if one is enough. */
export async function culpritAmong<T>(
  upsets: (before: readonly T[]) => Promise<boolean>,
  before: readonly T[],
): Promise<T | undefined> {
  if (before.length <= 1) return (await upsets(before)) ? before[0] : undefined;
  const later = before.slice(before.length >> 1);
  return culpritAmong(upsets, (await upsets(later)) ? later : before.slice(0, before.length >> 1));
}
