// Builds the harness: the interpreter of runtime/, with a generated thunk for each operation of the library.
import { cp, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Api } from '../../program/api.js';
import { contentId } from '../../program/content-id.js';
import { extensionOf } from '../../program/language.js';
import { LENIENT } from '../../build/flags.js';
import { type Library, userFlags } from '../../build/library.js';
import { SETTINGS_FILE } from '../../build/settings.js';
import {
  buildVariant,
  cppLink,
  feedbackFlags,
  hasSanitizer,
  type ReplayVariant,
  runTool,
  writeCoverageIgnorelist,
} from '../../build/variants.js';
import { cached } from '../../system/cache.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import { packageFile } from '../../system/files.js';
import type { Machine } from '../../system/machine.js';
import { FOR_TESTS, type Launch } from '../../system/sandbox.js';
import { runtimeId, runtimeObjects, SUITE_HELPERS, wrapFlags } from '../runtime.js';
import { blameProperties, buildProperties, propertiesContent } from './properties.js';
import { type ThunkLine, thunkLinesOf, thunkSource } from './thunks.js';

/** A built harness, as plain data. Sequences are bound to it by name. */
export interface Harness {
  readonly program: string;
  readonly launch: Launch;
  readonly thunks: readonly string[];
  readonly callbacks: readonly string[];
  /** The compiler's error for each operation or callback that was left out. */
  readonly rejected: Readonly<Record<string, string>>;
  /** Absent for the sanitized build, in which the search runs. */
  readonly variant?: ReplayVariant;
  /** Its traces hold far more of a string than a suite would pin, for a comparison of two versions. */
  readonly readsLongTexts?: boolean;
  /** For sequences that were made for another version: what the named constants and strings are in this one. */
  readonly rebound?: { readonly constants: ReadonlyMap<string, number>; readonly strings: ReadonlyMap<string, string> };
}

const SOURCES = [
  ...['server.c', 'interpreter.c', 'conditions.c', 'fault.c', 'site.c', 'sequence.c', 'comparisons.c'],
  ...['meters.c', 'states.c', 'ledger.c', 'report.c', 'fence.c', 'run.c', 'properties.c'],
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
  { variant: name, rejected: known }: Partial<Harness>,
): Promise<Omit<Harness, 'program' | 'launch'>> {
  const { clang } = machine.toolchain;
  const variant = await buildVariant(machine, library, name ?? 'sanitized');
  const tool = (...command: string[]): ReturnType<typeof runTool> => runTool(machine, library, folder, command);
  await cp(packageFile('runtime'), folder, { recursive: true });
  await writeCoverageIgnorelist(folder);
  const fixed = await runtimeObjects(machine, [...SOURCES, SUITE_HELPERS], 'The harness', name === 'memory');
  await Promise.all(fixed.map((file) => cp(file, join(folder, basename(file)))));

  const properties = await buildProperties(machine, library, api, folder, variant);
  const thunks = `thunks${extensionOf(api)}`;
  const rejected: Record<string, string> = { ...known };
  for (const all = thunkLinesOf(api); ; ) {
    const pieces = all.filter(({ key }) => !Object.hasOwn(rejected, key));
    await writeFile(join(folder, thunks), thunkSource(api, pieces));
    const compiled = await tool(
      variant.compiler,
      '-c',
      '-ftemplate-backtrace-limit=0',
      ...(variant.compiler === clang ? ['-ferror-limit=0', ...LENIENT] : ['-w', '-fpermissive']),
      ...userFlags(library),
      ...variant.flags,
      ...feedbackFlags(variant.name),
      thunks,
    );
    const objects = [...fixed.map((file) => basename(file)), 'thunks.o', ...properties];
    // Linked statically, the C++ library's own files go through the fence.
    const runtime = api.cpp ? [...cppLink(machine, { compiler: clang }), '-static-libstdc++'] : [];
    const link = [
      clang,
      '-o',
      'harness',
      // The interpreter needs a sanitizer's allocator, also where the library is not instrumented.
      ...(hasSanitizer(variant) ? variant.flags : ['-fsanitize=address', '-fuse-ld=lld', '-no-pie']),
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
    blameProperties(library, built.output);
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

/** `other` asks for another build than the sanitized one, and names what is already known not to compile. */
export async function buildHarness(
  machine: Machine,
  library: Library,
  api: Api,
  other: Partial<Pick<Harness, 'variant' | 'rejected'>> = {},
): Promise<Harness> {
  const content = [thunkSource(api, thunkLinesOf(api)), propertiesContent(library, api), runtimeId(), other.variant];
  const folder = join(library.home, `harness-${contentId(content)}`);
  const built = await cached(folder, () => compile(machine, library, api, folder, other));
  const program = join(folder, 'harness');
  return {
    ...built,
    variant: other.variant,
    program,
    launch: machine.sandbox.launch({ command: [program], read: [folder], limits: FOR_TESTS }),
  };
}
