// A relation gives way where the docs make an exception, and only there.
import { beforeAll, expect, test } from 'vitest';
import { findCounterexample } from '../../../src/findings/reduce.js';
import { openTriageContext } from '../../../src/findings/triage.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { number, refTo, text } from '../../../src/program/sequence.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { folderWith, progress } from '../../support/projects.js';

const STATUS = 'Returns 0 on success, or -1 on error.';
const measure = (name, equal) => [
  [`Makes a ${name}.`, `${name} *${name}_new(double value)`, 'return calloc(1, 8);'],
  [`Frees a ${name}.`, `void ${name}_free(${name} *it)`, 'free(it);'],
  [equal, `bool ${name}_equal(const ${name} *a, const ${name} *b)`, 'return true;'],
  ['Prints it. The caller frees the result.', `char *${name}_print(const ${name} *it)`, 'return calloc(1, 1);'],
  ['Parses one. Returns NULL on error.', `${name} *${name}_parse(const char *text)`, 'return NULL;'],
];
const container = (name) => [
  [`Makes an empty ${name}.`, `${name} *${name}_new(void)`, 'return calloc(1, 8);'],
  [`Frees a ${name}.`, `void ${name}_free(${name} *it)`, 'free(it);'],
];
const indexed = (name, locate) => [
  ...container(name),
  ['Returns the number of values.', `int ${name}_size(const ${name} *it)`, 'return 1;'],
  [locate, `int ${name}_index_of(const ${name} *it, int value)`, 'return 0;'],
  [
    `Stores the value at index. ${STATUS}`,
    `int ${name}_get(const ${name} *it, int index, int *out)`,
    '*out = it->value; return 0;',
  ],
];
const tuner = (name, docs) => [
  `Sets the level. ${STATUS} ${docs}`,
  `int row_${name}(row *it, int level)`,
  'return -1;',
];

const TYPES = ['level', 'gauge', 'row', 'sorted', 'stock', 'tags', 'line'];
const FUNCTIONS = [
  ...measure('level', 'Returns true if two levels differ by less than 1e-9.'),
  ...measure('gauge', 'Returns 1 if two gauges are equal, and 0 if not.'),
  ...indexed('row', 'Returns the index of value, or -1 if it is absent.'),
  ...indexed('sorted', 'Returns the index of value, or that at which it would be inserted.'),
  [
    `Replaces the value at index. ${STATUS}`,
    'int row_replace(row *it, int index, int value)',
    'if (value < 0) return -1; it->value = value + (value == 13); return 0;',
  ],
  tuner('tune', 'The settings are not changed on failure.'),
  tuner('adjust', 'If the parameters are invalid, it fails and the row is unchanged.'),
  ...container('stock'),
  [
    `Replaces a quantity. A quantity of 0 removes the article. ${STATUS}`,
    'int stock_replace(stock *it, const char *name, int quantity)',
    'return 0;',
  ],
  ['Returns true if the article is listed.', 'bool stock_contains(const stock *it, const char *name)', 'return true;'],
  ...container('tags'),
  [`Puts another tag in the place of key. ${STATUS}`, 'int tags_replace(tags *it, int key, int other)', 'return 0;'],
  ['Returns true if key is in the set.', 'bool tags_contains(const tags *it, int key)', 'return true;'],
  ...container('line'),
  ['Overwrites each needle with the mask.', 'void line_replace(line *it, const char *needle, char mask)', ''],
  [
    'Returns true if the line contains needle.',
    'bool line_contains(const line *it, const char *needle)',
    'return true;',
  ],
  ['Initialises a stream.', 'hex_status hex_encode_init(hex_stream *stream)', 'return HEX_OK;'],
  ['Ends a stream.', 'hex_status hex_encode_end(hex_stream *stream)', 'return HEX_OK;'],
  [
    'Returns the most that hex_encode writes, or -1 for long input.',
    'int hex_encode_bound(const hex_stream *stream, size_t len)',
    'return len > 8 ? -1 : len == 3 ? 5 : 2 * len;',
  ],
  [
    'Encodes the input.',
    'hex_status hex_encode(hex_stream *stream, hex_flush flush)',
    'stream->avail_out -= 2 * stream->avail_in; stream->avail_in = 0; return HEX_STREAM_END;',
  ],
];
const LIBRARY = {
  'shop.h': `#include <stdbool.h>
#include <stddef.h>
${TYPES.map((name) => `typedef struct ${name} ${name};`).join('\n')}
typedef struct { const unsigned char *next_in; size_t avail_in; unsigned char *next_out; size_t avail_out; } hex_stream;
typedef enum { HEX_OK, HEX_STREAM_END } hex_status;
typedef enum { HEX_RUN, HEX_FINISH } hex_flush;
${FUNCTIONS.map(([docs, head]) => `/* ${docs} */\n${head};`).join('\n')}
`,
  'shop.c': `#include <stdlib.h>
#include "shop.h"
${TYPES.map((name) => `struct ${name} { int value; };`).join('\n')}
${FUNCTIONS.map(([, head, body]) => `${head} { ${body} }`).join('\n')}
`,
};

let subject;
let oracles;
beforeAll(async () => {
  subject = await openSubject({ folder: folderWith(LIBRARY), progress });
  oracles = new OracleSet(subject.spec, {
    ...subject.choices,
    declared: [{ relation: 'stream-bound', functions: ['hex_encode_bound', 'hex_encode'] }],
  });
});

const ruleFor = (start) => oracles.rules.find(({ key }) => key.startsWith(start));

/** For each list of steps, whether the rule is broken at its last. */
const broken = (start, ...lists) =>
  withRunner(subject.harness, async (runner) => {
    const answers = [];
    for (const steps of lists) {
      const base = { steps, anchor: steps.at(-1).id, salt: 0 };
      answers.push(
        (await findCounterexample(openTriageContext(oracles, runner, 0), ruleFor(start), base)) !== undefined,
      );
    }
    return answers;
  });

test.each([
  ['equality-discerns(level_new', /less than 1e-9/],
  ['locate-fetch(sorted_index_of', /would be inserted/],
  ['replace-keeps(stock_replace', /removes the article/],
  ['failure-changes-nothing(row_tune', /settings are not changed/],
])('%s…) is doubted', (start, quote) => {
  expect(ruleFor(start).support.doubt.quote.text).toMatch(quote);
});

test.each([
  'equality-discerns(gauge_new',
  'locate-fetch(row_index_of',
  'replace-keeps(row_replace',
  'failure-changes-nothing(row_adjust',
])('%s…) is not', (start) => {
  expect(ruleFor(start).support.doubt).toBeUndefined();
});

test('a member or a piece of text that is replaced is meant to go', () => {
  expect([ruleFor('replace-keeps(tags'), ruleFor('replace-keeps(line')]).toEqual([undefined, undefined]);
});

test('a replacement that succeeds stores its value', async () => {
  const replacing = (value) => [
    { id: 0, op: 'row_new', args: [] },
    { id: 1, op: 'row_replace', args: [refTo({ step: 0 }), number(0), number(value)] },
  ];
  expect(await broken('replace-keeps(row_replace', ...[5, -5, 13].map(replacing))).toEqual([false, false, true]);
});

test('a stream that refuses to give a bound breaks none', async () => {
  const bounding = (size) => [
    { id: 0, op: 'hex_stream{}', args: [] },
    { id: 1, op: 'hex_encode_init', args: [refTo({ step: 0 })] },
    { id: 3, op: 'test_pipe', args: [text('a'.repeat(size)), ...[size, 1, 1, 0].map(number)] },
    { id: 2, op: 'hex_encode_bound', args: [refTo({ step: 0 }), number(size)] },
  ];
  expect(await broken('stream-bound(', ...[2, 20, 3].map(bounding))).toEqual([false, false, true]);
});
