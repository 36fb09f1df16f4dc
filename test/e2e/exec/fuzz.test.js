// Holdfast's own parsers, on text that is made of their tokens in any order.
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Comments } from '../../../src/source/api/comments.js';
import { parseMacro } from '../../../src/source/api/macros.js';
import { paragraphsOf } from '../../../src/contracts/docs/markup.js';
import { quotesIn } from '../../../src/contracts/docs/quotes.js';
import { FRAMEWORKS } from '../../../src/emit/frameworks/choose.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { commentsIn, masked, stringsIn } from '../../../src/program/c-source.js';
import { branchesIn } from '../../../src/program/conditionals.js';
import { outline } from '../../../src/program/outline.js';
import { ExpressionError, parseClaim } from '../../../src/program/parse-expression.js';
import { PLAIN } from '../../../src/exec/programs/protocol.js';
import { parseDiagnostics } from '../../../src/system/diagnostics.js';
import { packageFile } from '../../../src/system/files.js';
import { openMachine } from '../../../src/system/machine.js';
import { runConfined } from '../../../src/system/sandbox.js';
import { assertionsIn } from '../../../src/suite/update/assertions.js';
import { repin } from '../../../src/suite/update/repin.js';
import { definitionsIn, withoutTests, withTestsOf } from '../../../src/suite/update/test-file.js';
import { folderWith, progress } from '../../support/projects.js';
import { METER } from '../../support/repositories.js';

/** HOLDFAST_FUZZ multiplies the runs, for a longer campaign. */
const SCALE = Number(process.env.HOLDFAST_FUZZ ?? 1);
const soup = (tokens) =>
  fc
    .array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...tokens) },
        { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 3 }) },
      ),
      { maxLength: 60, size: 'max' },
    )
    .map((parts) => parts.join(''));
const holds = (tokens, check) =>
  fc.assert(
    fc.property(soup(tokens), (text) => void check(text)),
    { seed: 1, numRuns: 1000 * SCALE },
  );

const C = [
  ...'(){}[]<>;,"\'\\# \n*=!'.split(''),
  '/*',
  '*/',
  '//',
  '\r\n',
  'R"(',
  '#if ',
  '#else',
  '#endif',
  '#elif ',
  '#define ',
  'f',
  '0x1',
  '1e',
  'NULL',
  '==',
  'void ',
  'struct test_case',
  'TEST(f)',
  'TEST_CASE(',
  'CHECK(',
  'CHECK_INT(',
  'if (',
  '/* mined: x */',
];

test('the readers of C stay inside the text', () => {
  holds(C, (text) => {
    expect(masked(text).length).toBe(text.length);
    for (const { start, end, text: comment } of commentsIn(text)) expect(text.slice(start, end)).toBe(comment);
    for (const { start, open } of definitionsIn(text)) expect([start <= open, text[open]]).toEqual([true, '{']);
    for (const { first, last } of branchesIn(text)) expect(first).toBeLessThan(last);
    for (const each of assertionsIn(text))
      expect(repin(text, each, [], '1')?.start ?? each.start).toBeGreaterThanOrEqual(each.start);
    expect(withoutTests(text, ['f']).length).toBeLessThanOrEqual(text.length);
    for (const read of [
      stringsIn,
      outline,
      (each) => parseMacro('f', each),
      (each) => withTestsOf(each, each),
      (each) => new Comments(each).ofFunctions([{ name: 'f', start: each.length, end: each.length }]),
    ])
      expect(() => read(text)).not.toThrow();
  });
});

test('the readers of docs give lines of the text', () => {
  const tokens = [
    ...'#*`|-=~.:[]() \n"\\'.split(''),
    '```',
    '.TP\n',
    '.SH ',
    '.nf\n',
    '\\fB',
    '@param ',
    '@return ',
    '.. c:function:: ',
    ':param x: ',
    'Returns ',
    'e.g.',
    'word',
    '\r\n',
  ];
  holds(tokens, (text) => {
    const found = [
      ...['a.md', 'a.3'].flatMap((file) => paragraphsOf(file, text)),
      ...quotesIn(text, { file: 'a.h', line: 1 }, 'own'),
    ];
    expect(found.filter(({ line }) => !(line >= 1 && line <= text.split('\n').length))).toEqual([]);
  });
});

test("the readers of programs' output take anything", () => {
  const tokens = [
    '\n',
    ' ',
    ':',
    '12',
    'a.c',
    'FAIL ',
    'RUN ',
    '  expected: ',
    '  actual: ',
    ': error: ',
    '[ RUN      ] ',
    ': Failure\n',
    '<TestCase name="',
    '">',
    '<Expression success="false" ',
    '<Original>',
    '</Expression>',
    '</TestCase>',
    '&#',
    '&#x',
    '99999999;',
    '&lt;',
    ' == ',
  ];
  holds(tokens, (text) => {
    for (const { protocol } of [{ protocol: PLAIN }, ...FRAMEWORKS])
      expect(protocol.read(text).failures).toBeInstanceOf(Array);
    expect(parseDiagnostics(text).every(({ line }) => Number.isInteger(line))).toBe(true);
  });
});

test('a contract is parsed, or refused with a message', async () => {
  const { spec } = await openSubject({ folder: folderWith(METER), flags: { jobs: '1' }, progress });
  const tokens = [
    ...'()!-+*/%&|,. "\''.split(''),
    '==',
    '==>',
    '->',
    '&&',
    '<',
    'result',
    'meter',
    'old',
    'strlen',
    'meter_get_level',
    'METER_FINE',
    'NULL',
    '1',
    '0x',
    '1e999',
    '99999999999999999999999',
    '09',
    'constructor',
  ];
  let parsed = 0;
  const short = fc.array(fc.constantFrom(...tokens), { maxLength: 7 }).map((parts) => parts.join(' '));
  const parse = (text) => {
    try {
      parsed += Number(parseClaim(text, spec.get('meter_get_level'), spec) !== undefined);
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
    }
  };
  fc.assert(fc.property(fc.oneof(short, soup(tokens)), parse), { seed: 1, numRuns: 4000 * SCALE });
  expect(parsed).toBeGreaterThan(10);
  expect(() => parseClaim('('.repeat(100_000), spec.get('meter_get_level'), spec)).toThrow(ExpressionError);
});

test("the harness's decoder makes no wrong access, whatever it is sent", async () => {
  const { sandbox, toolchain } = await openMachine(1);
  const [runtime, target] = [packageFile('runtime'), packageFile('test/support/decoder-fuzz.c')];
  // One call with no argument, and one with a text, a cell and a reference under a condition.
  const seeds = [
    '01010000000000 0000 00 0000 0000 00 01 ff 00 00',
    '02020100000000 0000 00 0000 0000 00 06 ff 00 00 0100 03 01 02000000 0101 6869 06 0104 00 0100000000000000 08 00 0000 ffff 0000 0100 15 050100 0200000000000000 01 060000 01 ff 01 0700 0a 026100 00',
  ];
  const cwd = folderWith({
    'data.c': '#include "suite/holdfast_compare.h"\n#include "suite/holdfast_data.h"\n',
    ...Object.fromEntries(seeds.map((hex, at) => [`corpus/${at}`, Buffer.from(hex.replaceAll(' ', ''), 'hex')])),
  });
  const run = (...command) =>
    runConfined(sandbox, {
      command,
      cwd,
      write: [cwd],
      read: [runtime, target],
      env: { ASAN_OPTIONS: 'handle_segv=0:detect_leaks=0:quarantine_size_mb=16' },
    });
  const flags = [
    '-O1',
    '-g',
    '-w',
    '-fsanitize=fuzzer,address,bounds',
    '-fno-sanitize-recover=all',
    '-fuse-ld=lld',
    '-no-pie',
    `-I${runtime}`,
  ];
  expect(
    await run(toolchain.clang, ...flags, target, join(runtime, 'conditions.c'), 'data.c', '-o', 'fuzz'),
  ).toMatchObject({ ok: true, output: '' });
  const { ok, output } = await run(
    './fuzz',
    'corpus',
    '-seed=1',
    `-runs=${30_000 * SCALE}`,
    '-max_len=256',
    '-handle_segv=0',
    '-use_cmp=0',
    '-verbosity=0',
  );
  expect([ok, output]).toEqual([true, expect.stringMatching(/^\d{3,} whole sequences$/m)]);
});
