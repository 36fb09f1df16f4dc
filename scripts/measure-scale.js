// How time and memory grow with the API, on generated libraries of many small modules.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { program } from 'commander';
import { writeFiles } from '../dist/system/files.js';
import { watchedRun } from './measure-run.js';

program
  .name('node scripts/measure-scale.js')
  .argument('[sizes...]', 'functions, in multiples of 100', ['300', '3000'])
  .option('--runs <n>', 'of each search', '10000')
  .parse();

/** Ten functions on one type, each with its doc and its body. */
function moduleOf(name, most) {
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

function libraryOf(size) {
  const files = {};
  for (let file = 0; file < size / 100; file++) {
    const names = Array.from({ length: 10 }, (_, at) => `box${file * 10 + at}`);
    const each = (opening, print) =>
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

let first;
for (const size of program.processedArgs[0].map(Number)) {
  const home = mkdtempSync(join(tmpdir(), 'holdfast-scale-'));
  process.env.HOLDFAST_CACHE = join(home, 'cache');
  await writeFiles(join(home, 'library'), libraryOf(size));
  const { summary, seconds, peakMiB } = await watchedRun(join(home, 'library'), join(home, 'out'), [
    '--runs',
    program.opts().runs,
  ]);
  first ??= { size, seconds, peakMiB };
  const times = (value, base) => `${Math.round(value)} (x${(value / base).toFixed(1)})`;
  console.log(
    `functions ${times(size, first.size)}, seconds ${times(seconds, first.seconds)}, MiB ${times(peakMiB, first.peakMiB)}, ${summary.tests} tests, stages ${JSON.stringify(summary.seconds)}`,
  );
  rmSync(home, { recursive: true });
}
