import { describe, expect, test } from 'vitest';
import { assertionsOf, editedCode, plainText } from '../../../src/emit/code.js';
import { FRAMEWORKS } from '../../../src/emit/frameworks/choose.js';
import { fileAsCpp, openingAsCpp } from '../../../src/emit/frameworks/conversions.js';
import { operandTypesIn } from '../../../src/emit/frameworks/operand-types.js';
import { printForFramework } from '../../../src/emit/frameworks/print.js';
import { namesDefinedIn, readCode } from '../../../src/emit/model-code.js';
import { printSuite, suiteFiles } from '../../../src/emit/suite.js';
import { openingOf, printFile } from '../../../src/emit/suite-file.js';
import { contentId } from '../../../src/program/content-id.js';
import { Pinner } from '../../../src/suite/assert/invariants.js';
import { assertionsIn } from '../../../src/suite/update/assertions.js';
import { testsIn } from '../../../src/suite/update/test-file.js';
import { recorded } from '../../support/recorded.js';

const titled = (title) => FRAMEWORKS.find((each) => each.title === title);
const inFramework = (framework, file, types = new Map()) =>
  printForFramework({ framework }, { ...file, types }, () => false, new Set());

describe.each(['pantry', 'rack'])('the tests of %s', (name) => {
  const { spec, runs } = recorded(name);
  const lists = { units: [], includes: [], defines: [], mains: [], features: [], targets: [], libraries: [] };
  const library = { name, root: '/library', language: spec.api.language, declarationsFirst: false, ...lists };
  const pinner = new Pinner(spec, new Set());
  const tests = runs.slice(0, 15).map(({ sequence, trace }) => ({
    ...{ kind: 'sequence', id: contentId(sequence), sequence, focus: sequence.steps.at(-1).id, observers: [] },
    invariants: pinner.invariants({ sequence, usual: trace, disturbed: trace }),
  }));

  /** What the printer says of a file must be what a reader finds in its text. */
  function expectTrueTo(text, printed) {
    const lines = text.split('\n');
    expect(printed.map((each) => each.name)).toEqual(testsIn(text).map((each) => each.name));
    for (const { firstLine, lastLine, assertions } of printed) {
      expect([lines[firstLine - 1].at(-1), lines[lastLine - 1]]).toEqual(['{', '}']);
      expect(assertionsIn(lines.slice(firstLine, lastLine).join('\n')).length).toBe(assertions);
    }
  }

  test('are printed with their names, lines, and the invariant of each assertion', () => {
    const suite = printSuite(spec, library, tests);
    for (const file of suite.programs)
      expectTrueTo(
        suite.files[file],
        suite.tests.filter((each) => each.file === file),
      );
    const asserted = suite.tests.flatMap(({ file, invariantAt }) =>
      [...invariantAt.keys()].map((line) => suite.files[file].split('\n')[line - 1]),
    );
    expect(asserted.length).toBeGreaterThan(5);
    for (const line of asserted) expect(line).toMatch(/^ +(CHECK|REQUIRE|")/);
  });

  test("are plain in the library's language, also where a unit's file is named for a framework", () => {
    const testFile = { file: 'box.test.cpp', subject: 'box', topic: 'box_unit', includes: spec.api.includes };
    const placed = tests.map((each) => ({ ...each, testFile }));
    expect(printSuite(spec, library, placed).programs).toEqual([{ pantry: 'box.test.c', rack: 'box.test.cpp' }[name]]);
    expect(inFramework(titled('doctest'), suiteFiles(spec, library, placed)[0]).name).toBe(testFile.file);
  });

  test.each(FRAMEWORKS)('keep every assertion with $title', (framework) => {
    for (const file of suiteFiles(spec, library, tests)) {
      const printed = inFramework(framework, file);
      expectTrueTo(printed.text, printed.tests);
      expect(printed.tests.map((each) => each.assertions)).toEqual(
        printFile(file).tests.map((each) => each.assertions),
      );
      expect(printed.text).not.toMatch(/holdfast_check|CHECK_(INT|STR|NULL)/);
    }
  });
});

function fileWith(body, helpers = '') {
  return {
    name: 'test_box.c',
    opening: openingOf({ includes: ['box.h'], defines: [] }, 'box', 'by hand'),
    helpers: readCode(helpers),
    helperNames: namesDefinedIn(helpers),
    tests: [{ test: { kind: 'source' }, name: 'box_opens', body: readCode(`\n    ${body}\n`) }],
  };
}

test.each([
  ['CHECK_INT(f(), 2);', '2, 2, 1', 'EXPECT_EQ(f(), 2);', 'CHECK(f() == 2);'],
  ['REQUIRE(f() > 0);', '3, 2, 0', 'ASSERT_GT(f(), 0u);', 'REQUIRE(f() > 0u);'],
  ['CHECK_INT(f(), 0);', '1, 2, 0', 'EXPECT_FALSE(f());', 'CHECK_FALSE(f());'],
  ['CHECK_INT(f(), 1);', '5, 2, 0', 'EXPECT_EQ(static_cast<long>(f()), 1);', 'CHECK(static_cast<long>(f()) == 1);'],
  ['CHECK(a == b);', '7, 7, 1', 'EXPECT_TRUE(a == b);', 'CHECK((a == b));'],
  ['CHECK(a == 1 || b);', '', 'EXPECT_TRUE(a == 1 || b);', 'CHECK((a == 1 || b));'],
  ['CHECK_STARTS(f(), "a\\n");', '', 'EXPECT_EQ(test_start(f(), 2), "a\\n");', 'CHECK(test_start(f(), 2) == "a\\n");'],
  ['CHECK_THROWS(E, f<1, 2>());', '', 'EXPECT_THROW((f<1, 2>()), E);', 'CHECK_THROWS_AS((f<1, 2>()), E);'],
  [
    'if (a) CHECK_NULL(p);',
    '',
    'if (a) {\n        EXPECT_EQ(p, nullptr);\n    }',
    'if (a) {\n        CHECK(p == nullptr);\n    }',
  ],
])('%s, with the kinds of operand [%s], is spelled for each framework', async (plain, kinds, ...spelled) => {
  const file = fileWith(plain);
  const types = await operandTypesIn(file, async () => `warning: 'holdfast_tell<0, ${kinds}>' is deprecated`);
  expect(printFile(file).text).toContain(`{\n    ${plain}\n}`);
  for (const [index, title] of ['GoogleTest', 'doctest'].entries())
    expect(inFramework(titled(title), file, types).text).toContain(`{\n    ${spelled[index]}\n}\n`);
});

test("a model's helpers get internal linkage, and its macros stay outside", () => {
  const { text } = inFramework(titled('doctest'), fileWith('', '#define TWO 2\n\nstruct pair { int a; };\n\n'));
  expect(text).toContain(
    '"box.h"\n\n#define TWO 2\n\nnamespace {\n\nstruct pair { int a; };\n\n} // namespace\n\nTEST',
  );
});

test('a test resets the state of callbacks just if it uses one, also one whose name starts with f', () => {
  const helpers = 'static int fill_stub(void) {\n    test_log_call();\n    return 0;\n}\n\n';
  const resets = (body) => inFramework(titled('doctest'), fileWith(body, helpers)).text.includes('test_reset();');
  expect([resets('each(fill_stub);'), resets('int count = size();')]).toEqual([true, false]);
});

test('what only looks like an assertion stays as it is', () => {
  const text = '/* CHECK(a); */ puts("CHECK(b);"); CHECK_MINE(c); { REQUIRE(d); } // e';
  const code = readCode(text);
  expect(assertionsOf(code)).toMatchObject([{ form: '', operands: ['d'], isRequired: true }]);
  expect(code.map(plainText).join('')).toBe(text);
});

test('an edit of the plain text reaches the operand that it falls in', () => {
  const text = 'a = 1;\nif (b) CHECK_INT(f(c), d);';
  const edits = ['a', 'b', 'c', 'd'].map((name) => {
    const start = 100 + text.indexOf(name);
    return { start, end: start + 1, text: `(T)${name}` };
  });
  expect(editedCode(readCode(text), 100, edits)).toMatchObject([
    '(T)a = 1;\n',
    { head: 'if ((T)b)', operands: ['f((T)c)', '(T)d'] },
    '',
  ]);
});

test('a file of C becomes C++ by the casts that clang asks for', async () => {
  const diagnose = async (program) => {
    const lines = program.split('\n');
    const line = lines.findIndex((each) => each.includes('level(1)')) + 1;
    const column = (lines[line - 1] ?? '').indexOf('level(1)') + 1;
    return line === 0
      ? ''
      : `a.cpp:${line}:${column}: error: no matching function for call to 'level'\n` +
          "box.h:1:5: note: candidate function not viable: no known conversion from 'int' to 'mode' for 1st argument\n";
  };
  const original = fileWith('char *text = NULL; /* NULL */\n    CHECK_INT(level(1), 1);');
  const { text } = printFile(await fileAsCpp(original, { headers: [], includes: [] }, 'a.cpp', diagnose));
  expect(text).toContain('extern "C" {\n#include "box.h"\n}\n');
  expect(text).toContain('char *text = nullptr; /* NULL */\n    CHECK_INT(level(static_cast<mode>(1)), 1);');
});

test('a file of C with a main is included with C linkage, as are the headers that it includes', () => {
  const opening = openingOf({ includes: ['main.c'], defines: [] }, 'box', 'by hand');
  expect(openingAsCpp(opening, { headers: [], includes: [] }).library.join('\n')).toBe(
    'extern "C" {\n#define main main_of_main\n#include "main.c"\n#undef main\n}',
  );
});
