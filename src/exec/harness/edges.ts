// Where in the source each of a harness's edges is.
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Library } from '../../build/library.js';
import { cached } from '../../system/cache.js';
import { firstError } from '../../system/diagnostics.js';
import { JobError } from '../../system/errors.js';
import type { Machine } from '../../system/machine.js';
import { runConfined } from '../../system/sandbox.js';
import type { Harness } from './build.js';

export interface EdgePlace {
  readonly edge: number;
  readonly file: string;
  /** 0 where the compiler gives none. */
  readonly line: number;
}

/** Each entry of the compiler's table is an address and a word of flags, in the order in which runtime/meters.c numbers the edges. */
const ENTRY_BYTES = 16;
const PER_CALL = 100_000;

export function placesOfEdges(
  { sandbox, toolchain }: Machine,
  { home }: Library,
  { program }: Harness,
): Promise<EdgePlace[]> {
  const folder = join(dirname(program), 'edges');
  const tool = async (name: string, ...args: string[]): Promise<string> => {
    const job = { command: [join(toolchain.bin, name), ...args], cwd: folder, read: [home], write: [folder] };
    const { ok, stdout, output } = await runConfined(sandbox, job);
    if (ok) return stdout;
    throw new JobError(`The harness's edges cannot be read: ${firstError(output)}`, 'Run `holdfast doctor`.');
  };
  return cached(folder, async () => {
    await tool('llvm-objcopy', '-O', 'binary', '--only-section=__sancov_pcs', program, 'table');
    const table = await readFile(join(folder, 'table'));
    const addresses = Array.from({ length: table.length / ENTRY_BYTES }, (_, index) =>
      table.readBigUInt64LE(index * ENTRY_BYTES),
    );
    const places: EdgePlace[] = [];
    for (let start = 0; start < addresses.length; start += PER_CALL) {
      const list = addresses.slice(start, start + PER_CALL).map((address) => `0x${address.toString(16)}`);
      await writeFile(join(folder, 'addresses'), list.join('\n'));
      const answers = await tool(
        'llvm-symbolizer',
        `--obj=${program}`,
        '--no-inlines',
        '--functions=none',
        '@addresses',
      );
      answers.split('\n\n').forEach((answer, index) => {
        const [, file = '', line] = /^(.*):(\d+):\d+$/m.exec(answer) ?? [];
        if (resolve(file).startsWith(home))
          places.push({ edge: 1 + start + index, file: resolve(file), line: Number(line) });
      });
    }
    return places;
  });
}
