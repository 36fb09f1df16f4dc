import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { withDocumentation } from '../../../src/contracts/docs/documented.js';
import {
  covers,
  coversAnyAmount,
  coversEmpty,
  isDocumented,
  unreadDemands,
} from '../../../src/contracts/docs/intent.js';
import { readManual } from '../../../src/contracts/docs/manual.js';
import { statedSizes } from '../../../src/contracts/docs/sizes.js';
import { guessContracts } from '../../../src/contracts/guess.js';
import { readUsage } from '../../../src/contracts/usage.js';
import { CHAR, DOUBLE, INT, PLAIN, pointerTo, VOID } from '../../../src/program/c-types.js';
import { printClaim, printExpression } from '../../../src/program/expression.js';
import { Comments } from '../../../src/source/api/comments.js';
import { folderWith } from '../../support/projects.js';

const INDEXED = 'int NAME(const box *box, int index)';
/** A comment, its declaration, and the promises and limits that it amounts to. */
const CASES = [
  [
    'Returns 0 on success, or -1 if index is negative.',
    INDEXED,
    ['index < 0 ==> result == -1', 'result == -1 || result == 0'],
  ],
  [
    '@retval BOX_OK Done.\n@retval BOX_EMPTY The box is empty.',
    'box_status NAME(box *box)',
    [
      'old(box_size(box)) == 0 ==> result == BOX_EMPTY',
      'result == BOX_EMPTY ==> old(box_size(box)) == 0',
      'result == BOX_OK || result == BOX_EMPTY',
    ],
  ],
  ['If text is NULL, it returns NULL.', 'box *NAME(const char *text)', ['text == NULL ==> result == NULL']],
  [
    'Returns NULL if low or high is negative.',
    'box *NAME(int low, int high)',
    ['low < 0 || high < 0 ==> result == NULL'],
  ],
  [
    'Returns NULL if text is NULL or empty.',
    'box *NAME(const char *text)',
    ['text == NULL || old(strlen(text)) == 0 ==> result == NULL'],
  ],
  ['Return: the weight, between 1 and BOX_MOST.', INDEXED, ['result >= 1 && result <= BOX_MOST']],
  ['Returns a name, never NULL.', 'const char *NAME(void)', ['result != NULL']],
  [
    'Returns the count, or -1 on error, and then *out is left unchanged on failure.',
    'int NAME(box *box, int *out)',
    ['result < 0 ==> *out == old(*out)'],
  ],
  ['The index must be less than the size.', INDEXED, ['limit index < box_size(box)']],
  ['@pre index >= 2 && index != 5', INDEXED, ['limit index >= 2 && index != 5']],
  ['The behaviour is undefined if the box is empty.', 'int NAME(box *box)', ['limit box_size(box) != 0']],
  ['@param index The slot, from 1 to 9.', INDEXED, ['limit index >= 1 && index <= 9']],
  ...[
    'Returns a weight between 1 and 40.',
    'Gives a whole number from 1 to 40 inclusive.',
    'The result is always in the range 1..40.',
    '@return The weight (1-40).',
    'Returns the weight, which is at least 1 and at most 40.',
    'The weight in grams, in [1, 40].',
    'Returns the weight. It is always between 1 and 40.',
    'Computes a weight from 1 to 40.',
    'Returns the weight of the box as an integer from 1 to 40.',
    'Yields a weight of 1 to 40 grams.',
    'The return value lies between 1 and 40, inclusive.',
  ].map((comment) => [comment, INDEXED, ['result >= 1 && result <= 40']]),
  [
    'Returns a number from low to high.',
    'int NAME(int low, int high)',
    ['low <= high ==> result >= low && result <= high'],
  ],
  ['Returns a share in [0, 1).', 'float NAME(void)', ['result >= 0 && result < 1']],
  ['Returns a count, at most 1,000.', INDEXED, ['result <= 1000']],
  ['Returns a weight from 1 to 9. An odd index gives 0.', INDEXED, ['result != 0 ==> result >= 1 && result <= 9']],
  ...[
    'Returns -1 if index is negative or greater than 3.',
    'When index < 0 or index exceeds 3, the result is -1.',
    '-1 is returned if the index is below zero, or if index is more than 3.',
  ].map((comment) => [comment, INDEXED, ['index < 0 || index > 3 ==> result == -1']]),
  ['A negative index gives 0.', INDEXED, ['index < 0 ==> result == 0']],
  ['Returns 0 for an empty box.', 'int NAME(box *box)', ['old(box_size(box)) == 0 ==> result == 0']],
  ...[
    'Returns:\n- 0: success\n- -1: index is negative',
    '@return 0 on success\n        -1 if index is negative',
    '\\retval 0 Success \\retval -1 index is negative',
  ].map((comment) => [comment, INDEXED, ['index < 0 ==> result == -1', 'result == -1 || result == 0']]),
  ...[
    'index has to be between 1 and 9.',
    'Requires index in 1..9.',
    'Looks at index, which must lie in the range [1, 9].',
    '@index: the slot (1 to 9)',
    'Moves index, from 1 to 9, to the front.',
  ].map((comment) => [comment, INDEXED, ['limit index >= 1 && index <= 9']]),
  ['Gives one item; index < box_size(box).', INDEXED, ['limit index < box_size(box)']],
  ['@param[in] index The slot. Must not be negative.', INDEXED, ['limit index >= 0']],
  ['Do not call it on an empty box.', 'int NAME(box *box)', ['limit box_size(box) != 0']],
  ...[
    'Calling this on an empty box is undefined.',
    'Taking an item from an empty queue results in undefined behaviour.',
    'It is undefined behavior to call this function with an empty box.',
    'Undefined for an empty box.',
    'Must not be used on an empty box.',
  ].map((comment) => [comment, 'int NAME(box *box)', ['limit box_size(box) != 0']]),
  ['Passing a negative index is not allowed.', INDEXED, ['limit index >= 0']],
  ['A call with index greater than 9 has undefined behaviour.', INDEXED, ['limit index <= 9']],
  ['Calling box_size on an empty box is undefined.', 'int NAME(box *box)', []],
  ['Calling this with anything other than an empty box is undefined.', 'int NAME(box *box)', []],
  ['The order of items in an empty box is undefined.', 'int NAME(box *box)', []],
  ['Does not allocate for an empty box.', 'int NAME(box *box)', []],
  ...[
    'Returns NULL if low is negative, or if memory runs out.',
    'Returns NULL on a failed allocation or if low < 0.',
  ].map((comment) => [comment, 'box *NAME(int low, int high)', ['low < 0 ==> result == NULL']]),
  ['Returns -1 if index is not less than box_size(box).', INDEXED, ['index >= old(box_size(box)) ==> result == -1']],
  ['Returns -1 if box_clear(box) is 0.', 'int NAME(box *box)', []],
  ['Returns the number of values between 1 and 40.', INDEXED, []],
  ['Returns the distance between low and high.', 'int NAME(int low, int high)', []],
  ['Returns a weight between 1 and 40, or more for a heavy box.', INDEXED, []],
  ['Returns a number from 0 to 2**16.', INDEXED, []],
  ['Returns -1 if the sum of low or high is 0.', 'int NAME(int low, int high)', []],
  ['If index is 0, the callback returns 1.', INDEXED, []],
  ['box_size returns -1 if index is negative.', INDEXED, []],
  ['If the box is sealed, index must be positive.', INDEXED, []],
  ['@param index If negative, the last is meant.', INDEXED, []],
  ['@param index Negative, to count from the end.', INDEXED, []],
  ['Returns the weight at index. The index is between 1 and 9.', INDEXED, []],
  ['Sets a level between 1 and 9.', INDEXED, []],
  ['index must be positive, or -1 for all.', INDEXED, []],
  ['Returns -1 if index is negative and the box is sealed.', INDEXED, []],
  ['Returns 1 if empty array.', 'int NAME(box *box)', []],
  ['Returns NULL unless low is 0.', 'box *NAME(int low, int high)', []],
  ['Returns 0 on success, -1 if it is full, or another error code.', 'int NAME(box *box)', []],
  ['Returns the weight, usually between 1 and 9.', INDEXED, []],
  ['Returns -1 if index is not 1 or 2.', INDEXED, []],
  ['Never returns 0 if index is 0.', INDEXED, []],
  ['In strict mode, returns -1 if index is negative.', INDEXED, []],
  ['The old API returns -1 if index is negative.', INDEXED, []],
  ['Returns 0 if index is negative. This does not apply when the box wraps.', INDEXED, []],
  [
    'Returns 1 if it is set, and 0 otherwise. For a space the result is 3.',
    INDEXED,
    ['result == 1 || result == 0 || result == 3'],
  ],
  ['Returns 7 if it is set, 0 if not, or BOX_EMPTY.', INDEXED, ['result == 7 || result == 0 || result == BOX_EMPTY']],
  ['Returns -1 if index is greater than 0777.', INDEXED, []],
  ['Returns -1 if ratio is greater than 0.1.', 'int NAME(float ratio)', []],
  ['Returns BOX_OK or BOX_EMPTY.', 'box_status NAME(box *box)', ['result == BOX_OK || result == BOX_EMPTY']],
  ['Returns BOX_OK, BOX_EMPTY or whatever went wrong.', 'box_status NAME(box *box)', []],
  ['Returns BOX_OK or BOX_EMPTY. An error is then repeated by every call.', 'box_status NAME(box *box)', []],
];

const WRITER = 'void NAME(char *out, const char *src, int *samples, int n, int channels)';
/** A comment on WRITER, and the sizes that it gives. */
const SIZES = [
  ['out must hold 2*n+1 bytes.', ['out: 2 * n + 1']],
  ['The out buffer has to be at least n + 1 bytes long, including the terminator.', ['out: n + 1']],
  ['@param samples Room for n * channels samples.', ['samples: n * channels']],
  ['@param samples An array of n elements.', ['samples: n']],
  ['samples must point to a buffer of n bytes.', ['samples: n / 4']],
  ['@param out A buffer of size BOX_MOST.', ['out: BOX_MOST']],
  ['out must be twice the length of src.', ['out: 2 * strlen(src)']],
  ['n is the length of out.', ['out: n']],
  ['@param n number of bytes in out', ['out: n']],
  ['out needs room for 2n bytes, and samples must hold channels values.', ['out: 2 * n', 'samples: channels']],
  ['out must have room for box_bound(n) + 1 bytes.', ['out: box_bound(n) + 1']],
  ['@param out Space for at least 2 * box_bound(strlen(src) + n) bytes.', ['out: 2 * box_bound(strlen(src) + n)']],
  ['out must be large enough to hold box_bound() bytes.', ['out: box_bound(n)']],
  ['The size of out must be at least the value returned by box_bound(channels).', ['out: box_bound(channels)']],
  ['out must hold box_bound(n, channels) bytes.', []],
  ['out must hold other_bound(n) bytes.', []],
  ['out must hold n bytes and a terminator.', []],
  ['samples must hold n values for each channel.', []],
  ['Writes at most n bytes to out.', []],
  ['If channels is 2, out must hold n bytes.', []],
];
/** A comment on WRITER, and the parameters for which it allows NULL. */
const NULLABLES = [
  ['src may be NULL.', [1]],
  ['@param out Optional room for a message.', [0]],
  ['If samples is not NULL, it receives the count.', [2]],
  ['@param src The name, or NULL for none.', [1]],
  ['Does nothing if out or src is NULL.', [0, 1]],
  ['Does nothing if n is 0 or src is NULL or empty.', [1]],
  ['@param src Must not be empty or NULL.', []],
  ['src can be NULL only if channels is 2.', []],
  ['If out is NULL, n must be 0.', []],
  ['The behaviour is undefined if src is NULL.', []],
];
const INTENTS = {
  order: ['Must be called after box_open. src must be sorted. n must be positive. out must not be NULL.', WRITER],
  refusal: ['Returns -1 if index is greater than BOX_MOST.', INDEXED],
  span: ['Takes an index, from 1 to 9, and looks. An empty box gives 0.', INDEXED],
  clamp: ['Keeps any number of items. index is clamped.', INDEXED],
  forbid: ['Undefined if index is out of range, or if the box is empty.', INDEXED],
  prototypes: ['Prototypes...', INDEXED],
  declarations: ['Function declarations', INDEXED],
  ruled: ['------- Lookup -------', INDEXED],
  licence: ['Copyright the authors. Provided with no warranty.', INDEXED],
  brief: ['Lists the functions.', INDEXED],
};

const declared = [...CASES, ...[...SIZES, ...NULLABLES].map(([comment]) => [comment, WRITER])].map(
  ([comment, declaration], index) => [comment, declaration.replace('NAME', `box_case${index}`)],
);
const OTHERS = ['md', 'rst', 'man', 'item'].map((name) => ['', INDEXED.replace('NAME', `box_${name}`)]);
const NAMED = Object.entries(INTENTS).map(([name, [comment, each]]) => [comment, each.replace('NAME', `box_${name}`)]);
const CALLED = ['int box_size(const box *box)', 'int box_bound(int n)', 'int box_clear(box *box)'].map((each) => [
  '',
  each,
]);
const ALL = [...CALLED, ...declared, ...NAMED, ...OTHERS];
const FILES = {
  'box.h': [
    'typedef struct box box;\ntypedef enum { BOX_OK, BOX_EMPTY, BOX_FULL } box_status;\n#define BOX_MOST 40',
    ...ALL.map(
      ([comment, declaration]) => `${comment && `/**\n * ${comment.replaceAll('\n', '\n * ')}\n */\n`}${declaration};`,
    ),
  ].join('\n\n'),
  'README.md':
    '# Box\n\n### `int box_md(const box *box, int index)`\n\nLooks. Returns `-2` if `index` is negative.\n\n## More\n\n- `box_item(box, index)` returns -5 if `index` is 0.\n',
  'docs/api.rst':
    'API\n===\n\n.. c:function:: int box_rst(const box *box, int index)\n\n   Looks.\n\n   :returns: -3 if ``index`` is greater than 7.\n',
  'man/box.3': '.TH BOX 3\n.SH FUNCTIONS\n.TP\n.BR box_man ()\nReturns \\-4 if\n.I index\nis below 2.\n',
};

const TYPES = {
  int: INT,
  void: VOID,
  char: CHAR,
  float: { ...DOUBLE, spelling: 'float', bytes: 4 },
  box: { ...PLAIN, kind: 'record', name: 'box', spelling: 'box' },
  box_status: { ...INT, spelling: 'box_status', typedefs: ['box_status'], group: 'box_status' },
};

/** The name and type in a declarator such as `const box *box`. */
function declarator(text) {
  const [, isConst, type, isPointer, name] = /(const )?(\w+) (\*)?(\w+)/.exec(text);
  return { name, type: isPointer ? pointerTo(TYPES[type], isConst !== undefined) : TYPES[type] };
}

/** What the reader would give for box.h. */
function apiOf(header) {
  const place = { file: 'box.h', line: 1 };
  const functions = ALL.map(([, declaration]) => {
    const [head, ...params] = declaration.split(/[(,]/).filter((part) => part !== 'void)');
    const { name, type: result } = declarator(head);
    const start = header.indexOf(declaration);
    return { name, result, params: params.map(declarator), start, end: start + declaration.length };
  });
  const docs = new Comments(header).ofFunctions(functions);
  const statuses = ['BOX_OK', 'BOX_EMPTY', 'BOX_FULL'].map((name, value) => ({ name, value }));
  return {
    ...{ language: 'c', declared: [], leftOut: [], strings: [], typedefs: [], identifiers: [] },
    functions: functions.map((each, at) => ({
      ...{ ...each, ...place, form: 'function' },
      doc: docs[at] && { ...docs[at], file: 'box.h' },
    })),
    records: [{ ...place, name: 'box', spelling: 'box', doc: '' }],
    constants: [
      { ...place, name: 'box_status', form: 'enum', doc: '', members: statuses },
      { ...place, name: 'BOX_MOST', form: 'macros', doc: '', members: [{ name: 'BOX_MOST', value: 40 }] },
    ],
  };
}

describe('contracts from documentation', () => {
  let spec;
  beforeAll(() => {
    const [root, api] = [folderWith(FILES), apiOf(FILES['box.h'])];
    const library = { root, files: Object.keys(FILES), headers: [{ file: join(root, 'box.h') }], units: [] };
    const usage = readUsage(api, library);
    spec = withDocumentation(guessContracts(api, usage, new Map()), readManual(api, library));
  });
  const promises = (name) => spec.get(name).contract.ensures.filter(({ topic }) => topic !== 'const');
  const read = (name) => {
    const names = spec.get(name).params.map((param) => param.name);
    const limits = spec.get(name).contract.limits.map(({ condition }) => `limit ${printExpression(condition, names)}`);
    return [...promises(name).map((promise) => printClaim(promise, names)), ...limits];
  };

  test.each(CASES.map(([comment, , claims], index) => [comment, claims, index]))('%s', (_, claims, index) => {
    expect(read(`box_case${index}`)).toEqual(claims);
  });

  test.each([
    ['box_md', 'index < 0 ==> result == -2', 'README.md', 5],
    ['box_item', 'index == 0 ==> result == -5', 'README.md', 9],
    ['box_rst', 'index > 7 ==> result == -3', 'docs/api.rst', 8],
    ['box_man', 'index < 2 ==> result == -4', 'man/box.3', 5],
  ])('%s is documented outside the header', (name, claim, file, line) => {
    expect(read(name)).toEqual([claim]);
    expect(promises(name)[0].quote).toMatchObject({ file, line });
  });

  test.each(SIZES.map((each, index) => [...each, index]))('sizes: %s', (_, sizes, index) => {
    const callable = spec.get(`box_case${CASES.length + index}`);
    const names = callable.params.map(({ name }) => name);
    const found = statedSizes(spec, callable);
    expect(found.map(({ index: at, size }) => `${names[at]}: ${printExpression(size, names)}`)).toEqual(sizes);
  });

  test.each(NULLABLES.map((each, index) => [...each, index]))('NULL: %s', (_, allowed, index) => {
    expect(spec.get(`box_case${CASES.length + SIZES.length + index}`).contract.acceptsNull).toEqual(allowed);
  });

  test('a demand that became no condition is kept, with the parameters that it names', () => {
    expect(unreadDemands(spec.get('box_order')).map(({ quote, params }) => [quote.text, params])).toEqual([
      ['Must be called after box_open.', []],
      ['src must be sorted.', [1]],
    ]);
  });

  test.each([
    ['box_refusal', [41]],
    ['box_span', [5]],
    ['box_clamp', [-1, 5, 41]],
    ['box_forbid', []],
  ])('the docs of %s take on the indices %j', (name, covered) => {
    expect([-1, 5, 41].filter((value) => covers(spec.get(name), 1, value))).toEqual(covered);
  });

  test('the docs may take on an empty object, or any amount', () => {
    const those = (says) => Object.keys(INTENTS).filter((name) => says(spec.get(`box_${name}`)));
    expect([those(coversEmpty), those(coversAnyAmount)]).toEqual([['span'], ['clamp']]);
  });

  test('a heading or a licence documents no function', () => {
    const bare = Object.keys(INTENTS).filter((name) => !isDocumented(spec.get(`box_${name}`)));
    expect(bare).toEqual(['prototypes', 'declarations', 'ruled', 'licence']);
  });

  test('a quote gives the line of its sentence', () => {
    const { quote } = promises('box_case1')[0];
    expect(FILES['box.h'].split('\n')[quote.line - 1]).toContain('The box is empty.');
  });

  test('a limit binds the search only where the function cannot refuse', () => {
    expect(spec.get('box_case8').contract.requires).toHaveLength(1);
  });

  test('an upper limit lets no negative position through', () => {
    const at = (value) =>
      spec.satisfies({
        op: 'box_case8',
        args: [
          { kind: 'ref', ref: { step: 0 } },
          { kind: 'number', value },
        ],
      });
    expect([at(-1), at(0)]).toEqual([false, true]);
  });

  test('const bytes are promised to stay, and a documented NULL is tried', () => {
    const { ensures, acceptsNull, nullable } = spec.get('box_case2').contract;
    expect(ensures.map(({ basis }) => basis)).toContain('text is declared const');
    expect([acceptsNull, nullable]).toEqual([[0], [0]]);
  });
});
