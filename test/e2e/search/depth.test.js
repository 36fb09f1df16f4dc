import { beforeAll, describe, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { Random } from '../../../src/program/random.js';
import { Catalogue } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { fixture, folderWith, progress, written } from '../../support/projects.js';

describe('a library that is hard to call deeply', () => {
  let run;
  beforeAll(async () => {
    run = await written(fixture('courier'), '--runs', '16000');
  });

  test.each([
    ['an error that jumps', /CHECK_JUMPS\(courier_receive\(post\)\);/],
    ['its own version', /courier_create\(COURIER_VERSION, /],
    ['a destructor that needs the maker', /courier_destroy_slip\(post, &\w+\);/],
    ['reading what it wrote', /courier_send\(post, \d+\);[^}]*(CHECK_INT\(|= )courier_receive\(post\)/],
    ['a void * typed by an option', /courier_set\(post, COURIER_SET_SIZE, &\w+\)/],
    ['variable arguments', /courier_tune\(post, COURIER_SET_NAME, /],
    ['a format with arguments', /courier_printf\(post, "%[^"]*s[^"]*", /],
    ['a constant that only a comparison shows', /courier_days\(COURIER_ROUTE_(AIR|SEA)\)/],
    ['a magic value in bytes', /CHECK_INT\(courier_is_label\(.*\), 7\);/],
    ['a nested struct', /box\.outer\.height = /],
    ['an array of handles', /\w+\[0\] = \w+\[1\] = \w+\[2\] = /],
    ['a descriptor', /courier_weigh\(descriptor\)/],
    ['the second allocation failing', /test_fail_allocation\(2\);\s+CHECK_INT\(courier_pack\(.*\), -22\);/],
  ])('its suite has %s', (_, pattern) => {
    expect(run.text).toMatch(pattern);
  });

  test('a void * is never given another type, and nothing is reported', () => {
    expect(run.text).not.toMatch(/courier_set\(post, (?!COURIER_SET_SIZE, &)/);
    expect(run.summary.findings).toEqual([]);
  });
});

describe("a project's own files", () => {
  const WORDS = Array.from(
    { length: 40 },
    (_, index) => `WORD${String.fromCharCode(65 + (index % 26), 65 + (index >> 4))}`,
  );
  const files = {
    'desk.h':
      'typedef struct desk desk;\ndesk *desk_new(void);\nvoid desk_free(desk *d);\nint desk_run(desk *d, const char *line);\nint desk_unlock(desk *d, int first, int second);\nvoid desk_set_quota(int most);\n',
    'desk_plugin.h': `#include "desk.h"\n${['new', 'free', 'run', 'unlock'].map((name) => `#define desk_${name} desk_table->${name}\n`).join('')}`,
    'desk.c': `#include <stdlib.h>
#include <string.h>
#include "desk.h"
struct desk { int shelves; };
static int quota = 1 << 20;
void desk_set_quota(int most) { quota = most; }
desk *desk_new(void) { return quota < 1 << 20 ? NULL : calloc(1, sizeof(desk)); }
void desk_free(desk *d) { free(d); }
int desk_run(desk *d, const char *line) { for (; *line; line++) d->shelves += *line == ' ' ? 1 : *line == 'e' ? 2 : 0; return d->shelves; }
int desk_unlock(desk *d, int first, int second) { return d->shelves + first / 2 + second / 2; }
`,
    'scanner.l': ['MAKE', 'PUT', 'ON', ...WORDS].map((word) => `"${word}" return 1;\n`).join(''),
    'tests/shelves.tcl': 'run {MAKE shelf1}\nputs {it is made now}\nrun {\n  PUT cup ON shelf1\n}\n',
    'tests/unlock.c':
      '#include "desk.h"\nint main(void) {\n  const char *line = "open sesame";\n  desk *d = desk_new();\n  if (d) desk_run(d, line);\n  return desk_unlock(d, 4711, -815);\n}\n',
    'holdfast.toml': '[build]\nheaders = ["desk.h", "desk_plugin.h"]\n',
  };
  let subject;
  let generator;
  beforeAll(async () => {
    subject = await openSubject({ folder: folderWith(files), progress });
    generator = new Generator(new Catalogue(subject.spec), new Random(1), { hints: subject.hints });
  });

  test('a header for plug-ins is left out', () => {
    expect(subject.spec.api.includes).toEqual(['desk.h']);
  });

  test('a test is followed with its variables and literals', () => {
    expect(generator.sketch()).toMatchObject({
      steps: [
        { id: 0, op: 'desk_new' },
        { op: 'desk_run', args: [{ ref: { step: 0 } }, { text: 'open sesame' }] },
        { op: 'desk_unlock', args: [{ ref: { step: 0 } }, { value: 4711 }, { value: -815 }] },
      ],
      cleanup: [{ op: 'desk_free' }],
    });
  });

  test('statements are found in a file of another language, and given to a call in their order', () => {
    expect(subject.hints.scripts).toEqual([['MAKE shelf1', 'PUT cup ON shelf1']]);
    const { steps } = generator.sketch();
    const scripts = Array.from({ length: 20 }, () =>
      generator
        .script(steps)
        .steps.flatMap(({ args }) => args[1]?.text ?? [])
        .join('; '),
    );
    expect(new Set(scripts)).toEqual(new Set(['MAKE shelf1', 'MAKE shelf1; PUT cup ON shelf1']));
  });

  test('a function that spoils later sequences is not called', async () => {
    const { summary } = await written(subject.folder, '--runs', '500');
    expect(summary.unreached).toEqual([{ name: 'desk_set_quota', reason: expect.stringContaining('all later calls') }]);
  });
});

describe('a C library with hooks of its own naming', () => {
  let run;
  beforeAll(async () => {
    const folder = folderWith({
      'pad.h': `#include <stddef.h>
typedef struct pad pad;
/* Makes a pad. Returns NULL if out of memory. */
pad *pad_new(void *(*alloc)(size_t size), void (*release)(void *block));
void pad_free(pad *pad);
/* Adds a page. Returns 0, or -1 if out of memory; the pad is then unchanged. */
int pad_add(pad *pad);
/* Returns the number of pages. */
int pad_count(const pad *pad);
/* Returns the length of a text that is formatted as by printf. */
int pad_measure(const char *format, ...);
/* Counts the options among a program's arguments. */
int pad_options(int argc, const char **argv);
/* Crashes on purpose. It is not for use by applications. */
int pad_drill(const char *word);
`,
      'pad.c': `#include <stdarg.h>
#include <stdio.h>
#include "pad.h"
struct pad { void *(*alloc)(size_t); void (*release)(void *); int count; };
pad *pad_new(void *(*alloc)(size_t), void (*release)(void *)) { pad *made = alloc(sizeof *made); if (made) *made = (pad){alloc, release, 0}; return made; }
void pad_free(pad *pad) { pad->release(pad); }
int pad_add(pad *pad) { void *page = pad->alloc(8); pad->count++; if (!page) return -1; pad->release(page); return 0; }
int pad_count(const pad *pad) { return pad->count; }
int pad_measure(const char *format, ...) { va_list args; va_start(args, format); int length = vsnprintf(NULL, 0, format, args); va_end(args); return length; }
int pad_options(int argc, const char **argv) { int count = 0; for (int at = 0; at < argc; at++) if (argv[at][0] != 0) count++; return count; }
int pad_drill(const char *word) { return *(*word ? word : NULL); }
`,
      'unusable.h': '#error not for this platform\n',
      'holdfast.toml': '[build]\nheaders = ["*.h"]\n',
    });
    run = await written(folder, '--runs', '5000');
  });

  test('a promise to change nothing is held to a failed allocation, and nothing else is reported', () => {
    expect(run.summary.findings).toMatchObject([{ kind: 'relation', functions: ['pad_add'] }]);
    expect(run.summary.doubtful.map(({ functions }) => functions[0])).toEqual([]);
  });

  test('its docs show a format, and argv is an array', () => {
    expect(run.text).toMatch(/pad_measure\("[^"]*%/);
    expect(run.text).toMatch(/const char \*argv\[\d*\] = \{"/);
  });

  test('a header that does not compile is named', () => {
    expect(run.stderr).toMatch(/Left out unusable\.h, .*not for this platform/);
  });
});
