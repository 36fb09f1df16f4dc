// The C files of runtime/, which are the same for every library, and so are compiled once and kept in the cache.
import { readdirSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import pMap from 'p-map';
import { contentId } from '../program/content-id.js';
import { CHECK_MEMORY } from '../build/variants.js';
import { cached, cacheFolder } from '../system/cache.js';
import { firstError } from '../system/diagnostics.js';
import { JobError } from '../system/errors.js';
import { packageFile, readText } from '../system/files.js';
import type { Machine } from '../system/machine.js';
import { runConfined } from '../system/sandbox.js';

const runtimeText = (file: string): string => readText(packageFile(`runtime/${file}`));

/** Changes with any of the files. */
export function runtimeId(): string {
  const files = readdirSync(packageFile('runtime'), { recursive: true, encoding: 'utf8' });
  return contentId(
    files
      .filter((file) => /\.[ch]$/.test(file))
      .sort()
      .map(runtimeText),
  );
}

/** Sends the calls that runtime/fence.c watches to it, and likewise for `more` files of runtime/. */
export function wrapFlags(...more: string[]): string[] {
  const text = ['fence.c', ...more].map(runtimeText).join('\n');
  const names = [...text.matchAll(/^WRAP\([^,]+, (\w+)|\b__wrap_(\w+)\(/gm)].map(
    ([, listed, defined]) => listed ?? defined,
  );
  return [...new Set(names)].map((name) => `-Wl,--wrap=${name}`);
}

/** A source file that is generated to compile the helpers in runtime/suite/, so that the harness can call them too. */
export const SUITE_HELPERS = 'data.c';

/** Under MemorySanitizer all code must record what it sets. The runtime does that, and is itself never checked. */
const UNCHECKED = { file: 'unchecked.txt', text: 'fun:*\n' };

/** The path of each source's object. `whose` names them in an error. */
export function runtimeObjects(
  { toolchain, sandbox, jobs }: Machine,
  sources: readonly string[],
  whose: string,
  isForMemorySanitizer = false,
): Promise<string[]> {
  const flags = isForMemorySanitizer ? [...CHECK_MEMORY, `-fsanitize-ignorelist=${UNCHECKED.file}`] : [];
  const folder = join(cacheFolder(), 'builds', `runtime-${contentId([runtimeId(), sources, toolchain, flags])}`);
  const compile = async (file: string): Promise<string> => {
    const command = [toolchain.clang, '-c', '-O2', '-w', ...flags, '-xc', file];
    const { ok, output } = await runConfined(sandbox, { command, cwd: folder, write: [folder] });
    if (!ok) throw new JobError(`${whose} does not compile: ${firstError(output)}`, 'Run `holdfast doctor`.');
    return join(folder, `${parse(file).name}.o`);
  };
  return cached(folder, async () => {
    await cp(packageFile('runtime'), folder, { recursive: true });
    const helpers = '#include "suite/holdfast_compare.h"\n#include "suite/holdfast_data.h"\n';
    await writeFile(join(folder, SUITE_HELPERS), helpers);
    await writeFile(join(folder, UNCHECKED.file), UNCHECKED.text);
    return pMap(sources, compile, { concurrency: jobs });
  });
}
