import { expect, test } from 'vitest';
import { amendRepeatedly, restoreFailing } from '../../../src/suite/update/revise.js';
import { unbuiltTest } from '../../../src/exec/programs/protocol.js';

const suiteOf = (body) =>
  new Map([
    [
      't.c',
      `/* Written by Holdfast (suite format 1) */\nstatic void t(void) {\n${body}\n}\n\nstruct test_case tests[] = {\n    TEST(t),\n};\n`,
    ],
  ]);

const basis = {
  constants: [],
  quotations: { hasLeft: (note) => note.includes('Once') },
  provenance: { of: () => ({ calls: ['gone'], added: new Set() }), wrote: () => true },
  isOfLibrary: (name) => name !== 'gone',
};

/** Stands in for the compiler and a library in which `seven()` and `eight()` give those numbers. */
async function run(sources) {
  const [failures, place] = [[], { file: 't.c', test: 't' }];
  for (const [index, line] of sources.get('t.c').split('\n').entries()) {
    const unknown = /(gone|slip)\(/.exec(line)?.[1];
    if (unknown) failures.push(unbuiltTest(place.file, place.test, `undeclared function '${unknown}'`));
    const [, macro, name, expected] = /(\w+)_INT\((seven|eight)\(\), (\d+)/.exec(line) ?? [];
    const actual = { seven: '7', eight: '8' }[name];
    if (actual === expected) continue;
    failures.push({ ...place, kind: 'assertion', line: index + 1, actual });
    if (macro === 'REQUIRE') break;
  }
  return { failures };
}

async function updated(body) {
  const sources = suiteOf(body);
  const amended = await amendRepeatedly({ sources, changes: [], outcome: await run(sources) }, basis, run);
  const { changes, outcome, ...revision } = await restoreFailing(amended, sources, run);
  return { ...revision, kinds: changes.map(({ kind }) => kind), failed: outcome.failures.length };
}

test.each([
  [
    'a value behind a failed requirement is accepted in the next round',
    'REQUIRE_INT(seven(), 1);\nCHECK_INT(eight(), 2);',
    'REQUIRE_INT(seven(), 7);\nCHECK_INT(eight(), 8);',
    ['accepted', 'accepted'],
  ],
  [
    'a quotation that has left the docs becomes an observed value',
    '/* documented: "Once." */\nCHECK_INT(seven(), 1);',
    'CHECK_INT(seven(), 7);',
    ['retired'],
  ],
  [
    'a mined value that fails becomes an observed one',
    '/* mined: 40 runs */\nCHECK_INT(seven(), 1);',
    'CHECK_INT(seven(), 7);',
    ['accepted'],
  ],
])('%s', async (_, before, after, kinds) => {
  expect(await updated(before)).toEqual({ sources: suiteOf(after), kinds, failed: 0 });
});

test('a test that also breaks a promise is left as it was', async () => {
  const body = 'CHECK_INT(seven(), 1);\n/* documented: "Still." */\nCHECK_INT(eight(), 2);';
  expect(await updated(body)).toEqual({ sources: suiteOf(body), kinds: [], failed: 2 });
});

test('a test goes with a function that it was written for, but not for any other unknown name', async () => {
  const { sources, kinds } = await updated('gone();');
  expect([kinds, sources.get('t.c')]).toEqual([['removed'], expect.not.stringMatching(/gone|TEST\(t\)/)]);
  expect(await updated('slip();')).toEqual({ sources: suiteOf('slip();'), kinds: [], failed: 1 });
});
