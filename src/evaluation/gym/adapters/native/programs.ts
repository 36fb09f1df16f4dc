// What a C or C++ test program holds, and how it is run.
import { join, relative } from 'node:path';
import { FRAMEWORKS } from '../../../../emit/frameworks/choose.js';
import { closing, masked } from '../../../../program/c-source.js';
import { type Edit, edited } from '../../../../program/text-edit.js';
import { definesMain } from '../../../../build/classify.js';
import { PLAIN, type Protocol } from '../../../../exec/programs/protocol.js';
import type { Machine } from '../../../../system/machine.js';
import { type Finished, runConfined } from '../../../../system/sandbox.js';
import { readSource } from '../../source/files.js';
import { HANG, HOME, ROOT, SLOW_SECONDS, type ProjectTest } from '../adapter.js';
import { isUsageCode, type RecordedProgram } from './recording.js';

const PROGRAM = '/program';
const SIGNALS: Readonly<Record<number, string>> = {
  132: 'SIGILL',
  134: 'SIGABRT',
  135: 'SIGBUS',
  136: 'SIGFPE',
  139: 'SIGSEGV',
};
const MEMORY_MIB = 4096;
const BLOCK = /^[ \t]*(?:(?:TYPED_)?TEST(?:_[FP])?|TEST_CASE\w*|SCENARIO)\s*\(/gm;

export const sourcesOf = (root: string, { units }: RecordedProgram): string[] =>
  units.flatMap(({ file }) => (isUsageCode(root, file) ? relative(ROOT, file) : []));

/** Undefined for a program that is one test. */
export function protocolOf(root: string, { units }: RecordedProgram): Protocol | undefined {
  const texts = [...new Set(units.flatMap(({ file, includes }) => [file, ...includes]))]
    .filter((file) => isUsageCode(root, file))
    .map((file) => readSource(root, relative(ROOT, file)));
  const framework = FRAMEWORKS.find(({ inSource }) => texts.some((text) => inSource.test(text)));
  return framework?.protocol ?? (texts.some((text) => text.includes('"holdfast_check.h"')) ? PLAIN : undefined);
}

/** The definitions of tests in a framework's file, each with the name that the framework lists. */
export function blocksIn(text: string): (Edit & { name: string })[] {
  const code = masked(text);
  return [...code.matchAll(BLOCK)].flatMap(({ index, 0: opening }) => {
    const shut = closing(code, index + opening.length - 1);
    const [args, body] = [
      text.slice(index + opening.length, shut),
      /^\s*\{/.exec(code.slice(shut + 1, shut + 200))?.[0],
    ];
    const name = /"((?:[^"\\]|\\.)*)"/.exec(args)?.[1] ?? args.replace(/\s+/g, '').replace(',', '.');
    return body
      ? [{ name, text: '', start: text.slice(0, index).trimEnd().length, end: closing(code, shut + body.length) + 1 }]
      : [];
  });
}

/** The name in a test's definition, without what a framework adds for a parameter, a type or a scenario. */
export const definedAs = (name: string): string =>
  /^(?:\w+\/)??(\w+)(?:\/\w+)?(\.\w+)(?:\/\w+)?$/.exec(name)?.slice(1).join('') ?? name.replace(/^Scenario: /, '');

/** Where a test cannot be cut out, its whole file gives way to one that does nothing. */
export function cutTests(text: string, names: readonly string[]): string {
  const wanted = new Set(names.map(definedAs));
  const blocks = blocksIn(text).filter(({ name }) => wanted.has(name));
  const isWhole = new Set(blocks.map(({ name }) => name)).size === wanted.size && !/\bTEST_P\b/.test(text);
  return isWhole ? edited(text, blocks) : definesMain(text) ? 'int main(void) { return 0; }\n' : '\n';
}

export interface TestTree {
  readonly machine: Machine;
  /** A writable copy of the clean project and its build. Only the program differs between versions. */
  readonly tree: string;
}

/** `program` is a path outside the sandbox. */
export function execute(
  { machine, tree }: TestTree,
  program: string,
  { cwd, args }: NonNullable<ProjectTest['launch']>,
  env?: Record<string, string>,
): Promise<Finished> {
  const mounts = [
    { from: tree, to: HOME, isWritable: true },
    { from: program, to: join(PROGRAM, 'test') },
  ];
  return runConfined(
    machine.sandbox,
    { command: [join(PROGRAM, 'test'), ...args], cwd, mounts, env, memory: MEMORY_MIB },
    SLOW_SECONDS + 1,
  );
}

export function symptomOf({ ok, timedOut, exitCode = 0, output }: Finished): string | undefined {
  if (ok) return undefined;
  if (timedOut) return HANG;
  const signal = /\bSIGSEGV\b/.exec(output)?.[0] ?? SIGNALS[exitCode];
  // Many tests fail by `assert`, whose abort is no crash of the library.
  return signal && !/Assertion .* failed/.test(output) ? `it crashes with ${signal}` : 'it gives a wrong result';
}
