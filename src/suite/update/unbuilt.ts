// Takes out of a file the tests that no longer build, so that the others still run.
import { basename } from 'node:path';
import { masked } from '../../program/c-source.js';
import { parseDiagnostics } from '../../system/diagnostics.js';
import { blanked, definitionsIn, mentions, type WrittenDefinition } from './test-file.js';
import { edited, offsetOf, textOf } from '../../program/text-edit.js';

export interface Pruned {
  /** Each line is where it was, and each test that went is still there, empty. */
  readonly text: string;
  /** The error of each test that went. */
  readonly errors: ReadonlyMap<string, string>;
}

/** `output` is a compiler's or a linker's. Undefined if it blames nothing that can go. */
export function withoutUnbuilt(file: string, source: string, output: string): Pruned | undefined {
  const [definitions, code] = [definitionsIn(source), masked(source)];
  const blamed = new Map<WrittenDefinition, string>();
  // An error in a header's template or macro is placed by the first note that points into the file.
  let unplaced: string | undefined;
  for (const { file: path, line, severity, text } of parseDiagnostics(output)) {
    if (severity !== 'note') unplaced = severity === 'error' ? text : undefined;
    if (unplaced === undefined || basename(path) !== basename(file)) continue;
    const [from, to] = [offsetOf(source, line), offsetOf(source, line + 1)];
    const found = definitions.find(({ start, end }) => start < to && from < end);
    if (found && !blamed.has(found)) blamed.set(found, `${file}:${line}: error: ${unplaced}`);
    unplaced = undefined;
  }
  for (const [error, symbol = ''] of output.matchAll(/undefined symbol: ([^(\n]+)/g)) {
    const name = /(\w+)(\[abi:\w+\]|<.*>)*$/.exec(symbol)?.[1] ?? '';
    for (const each of definitions) if (mentions(textOf(code, each), name) > 0) blamed.set(each, error);
  }
  if (blamed.size === 0) return undefined;
  const edits = [...blamed.keys()].map((each) =>
    blanked(source, each.isTest ? { start: each.open + 1, end: each.end - 1 } : each),
  );
  return {
    text: edited(source, edits),
    errors: new Map([...blamed].flatMap(([{ name, isTest }, error]) => (isTest ? [[name, error]] : []))),
  };
}
