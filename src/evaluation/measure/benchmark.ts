// What all benchmarks share: a command with an output folder, and results that outlast an interruption.
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Command, InvalidArgumentError } from '@commander-js/extra-typings';
import { duration } from '../../build/values.js';
import { contentId } from '../../program/content-id.js';
import { snake } from '../../program/words.js';
import { cacheFolder } from '../../system/cache.js';
import { messageOf } from '../../system/errors.js';
import { writeAtomically } from '../../system/files.js';
import { buildId } from '../../system/release.js';
import { type Columns, markdownTable } from './table.js';

type NewCommand = (name: string, description: string) => Command<[], { out: string }>;

/** Adds its command to the tool. */
export type Benchmark = (command: NewCommand) => unknown;

export const commandOn =
  (program: Command): NewCommand =>
  (name, description) =>
    program
      .command(name)
      .description(description)
      .option('--out <folder>', 'for the copies, the suites and the results', join(cacheFolder(), 'measure'));

export function timeOption(text: string): string {
  if (!duration.safeParse(text).success) throw new InvalidArgumentError('Expected a time such as 90s or 5m.');
  return text;
}

export function seedsOption(text: string): string[] {
  if (!/^\d+(,\d+)*$/.test(text)) throw new InvalidArgumentError('Expected numbers such as 1,2,3.');
  return text.split(',');
}

export interface BenchmarkResults {
  /**
   * Measures each item in an empty folder of its own, unless its result is stored already. An item that fails is named
   * under the table and sets the exit code, and the others go on.
   */
  measureEach<Item, Result>(
    items: readonly Item[],
    measure: (item: Item, folder: string) => Promise<Result>,
  ): Promise<Result[]>;
  print<Row>(rows: readonly Row[], columns: Columns<Row>): void;
}

const labelOf = (item: unknown): string => [item].flat(2).join(' ');

/** Results are kept apart by `options` and by the build of Holdfast, so a changed engine is always measured again. */
export function openResults(out: string, name: string, options: object, build = buildId()): BenchmarkResults {
  const home = resolve(out, `${name}-${contentId([build, options]).slice(0, 8)}`);
  const failures: string[] = [];
  return {
    async measureEach<Item, Result>(items: readonly Item[], measure: (item: Item, folder: string) => Promise<Result>) {
      const results: Result[] = [];
      for (const item of items) {
        const folder = join(
          home,
          `${snake(labelOf(item).replace(/\W+/g, ' ')).slice(-60)}-${contentId(item).slice(0, 4)}`,
        );
        const file = `${folder}.json`;
        try {
          if (!existsSync(file)) {
            console.error(`Measuring ${labelOf(item)} in ${folder}`);
            rmSync(folder, { recursive: true, force: true });
            mkdirSync(folder, { recursive: true });
            await writeAtomically(file, JSON.stringify(await measure(item, folder)));
          }
          results.push(JSON.parse(readFileSync(file, 'utf8')) as Result);
        } catch (error) {
          failures.push(`${labelOf(item)} failed: ${messageOf(error)}`);
        }
      }
      return results;
    },
    print(rows, columns) {
      console.log([markdownTable(rows, columns), ...failures].join('\n\n'));
      if (failures.length > 0) process.exitCode = 1;
    },
  };
}

/** Every first with every second. */
export const pairsOf = <A, B>(firsts: readonly A[], seconds: readonly B[]): (readonly [A, B])[] =>
  firsts.flatMap((first) => seconds.map((second) => [first, second] as const));
