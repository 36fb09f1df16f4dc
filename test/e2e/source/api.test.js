import { beforeAll, expect, test } from 'vitest';
import { describeApi } from '../../../src/source/api/describe.js';
import { apiOf } from '../../../src/pipeline/inspect.js';
import { signatureOf } from '../../../src/program/api.js';
import { folderWith, progress } from '../../support/projects.js';

const BEFORE = `/* Licence text. */
#include "after.h"
typedef void *token;
typedef enum { RED, GREEN = 5 } colour;
struct hidden;
typedef struct { int size; /* how big */ char *name; } shown;

/* Modes of opening */
#define MODE_READ (1 << 0)
#define MODE_WRITE (MODE_READ * 2)

#define GREETING "hi"

/** Opens a token. */
token token_open(int, const char *);

// Measures the two
// things below.
int width(token t);
int height(token t);

int depth(const unsigned char key[16]); /* Goes deep. */

int start_(token t, int level, int size);
/* Starts it. */
#define start(t, level) start_((t), (level), (int)sizeof(shown))
#define TWICE(x) ((x) * 2)

#define size_of(it) ((it)->size)
int absent(void);
static inline colour favourite(void) { return GREEN; }
`;
const AFTER = `#define PROTO(list) list
int first PROTO((int a,
                 int b));
/*
   About the first.
*/

int second PROTO((void));
/*
   About the second.
*/
`;
const SOURCE = `#include "before.h"
token token_open(int mode, const char *label) { return 0; }
int width(token t) { return 1; }
int height(token t) { return 2; }
int depth(const unsigned char key[16]) { return key[0]; }
int start_(token t, int level, int size) { return level; }
int first(int a, int b) { return a; }
int second(void) { return 0; }
`;

let api;
const find = (name) => api.functions.find((each) => each.name === name);

beforeAll(async () => {
  api = await apiOf({
    folder: folderWith({ 'include/before.h': BEFORE, 'include/after.h': AFTER, 'lib.c': SOURCE }),
    progress,
  });
});

test('only the header that brings in the other is included', () => {
  expect(api.includes).toEqual(['before.h']);
});

test('signatures keep typedef names, and take missing parameter names from the definition', () => {
  expect(signatureOf(find('token_open'))).toBe('token token_open(int mode, const char *label)');
  expect(find('depth').params[0].type).toMatchObject({ kind: 'pointer', length: 16, to: { isConst: true } });
  expect(find('favourite').form).toBe('inline');
});

test.each([
  ['token_open', { text: 'Opens a token.', file: 'include/before.h', line: 14 }],
  ['width', { text: 'Measures the two\nthings below.', file: 'include/before.h', line: 17 }],
  ['height', { text: 'Measures the two\nthings below.', file: 'include/before.h', line: 17, shared: true }],
  ['depth', { text: 'Goes deep.', file: 'include/before.h', line: 22 }],
  ['first', { text: 'About the first.', file: 'include/after.h', line: 4 }],
  ['second', { text: 'About the second.', file: 'include/after.h', line: 9 }],
  ['favourite', undefined],
])('%s has its own documentation', (name, doc) => {
  expect(find(name).doc).toEqual(doc);
});

test('a macro takes its types from the function that it hides', () => {
  expect(signatureOf(find('start'))).toBe('int start(token t, int level)');
  expect(signatureOf(find('size_of'))).toBe('int size_of(const shown *it)');
  expect(find('start').doc.text).toBe('Starts it.');
  expect(Object.fromEntries(api.leftOut.map(({ name, reason }) => [name, reason]))).toMatchObject({
    start_: 'reached through the macro start',
    absent: 'this build does not define it',
    TWICE: expect.stringContaining('types cannot be told'),
  });
});

test('constants are evaluated and grouped, and records show their fields', () => {
  expect(api.constants).toMatchObject([
    {
      name: 'colour',
      members: [
        { name: 'RED', value: 0 },
        { name: 'GREEN', value: 5 },
      ],
    },
    {
      doc: 'Modes of opening',
      members: [
        { name: 'MODE_READ', value: 1 },
        { name: 'MODE_WRITE', value: 2 },
      ],
    },
  ]);
  expect(api.strings).toEqual([{ name: 'GREETING', value: 'hi' }]);
  expect(
    api.records.map(({ spelling, fields }) => [spelling, fields?.map(({ name, doc }) => `${name}:${doc}`)]),
  ).toEqual([
    ['struct hidden', undefined],
    ['shown', ['size:how big', 'name:']],
  ]);
  expect(describeApi(api)).toContain('token = void *');
});

test("a header that is reached through the build's copy of it is still public", async () => {
  const types = '#ifndef TYPES\n#define TYPES\ntypedef struct { int size; } options;\n#endif\n';
  const files = {
    'api/a.h': '#include "../copy/types.h"\nint use(options *given);\n',
    'api/types.h': types,
    'copy/types.h': types,
    'a.c': '#include "api/a.h"\nint use(options *given) { return given->size; }\n',
    'holdfast.toml': '[build]\nheaders = ["api/*.h"]\n',
  };
  expect((await apiOf({ folder: folderWith(files), progress })).records).toMatchObject([
    { name: 'options', file: 'api/types.h' },
  ]);
});
