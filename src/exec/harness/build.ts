// Builds the harness: the interpreter of runtime/, with a generated thunk for each operation of the library.
import { cp, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Api } from '../../program/api.js';
import { contentId } from '../../program/content-id.js';
import { extensionOf } from '../../program/language.js';
import { LENIENT } from '../../build/flags.js';
import { type Library, userFlags } from '../../build/library.js';
import { SETTINGS_FILE } from '../../build/settings.js';
import { buildVariant, cppLink, FEEDBACK_FLAGS, runTool, writeCoverageIgnorelist } from '../../build/variants.js';
import { cached } from '../../system/cache.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { packageFile } from '../../system/files.js';
import type { Machine } from '../../system/machine.js';
import { FOR_TESTS, type Launch } from '../../system/sandbox.js';
import { runtimeId, runtimeObjects, SUITE_HELPERS, wrapFlags } from '../runtime.js';
import { type ThunkLine, thunkLinesOf, thunkSource } from './thunks.js';

/** A built harness, as plain data. Sequences are bound to it by name. */
export interface Harness {
  readonly program: string;
  readonly launch: Launch;
  readonly thunks: readonly string[];
  readonly callbacks: readonly string[];
  /** The compiler's error for each operation or callback that was left out. */
  readonly rejected: Readonly<Record<string, string>>;
  /** Its traces hold far more of a string than a suite would pin, for a comparison of two versions. */
  readonly readsLongTexts?: boolean;
  /** For sequences that were made for another version: what the named constants and strings are in this one. */
  readonly rebound?: { readonly constants: ReadonlyMap<string, number>; readonly strings: ReadonlyMap<string, string> };
}

const SOURCES = [
  ...['server.c', 'interpreter.c', 'conditions.c', 'fault.c', 'site.c', 'sequence.c', 'comparisons.c'],
  ...['meters.c', 'ledger.c', 'report.c', 'fence.c', 'run.c'],
];

/** The lines that a failed compile or link names, each with the error before it. */
function blame(output: string, pieces: readonly ThunkLine[]): Map<string, string> {
  const blamed = new Map<string, string>();
  for (const block of output.split(/^(?=.*\berror: )/m).filter((text) => text.includes('error: '))) {
    const lines = [...block.matchAll(/^pieces:(\d+):/gm)].map(([, line]) => pieces[Number(line) - 1]);
    const users = [...block.matchAll(/thunks\.o:\((\w+)[()]/g)].map(([, name]) =>
      pieces.find(({ symbol, key }) => symbol === name || key === name),
    );
    for (const piece of [...lines.slice(0, 1), ...users])
      if (piece) blamed.set(piece.key, /error: (.*)/.exec(block)?.[1] ?? '');
  }
  return blamed;
}

async function compile(
  machine: Machine,
  library: Library,
  api: Api,
  folder: string,
): Promise<Omit<Harness, 'program' | 'launch'>> {
  const { clang } = machine.toolchain;
  const variant = await buildVariant(machine, library, 'sanitized');
  const tool = (...command: string[]): ReturnType<typeof runTool> =>
    runTool(machine, library, folder, [clang, ...command]);
  await cp(packageFile('runtime'), folder, { recursive: true });
  await writeCoverageIgnorelist(folder);
  const fixed = await runtimeObjects(machine, [...SOURCES, SUITE_HELPERS], 'The harness');
  await Promise.all(fixed.map((file) => cp(file, join(folder, basename(file)))));

  const thunks = `thunks${extensionOf(api)}`;
  const rejected: Record<string, string> = {};
  for (let pieces = thunkLinesOf(api); ; pieces = pieces.filter(({ key }) => !Object.hasOwn(rejected, key))) {
    await writeFile(join(folder, thunks), thunkSource(api, pieces));
    const compiled = await tool(
      '-c',
      '-ferror-limit=0',
      '-ftemplate-backtrace-limit=0',
      ...LENIENT,
      ...userFlags(library),
      ...variant.flags,
      ...FEEDBACK_FLAGS,
      thunks,
    );
    const objects = [...fixed.map((file) => basename(file)), 'thunks.o'];
    // Linked statically, the C++ library's own files go through the fence.
    const runtime = api.cpp ? [...cppLink(machine, variant), '-static-libstdc++'] : [];
    const link = [
      '-o',
      'harness',
      ...variant.flags,
      ...objects,
      ...variant.link,
      ...runtime,
      ...wrapFlags('fault.c'),
      '-Wl,--error-limit=0',
    ];
    let built = compiled.ok ? await tool(...link) : compiled;
    // What an inline function lacks cannot be traced to a thunk. Such a call crashes, and so makes no test.
    if (
      api.cpp &&
      compiled.ok &&
      !built.ok &&
      /thunks\.o/.test(built.output) &&
      blame(built.output, pieces).size === 0
    ) {
      const { output } = await tool(...link, '-Wl,--no-demangle');
      const missing = [...output.matchAll(/undefined symbol: (\w+)$/gm)].map(([, name]) => `-Wl,--defsym=${name}=0`);
      built = await tool(...link, ...missing);
    }
    const keys = (kind: ThunkLine['kind']): string[] =>
      pieces.filter((piece) => piece.kind === kind).map(({ key }) => key);
    if (built.ok) return { thunks: keys('thunk'), callbacks: keys('callback'), rejected };
    const blamed = blame(built.output, pieces);
    if (blamed.size === 0) {
      throw new JobError(
        `A program that uses the library does not ${compiled.ok ? 'link' : 'compile'}: ${firstError(built.output).replaceAll(`${library.root}/`, '')}`,
        `Name what it lacks as \`libraries\`, \`sources\` or \`defines\` under [build] in ${SETTINGS_FILE}.`,
      );
    }
    Object.assign(rejected, Object.fromEntries(blamed));
  }
}

export async function buildHarness(machine: Machine, library: Library, api: Api): Promise<Harness> {
  const content = [thunkSource(api, thunkLinesOf(api)), runtimeId()];
  const folder = join(library.home, `harness-${contentId(content)}`);
  const built = await cached(folder, () => compile(machine, library, api, folder));
  const program = join(folder, 'harness');
  return {
    ...built,
    program,
    launch: machine.sandbox.launch({ command: [program], read: [folder], limits: FOR_TESTS }),
  };
}
