import { expect, test } from 'vitest';
import { benchSpeed } from '../../../src/evaluation/bench/speed.js';
import { speedReport } from '../../../src/cli/print/bench.js';
import { folderWith, progress } from '../../support/projects.js';

const HEADER = `#include <stddef.h>
typedef struct reader reader;
typedef struct note note;
reader *reader_new(void);
void reader_free(reader *self);
int reader_set_name(reader *self, const char *name);
note *reader_parse(reader *self, const unsigned char *data, size_t size);
void note_free(note *self);
`;
const SOURCE = `#include <stdlib.h>
#include "notes.h"
struct reader { int named; };
struct note { int digits, letters, blanks; };
reader *reader_new(void) { return calloc(1, sizeof(reader)); }
void reader_free(reader *self) { free(self); }
int reader_set_name(reader *self, const char *name) { return self->named = name[0] != 0; }
note *reader_parse(reader *self, const unsigned char *data, size_t size) {
  note *made;
  if (size == 0 || self->named < 0) return NULL;
  made = calloc(1, sizeof(note));
  while (size--) {
    if (data[size] >= '0' && data[size] <= '9') made->digits++;
    else if (data[size] >= 'a' && data[size] <= 'z') made->letters++;
    else if (data[size] == ' ') made->blanks++;
  }
  return made;
}
void note_free(note *self) { self->digits = 0; free(self); }
`;

const bench = (files, jobs, runs) => benchSpeed({ folder: folderWith(files), flags: { runs, jobs }, progress });

test('libFuzzer gets the function whose input decides most, with its set-up and clean-up', async () => {
  const result = await bench({ 'notes.h': HEADER, 'notes.c': SOURCE }, '2', '400');
  const { libFuzzer, branches, scaling } = result;
  expect(libFuzzer.function).toBe('reader_parse');
  expect(libFuzzer.harness.match(/\b(reader|note)_\w+(?=\()/g)).toEqual([
    'reader_new',
    'reader_parse',
    'note_free',
    'reader_free',
  ]);
  // The empty input makes nothing, and note_free does not take NULL.
  expect(libFuzzer.restarts).toBe(0);
  expect(libFuzzer.executions).toBeGreaterThan(0);
  expect(libFuzzer.branches.covered).toBeGreaterThan(0);
  expect(libFuzzer.branches.total).toBe(branches.total);
  expect(scaling).toMatchObject({ jobs: 2, all: expect.any(Number), one: expect.any(Number) });
  expect(speedReport(result)).toMatch(/by libFuzzer on reader_parse\nScaling: .* with 2 workers/);
});

test('with no function that takes input, the other figures are still given', async () => {
  const result = await bench(
    { 'sign.h': 'int sign(int a);\n', 'sign.c': 'int sign(int a) { if (a < 0) return -1; return 1; }\n' },
    '1',
    '50',
  );
  expect(result).toMatchObject({ libFuzzer: null, branches: { covered: 2, total: 2 }, scaling: { ratio: 1 } });
  expect(speedReport(result)).toContain('libFuzzer was not run');
});
