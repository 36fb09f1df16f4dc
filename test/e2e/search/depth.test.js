import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { stringsIn } from '../../../src/program/c-source.js';
import { binary } from '../../../src/program/expression.js';
import { DIRECTIVES, FORMATTED, isFormatFor } from '../../../src/program/format.js';
import { Random } from '../../../src/program/random.js';
import { number } from '../../../src/program/sequence.js';
import { shrink } from '../../../src/program/shrink.js';
import { derive } from '../../../src/relations/rules.js';
import { ApiTraits } from '../../../src/relations/traits.js';
import { Catalogue } from '../../../src/search/catalogue.js';
import { Generator } from '../../../src/search/generator.js';
import { addYields, noYields, STRATEGIES, sharesOf } from '../../../src/search/strategies.js';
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

  test('no relation is tested where an allocation is made to fail', async () => {
    const { spec } = await openSubject({ folder: fixture('courier'), progress });
    const twice = {
      members: ['courier_pack'],
      derive(probe) {
        probe.keep(...probe.before, probe.anchor);
        probe.check('same', binary(probe.result(probe.again(probe.anchor)), '==', probe.result(probe.anchor)));
      },
    };
    const hooks = ['allocate', 'release'].map((script) => ({ kind: 'callback', script }));
    const pack = { id: 1, op: 'courier_pack', args: [number(1), ...hooks] };
    const fail = { id: 0, op: 'test_fail_allocation', args: [number(2)] };
    const derived = (steps) => derive(new ApiTraits(spec), twice, { steps, anchor: 1, salt: 0 });
    expect(derived([pack]).sequence.checks).toHaveLength(1);
    expect(derived([fail, pack])).toBeUndefined();
  });

  test('a descriptor is not shrunk to a number', async () => {
    const { spec } = await openSubject({ folder: fixture('courier'), progress });
    const steps = [
      { id: 0, op: 'test_open_file', args: [{ kind: 'text', text: 'data.bin' }] },
      { id: 1, op: 'courier_weigh', args: [{ kind: 'ref', ref: { step: 0 } }] },
    ];
    const weighs = async (shorter) => (shorter.some(({ op }) => op === 'courier_weigh') ? shorter : undefined);
    expect(await shrink(spec, steps, weighs)).toEqual(steps);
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

test('a raw string is read as it stands', () => {
  expect(stringsIn('f(R"x(a\\d")x" "\\n", "b")')).toEqual(['a\\d"\n', 'b']);
});

test('a format fits its arguments, and none with one directive more or less does', () => {
  const directives = fc.tuple(...FORMATTED.map((kind) => fc.constantFrom(...DIRECTIVES[kind])));
  fc.assert(
    fc.property(directives, fc.constantFrom('', ' ', ', '), (parts, gap) => {
      expect(isFormatFor(parts.join(gap), FORMATTED)).toBe(true);
      for (const wrong of [parts.slice(1), [...parts, '%n'], [...parts, '%'], parts.toReversed()])
        expect(isFormatFor(wrong.join(gap), FORMATTED)).toBe(false);
    }),
    { seed: 1 },
  );
});

test('no strategy is ever dropped, and one that alone yields gains share', () => {
  fc.assert(
    fc.property(fc.nat(STRATEGIES.length - 1), fc.integer({ min: 1, max: 1000 }), (index, gain) => {
      const [total, latest] = [noYields(), noYields()];
      latest[STRATEGIES[index]] = { gain, cost: 1e6 };
      addYields(total, latest);
      expect(Math.min(...sharesOf(total))).toBeGreaterThan(0);
      expect(sharesOf(total)[index]).toBeGreaterThan(sharesOf(noYields())[index]);
    }),
    { seed: 1 },
  );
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
    expect(run.summary.doubtful.map(({ functions }) => functions[0])).toEqual(['pad_drill']);
  });

  test('its docs show a format, and argv is an array', () => {
    expect(run.text).toMatch(/pad_measure\("[^"]*%/);
    expect(run.text).toMatch(/const char \*argv\[\d*\] = \{"/);
  });

  test('a header that does not compile is named', () => {
    expect(run.stderr).toMatch(/Left out unusable\.h, .*not for this platform/);
  });
});
