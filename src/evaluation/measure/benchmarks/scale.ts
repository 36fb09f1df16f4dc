// How time and memory grow with the API, on generated libraries of many small modules.
import { join } from 'node:path';
import { writeFiles } from '../../../system/files.js';
import { type Benchmark, openResults } from '../benchmark.js';
import { watchedRun } from '../usage.js';
import { whole } from '../table.js';

type GeneratedFunction = readonly [doc: string, prototype: string, body: string];

/** Ten functions on one type, each with its doc and its body. */
function moduleOf(name: string, most: number): GeneratedFunction[] {
  const [it, seen] = [`${name} *it`, `const ${name} *it`];
  return [
    [`Makes an empty one. Returns NULL on error.`, `${name} *${name}_new(void)`, `return calloc(1, sizeof(${name}));`],
    [`Releases it.`, `void ${name}_free(${it})`, 'free(it);'],
    [
      `Returns 0 on success and -1 on error.`,
      `int ${name}_push(${it}, int value)`,
      `if (it->size == ${most}) return -1; it->at[it->size++] = value; return 0;`,
    ],
    [`Takes the last value.`, `int ${name}_pop(${it})`, 'return it->size > 0 ? it->at[--it->size] : 0;'],
    [`Returns the number of values.`, `int ${name}_size(${seen})`, 'return it->size;'],
    [`Removes all values.`, `void ${name}_clear(${it})`, 'it->size = 0;'],
    [`Sets the level.`, `void ${name}_set_level(${it}, int level)`, 'it->level = level;'],
    [`Returns the level.`, `int ${name}_get_level(${seen})`, 'return it->level;'],
    [
      `Looks for a value.`,
      `int ${name}_contains(${seen}, int value)`,
      'for (int i = 0; i < it->size; i++) if (it->at[i] == value) return 1; return 0;',
    ],
    [`Rates a label.`, `int ${name}_rate(const char *label)`, `if (label[0] == 'h') return ${most}; return 0;`],
  ];
}

function libraryOf(size: number): Record<string, string> {
  const files: Record<string, string> = {};
  for (let file = 0; file < size / 100; file++) {
    const names = Array.from({ length: 10 }, (_, at) => `box${file * 10 + at}`);
    const each = (opening: (name: string) => string, print: (made: GeneratedFunction) => string): string =>
      names
        .map(
          (name, at) =>
            `${opening(name)}\n${moduleOf(name, 2 + at)
              .map(print)
              .join('\n')}\n`,
        )
        .join('\n');
    files[`include/part${file}.h`] = each(
      (name) => `typedef struct ${name} ${name};`,
      ([doc, prototype]) => `\n/* ${doc} */\n${prototype};`,
    );
    files[`part${file}.c`] = `#include <stdlib.h>\n#include "include/part${file}.h"\n${each(
      (name) => `struct ${name} { int size, level, at[12]; };`,
      ([, prototype, body]) => `${prototype} { ${body} }`,
    )}`;
  }
  return files;
}

export const scale: Benchmark = (command) =>
  command('scale', 'how time and memory grow with the API, from a cold cache')
    .argument('[sizes...]', 'functions, in multiples of 100', ['300', '3000'])
    .option('--runs <n>', 'of each search', '10000')
    .action(async (sizes, { runs, out }) => {
      const results = openResults(out, 'scale', { runs });
      const all = await results.measureEach(sizes, async (size, folder) => {
        await writeFiles(join(folder, 'library'), libraryOf(Number(size)));
        const env = { HOLDFAST_CACHE: join(folder, 'cache') };
        const { summary, seconds, peakMiB } = await watchedRun(join(folder, 'library'), folder, ['--runs', runs], env);
        return { size: Number(size), tests: summary.tests, seconds, peakMiB };
      });
      const growth = (key: 'size' | 'seconds' | 'peakMiB') => (each: (typeof all)[number]) =>
        `${whole(each[key])} (${(each[key] / (all[0] ?? each)[key]).toFixed(1)} times)`;
      results.print(all, {
        Functions: growth('size'),
        Seconds: growth('seconds'),
        'Peak memory, MiB': growth('peakMiB'),
        Tests: ({ tests }) => tests,
      });
    });
