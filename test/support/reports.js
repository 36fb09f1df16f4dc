// Data for report.html. The findings are invented: the example library does not have these bugs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PANTRY } from './projects.js';

const coverage = (lines, allLines, branches, allBranches) => ({
  lines: { covered: lines, total: allLines },
  branches: { covered: branches, total: allBranches },
});
const contract = (text, ground, evidence, isBroken = false) => ({ text, ground, evidence, isBroken });
const source = (path, figures, uncovered) => ({
  path,
  text: readFileSync(join(PANTRY, path), 'utf8'),
  coverage: figures,
  uncovered,
});
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

const WITNESS = `#include "holdfast_check.h"
#include "pantry.h"

int main(void) {
    pantry *shelf = pantry_parse("rice=500", 8);
    REQUIRE(shelf != NULL);

    char buffer[8] = {0};
    /* pantry.h:67: "Returns its length,
       or -1 if it does not fit." */
    CHECK_INT(pantry_format(shelf, buffer, sizeof buffer), -1);

    pantry_free(shelf);
    return 0;
}
`;

const finding = (id, kind, functions, fields) => ({
  id,
  kind,
  functions,
  expected: 'The call returns, and frees what it does not hand over.',
  why: 'The sequence breaks no contract.',
  witness: `findings/${id}.c`,
  source: WITNESS,
  command: `cc -fsanitize=address -Iinclude findings/${id}.c src/*.c -o witness && ./witness`,
  ...fields,
});

const written = (name, file, call) => ({
  name,
  file,
  text: `static void ${name}(void) {\n    pantry *shelf = pantry_new(7);\n    REQUIRE(shelf != NULL);\n\n    ${call};\n\n    pantry_free(shelf);\n}`,
});

export const EMPTY = {
  library: 'nothing',
  seed: 1,
  interrupted: false,
  sequences: 0,
  assertions: 0,
  coverage: coverage(0, 0, 0, 0),
  findings: [],
  doubtful: [],
  known: [],
  timeline: [],
  functions: [],
  sources: [],
  tests: [],
};

export const TYPICAL = {
  library: 'pantry',
  seed: 7,
  interrupted: false,
  sequences: 183_000,
  assertions: 120,
  coverage: coverage(63, 75, 41, 54),
  findings: [
    finding('format-3fa2', 'contract', ['pantry_format'], {
      reason: 'pantry_format reports success when the closing zero does not fit',
      expected: 'pantry_format returns -1.',
      why: 'pantry.h:67: "Returns its length, or -1 if it does not fit."',
      happened: 'It returned 8.',
    }),
    finding('parse-91c0', 'crash', ['pantry_parse', 'pantry_jar_new'], {
      reason: 'pantry_parse reads past the end of a list that ends in a label',
      happened:
        'AddressSanitizer: heap-buffer-overflow, READ of size 1\n  #0 parse_jar src/list.c:24\n  #1 pantry_parse src/list.c:37',
    }),
    finding('parse-07be', 'relation', ['pantry_parse', 'pantry_format'], {
      reason: 'pantry_parse rejects a list that pantry_format wrote',
      why: 'Parsing undid formatting in 4,211 of 4,212 runs.',
      happened: 'It returned NULL.',
    }),
  ],
  doubtful: [
    finding('new-55d1', 'hang', ['pantry_new'], {
      reason: 'pantry_new does not return for a huge room',
      happened: 'It ran 3 million edges.',
      remark: 'The size may be beyond what any caller would ask for.',
    }),
  ],
  known: [
    finding('save-c4e8', 'leak', ['pantry_save'], {
      reason: 'pantry_save leaks its file when the write fails',
      happened: '472 bytes were not freed.',
      remark: 'Mended on the next branch.',
    }),
  ],
  timeline: times(61, (seconds) => ({
    seconds,
    sequences: seconds * 3050,
    edges: Math.round((172 * Math.min(seconds, 41) * 43) / (41 * (Math.min(seconds, 41) + 2))),
  })),
  functions: [
    {
      name: 'pantry_new',
      signature: 'pantry *pantry_new(int room)',
      place: 'include/pantry.h:39',
      calls: 96_410,
      tests: 3,
      contracts: [
        contract('requires room >= 1', 'declared', 'holdfast.toml:4'),
        contract(
          'result is released by pantry_free',
          'experiment',
          'It leaks if left alone, and not after pantry_free.',
        ),
        contract('ensures pantry_count(result) == 0', 'mined', 'It held in 96,410 calls.'),
      ],
    },
    {
      name: 'pantry_format',
      signature: 'int pantry_format(const pantry *shelf, char *buffer, size_t size)',
      place: 'include/pantry.h:68',
      calls: 12_377,
      tests: 1,
      contracts: [
        contract(
          'ensures result < size',
          'documented',
          'pantry.h:67: "Returns its length, or -1 if it does not fit."',
          true,
        ),
        contract('size is the length of buffer', 'guessed', 'It is a size_t named size, after a buffer.'),
        contract('pantry_parse undoes it', 'relation', 'It held in 4,211 of 4,212 runs.', true),
        contract('ensures result >= -1', 'observed', 'It held for this version.'),
      ],
    },
    {
      name: 'pantry_count',
      signature: 'int pantry_count(const pantry *shelf)',
      place: 'include/pantry.h:57',
      calls: 40_118,
      tests: 1,
      contracts: [],
    },
    {
      name: 'pantry_load',
      signature: 'pantry *pantry_load(const char *path)',
      place: 'include/pantry.h:77',
      calls: 0,
      tests: 0,
      unreached: 'holdfast.toml lists it under never_call',
      contracts: [],
    },
  ],
  sources: [
    source('src/scale.c', coverage(22, 22, 13, 14), []),
    source('src/list.c', coverage(40, 52, 28, 40), [39, 40, 41, 55, 56, 57, 58, 59, 60, 61, 62]),
  ],
  tests: [
    written('save_returns_ok_after_new', 'test_list.c', 'CHECK_INT(pantry_save(shelf, "data.bin"), PANTRY_OK)'),
    written('format_returns_minus_1_with_no_room', 'test_list.c', 'CHECK_INT(pantry_format(shelf, NULL, 0), -1)'),
    written('count_returns_0_after_new', 'test_pantry.c', 'CHECK_INT(pantry_count(shelf), 0)'),
  ],
};

/** 300 functions, 400 tests, and 40,000 lines of which one file has half. */
export function largeReport() {
  const lines = TYPICAL.sources[1].text.trimEnd().split('\n');
  const file = (path, length) => ({
    path,
    text: times(length, (index) => `${lines[index % lines.length]}\n`).join(''),
    coverage: coverage(length * 0.7, length * 0.8, 70, 100),
    uncovered: times(length, (index) => index + 1).filter((line) => line % 50 >= 45),
  });
  return {
    ...TYPICAL,
    timeline: times(28_800, (seconds) => ({
      seconds,
      sequences: seconds * 3000,
      edges: Math.round(1200 * Math.log1p(seconds)),
    })),
    functions: times(300, (index) => ({ ...TYPICAL.functions[index % 4], name: `pantry_call_${index}` })),
    sources: [file('src/whole.c', 20_000), ...times(20, (index) => file(`src/part_${index}.c`, 1000))],
    tests: times(400, (index) =>
      written(`case_${index}_passes`, `test_${index % 12}.c`, `CHECK(pantry_call_${index % 300}(shelf))`),
    ),
  };
}
