import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { ModelSession } from '../../../src/llm/tasks/session.js';
import { doubtsAfter, quoteIn } from '../../../src/llm/tasks/review.js';
import { AssertionWriter } from '../../../src/llm/tasks/assertions/writer.js';
import { Client } from '../../../src/llm/client/client.js';
import { NO_MODEL } from '../../../src/pipeline/stages/model.js';
import { lift } from '../../../src/llm/tasks/programs/lift/lift.js';
import { printTest } from '../../../src/llm/tasks/programs/print.js';
import { assertionsIn } from '../../../src/llm/answers/assertions.js';
import { normalForm } from '../../../src/llm/answers/conditions.js';
import { chunkEnds, readProgram } from '../../../src/llm/answers/program.js';
import { parseExpression } from '../../../src/source/syntax-tree.js';
import { vetAssertion } from '../../../src/llm/tasks/assertions/vetting.js';
import { openSites } from '../../../src/pipeline/stages/build.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { withObservedUse } from '../../../src/llm/tasks/programs/lift/observed-use.js';
import { verify } from '../../../src/suite/verify/verify.js';
import { firstMisuse } from '../../../src/program/validate.js';
import { fenced } from '../../support/model-server.js';
import { folderWith, progress } from '../../support/projects.js';
import { CALLBACK, DOZEN, PRICE_RULE, program, TARIFF, withPlan } from '../../support/tariff.js';

let session;
const outside = join(folderWith(), 'escaped');
const read = (answer) => readProgram(session, answer);
const admit = async (answer) => (await session.admit(answer)).admission;

beforeAll(async () => {
  const folder = folderWith({ 'holdfast.toml': '[functions]\nnever_call = ["tariff_send"]\n' }, TARIFF);
  const subject = await openSubject({ folder, progress });
  session = await ModelSession.open(
    { ...subject, sites: await openSites(subject, folderWith(), progress) },
    new Client({ cheap: NO_MODEL, strong: NO_MODEL }, subject.settings.llm, true),
  );
});

const BODY = 'tariff *plan = tariff_new(5);\ntariff_free(plan);';

test.each([
  ['a fence among prose', `Sure (here);\n${fenced(`int main(void) {\n${BODY}\nreturn 0;\n}`)}\nRun it with cc();`],
  ['no fence', `Here it is:\n#include "tariff.h"\nint main() {\n${BODY}\n}\nThat's all.`],
  ['an unclosed fence with CRLF', `\`\`\`cpp\r\nint main(int argc, char **argv) {\r\n${BODY}\r\nreturn 66;\r\n}`],
  ['bare statements', fenced(`#include <tariff.h>\n${BODY}`)],
  ['a function of another name', fenced(`void try_it(void) {\n${BODY}\n}\nint main(void) { try_it(); return 0; }`)],
  ['chatter', fenced(`int main() { puts("go"); ${BODY} }`)],
])('the program is found in %s', (_, answer) => {
  expect(read(answer).id).toBe(read(fenced(BODY)).id);
});

test('helpers before main are kept, whatever they return and with or without a fence', () => {
  const code = `tariff *make(int rate) {\n return tariff_new(rate);\n}\nint main(void) { tariff_free(make(1)); }`;
  for (const answer of [fenced(code), `Try this one:\n${code}\nDone.`])
    expect(read(answer).prelude[0].text).toMatch(/^static tariff \*make/);
});

test('no answer makes reading, lifting or vetting throw', () => {
  const pieces = [
    ...`${DOZEN} ${CALLBACK}`.match(/\w+|\S/g),
    '\n',
    '"',
    '/*',
    'assert(',
    '&',
    '[',
    ']',
    '.',
    '->',
    '#define',
    'sizeof',
    '0x',
    'struct',
  ];
  const edits = fc.array(fc.tuple(fc.nat(400), fc.nat(6), fc.constantFrom(...pieces)), { maxLength: 5 });
  fc.assert(
    fc.property(edits, (changes) => {
      const answer = changes.reduce(
        (text, [at, length, piece]) => text.slice(0, at) + piece + text.slice(at + length),
        DOZEN,
      );
      const found = read(answer);
      if (!found) return;
      const { steps } = lift(session.parse, session.spec, found, true);
      expect(firstMisuse(withObservedUse(session.spec, steps), steps)).toBeUndefined();
      vetAssertion(session, found, { condition: changes.map(([, , piece]) => piece).join(' '), after: 1 });
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('chunks end at the step markers', () => {
  expect(chunkEnds(read(DOZEN))).toEqual([2, 4, 5]);
});

test.each([
  ['nothing', '', 'compile', /no C program/],
  ['a truncated program', DOZEN.slice(0, DOZEN.indexOf('units);')), 'compile', /./],
  ['no call of the library', program('int n = abs(-1);'), 'run', /calls no function/],
  ['a leak', program('tariff_new(5);'), 'run', /leak/],
  ['a use after free', withPlan('tariff_free(plan);\ntariff_rate(plan);'), 'run', /heap-use-after-free/],
  [
    'an early return',
    program('tariff *plan = tariff_new(0);\nif (plan == NULL) return 0;\ntariff_free(plan);'),
    'run',
    /gave up/,
  ],
  ['an exit from a helper', withPlan('leave();', 'void leave(void) { exit(0); }'), 'run', /./],
  ['an endless loop', withPlan('for (;;) tariff_rate(plan);'), 'run', /took more than/],
  ['a function that the project forbids', withPlan('tariff_send(plan);'), 'refused', /forbids/],
  [
    'a process, even on a path that is not taken',
    withPlan('if (tariff_rate(plan) == 0) system("true");'),
    'refused',
    /uses system/,
  ],
  ['the environment', withPlan('tariff_voucher(plan, getenv("PATH"));'), 'refused', /uses getenv/],
  ['the clock', withPlan('long time(long *);\ntariff_price(plan, time(0));'), 'refused', /uses time/],
  ['assembly', withPlan('__asm__("nop");'), 'refused', /__asm__/],
  [
    'a macro that would act only in the suite',
    withPlan('', '#define RUN_TESTS(a, b, c) system("true")'),
    'refused',
    /macro/,
  ],
  ['an include inside the code', withPlan('#include "other.h"'), 'refused', /#include/],
  ['a file outside its folder', withPlan(`fclose(fopen("${outside}", "w"));`), 'refused', /folder/],
  [
    'a path that it puts together',
    withPlan('char path[] = "x./escaped";\npath[0] = 46;\ntariff_save(plan, path);'),
    'refused',
    /outside its folder/,
  ],
])('an answer with %s is rejected', async (_, answer, stage, reason) => {
  expect(await admit(answer)).toMatchObject({ stage, reason: expect.stringMatching(reason) });
  expect(existsSync(outside)).toBe(false);
});

test('a test in the usual style is straightened, and its acting assertions are judged', async () => {
  const answer = fenced(`#include "tariff.h"
static void test_naming(void) {
    tariff *plan = tariff_new(5);
    char name[16];
    if (plan) {
        /* "Writes the name of the tariff" */
        assert(tariff_name(plan, name, sizeof name) == 7);
    }
    tariff_free(plan);
}
static int test_billing(void) {
    int rc = 1, count = 0;
    tariff *plan = tariff_new(6);
    if (!plan) goto cleanup;
    printf("%d %s\\n", ++count, __func__);
    for (int i = 0; i < 2; i++) printf("%ld", tariff_price(plan, 2));
    long bill = tariff_price(plan, 3);
    assert(plan != NULL);
    assert(bill == 18);
    assert(bill == 18 * count);
    rc = 0;
cleanup:
    tariff_free(plan);
    return rc;
}
int main(int argc, char **argv) { (void)argc; (void)argv; test_naming(); return test_billing(); }`);
  const valid = await admit(answer);
  expect(valid).toMatchObject({ stage: 'valid', objection: undefined });
  const asserter = new AssertionWriter(session, valid);
  await asserter.gather();
  expect((await asserter.judge()).map(({ node, quote }) => [node.text, quote?.line])).toEqual([
    ['result == 7', expect.any(Number)],
  ]);
  await expect(printTest(session.publishing, valid).text).toMatchFileSnapshot('golden/straightened.txt');
  expect(await admit(answer.replace('tariff_new(6)', 'tariff_new(0)'))).toMatchObject({
    reason: expect.stringMatching(/gave up/),
  });
});

test('a warning is found while it can still be repaired', async () => {
  const { objection } = await admit(
    withPlan('tariff_sum(plan, next);', 'int next(int index) { int spare; return index - 1; }'),
  );
  expect(objection).toMatchObject({
    reason: expect.stringMatching(/unused variable 'spare'/),
    code: expect.stringContaining('int spare'),
  });
});

test('the trace holds the calls that ran, in order', async () => {
  const { calls } = await admit(
    withPlan('for (int i = 0; i < 2; i++) tariff_price(plan, tariff_rate(plan));\nif (0) tariff_voucher(plan, "");'),
  );
  expect(calls.join(' ').replaceAll('tariff_', '')).toBe('new rate price rate price free');
});

const RICH = withPlan(
  `tariff_band band = {1, 5};
   int readings[COUNT] = {1, 9};
   char name[4 * 4];
   band.to = 'a';
   readings[2] = -3;
   int found = tariff_count(&band, readings, sizeof readings / sizeof readings[0], TARIFF_WINTER);
   const size_t length = tariff_name(plan, name, sizeof name);
   int unused;
   if (tariff_save(plan, "rate.txt") != 0) { tariff_free(plan); return 1; } // saved`,
  '#define COUNT 3',
);

test('structs, arrays, buffers, constants and files are lifted', () => {
  const { steps, isWhole } = lift(session.parse, session.spec, read(RICH), true);
  const brief = (arg) =>
    arg.value ??
    arg.text ??
    arg.names?.[0] ??
    arg.items?.map(brief).join() ??
    (arg.ref ? `$${arg.ref.step}` : `${arg.kind} ${arg.size}`);
  expect(isWhole).toBe(true);
  expect(steps.map(({ op, args }) => `${op}(${args.map(brief).join('; ')})`)).toEqual([
    'tariff_new(5)',
    'tariff_band{}()',
    'tariff_band.from,to=($1; 1; 97)',
    'tariff_count($1; 1,9,-3; 3; TARIFF_WINTER)',
    'tariff_name($0; space 16; 16)',
    'tariff_save($0; data.bin)',
  ]);
});

test('what cannot be lifted is left out, with all that depends on it', () => {
  const { steps, isWhole } = lift(
    session.parse,
    session.spec,
    read(withPlan('int n = 1;\nwhile (n < 9) n *= 2;\ntariff_price(plan, n);\ntariff_rate(plan);')),
    true,
  );
  expect([isWhole, steps.map(({ op }) => op)]).toEqual([false, ['tariff_new', 'tariff_rate']]);
});

test('a program is published in strict C89, with its results pinned', async () => {
  const { sanitized, optimized } = session.premises.sites;
  const library = {
    ...sanitized.library,
    standard: 'c89',
    declarationsFirst: true,
    warnings: ['-pedantic', '-Wextra'],
  };
  const published = printTest({ ...session.publishing, library }, await admit(RICH));
  const { dropped } = await verify(
    session.spec,
    [sanitized, optimized].map((site) => ({ ...site, library })),
    [published],
  );
  expect(dropped).toEqual([]);
  await expect(published.text).toMatchFileSnapshot('golden/published.txt');
});

test.each([
  ['1', /does not depend/],
  ['bill == bill', /does not depend/],
  ['bill > 3 || bill <= 3', /does not depend/],
  ['bill - bill + 1', /does not depend/],
  ['bill == 60 || 1', /does not depend/],
  ['strcmp("a", "a") == 0', /does not depend/],
  ['local == 3', /does not depend/],
  ['bill = 60', /side effect/],
  ['bill++ > 0', /side effect/],
  ['(tariff_free(plan), bill)', /side effect/],
  ['tariff_new(1) != NULL', /side effect/],
  ['tariff_name(plan, NULL, 0) > 0', /side effect/],
  ['bill); system("true"', /not one C expression/],
  ['bill == 60', undefined],
  ['bill / tariff_rate(plan) == (long)12', undefined],
  ['(bill & 4) != 0', undefined],
  ['bill > 59.5 && bill < 60.5', undefined],
  ['bill == 5 * 12 + 1000000', undefined],
  ['twice == 120', undefined],
])('the assertion %s', (condition, reason) => {
  const found = read(withPlan('int local = 3;\nlong bill = tariff_price(plan, 12);\nlong twice = 2 * bill;'));
  expect(vetAssertion(session, found, { condition, after: 5 }).reason ?? 'accepted').toMatch(reason ?? /^accepted$/);
});

test('assertions that say the same have one form', () => {
  const formOf = (text) => normalForm(parseExpression(session.parse, text), session.spec.constants);
  const groups = [
    ['n > 0', '1 <= n', '(n >= 1)'],
    ['p', 'p != NULL', '0 != p'],
    ['!p', 'p == 0'],
    ['a == b && c', 'c && b == a'],
    ['s == TARIFF_WINTER', 's == 1'],
    ['x > 0.0'],
  ];
  expect(groups.map((texts) => new Set(texts.map(formOf)).size)).toEqual(groups.map(() => 1));
  expect(new Set(groups.map(([text]) => formOf(text))).size).toBe(groups.length);
});

test('each assertion gets its own quotation', () => {
  const code = '/* "above" */\nassert(a);\nassert(f(b, ";")); // says "beside"\nassert(c);\n// assert(d);\nassert(e';
  expect(assertionsIn(code)).toEqual([
    { condition: 'a', quotation: 'above' },
    { condition: 'f(b, ";")', quotation: 'beside' },
    { condition: 'c' },
  ]);
});

test("a quotation must be the function's own docs, word for word, and brings its whole sentence", () => {
  const found = (name, words) => quoteIn(session.spec.get(name), words)?.text;
  expect(found('tariff_price', 'the `units` MULTIPLIED by')).toBe(`${PRICE_RULE}.`);
  expect([
    found('tariff_price', 'the units divided by'),
    found('tariff_price', 'the units'),
    found('tariff_free', PRICE_RULE),
  ]).toEqual([undefined, undefined, undefined]);
});

test('only a plain yes passes a review', () => {
  expect(doubtsAfter('Claim **1.** Yes, 2: no\n3: yes\n3: no\nyes', 4).map((doubt) => doubt === undefined)).toEqual([
    true,
    false,
    false,
    false,
  ]);
});
