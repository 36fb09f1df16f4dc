// A model's programs, compiled and run in the sandbox.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { readProgram } from '../../../src/llm/answers/program.js';
import { AssertionWriter } from '../../../src/llm/tasks/assertions/writer.js';
import { printTest } from '../../../src/llm/tasks/programs/print.js';
import { ProgramTrials } from '../../../src/llm/tasks/programs/trial.js';
import { ModelSession } from '../../../src/llm/tasks/session.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { openSites } from '../../../src/pipeline/stages/build.js';
import { silentClient } from '../../../src/pipeline/model.js';
import { verify } from '../../../src/suite/verify/verify.js';
import { fenced } from '../../support/model-server.js';
import { folderWith, progress } from '../../support/projects.js';
import { DOZEN, program, RICH, TARIFF, withPlan } from '../../support/tariff.js';

let session;
const outside = join(folderWith(), 'escaped');
const tried = async (answer) => (await session.tryAnswer(answer)).outcome;

beforeAll(async () => {
  const folder = folderWith({ 'holdfast.toml': '[functions]\nnever_call = ["tariff_send"]\n' }, TARIFF);
  const subject = await openSubject({ folder, progress });
  session = await ModelSession.open(
    { ...subject, sites: await openSites(subject, folderWith(), progress) },
    silentClient(subject.settings.llm),
  );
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
  expect(await tried(answer)).toMatchObject({ stage, reason: expect.stringMatching(reason) });
  expect(existsSync(outside)).toBe(false);
});

test('an answer with an endless loop is rejected', async () => {
  const trials = new ProgramTrials(
    { ...session.subject.sites.sanitized, folder: folderWith(), seconds: 0.5 },
    () => true,
  );
  const endless = readProgram(session, withPlan('for (;;) tariff_rate(plan);'));
  expect(await trials.run(session.spec, endless)).toMatchObject({
    stage: 'run',
    reason: expect.stringMatching(/took more than/),
  });
});

test('a test in the usual style is straightened, and its assertions with side effects are judged', async () => {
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
  const valid = await tried(answer);
  expect(valid).toMatchObject({ stage: 'valid', warning: undefined });
  const assertions = new AssertionWriter(session, valid);
  await assertions.gather();
  expect((await assertions.judge()).map(({ node, quote }) => [node.text, quote?.line])).toEqual([
    ['result == 7', expect.any(Number)],
  ]);
  await expect(printTest(session.printOptions, valid).text).toMatchFileSnapshot('golden/straightened.txt');
  expect(await tried(answer.replace('tariff_new(6)', 'tariff_new(0)'))).toMatchObject({
    reason: expect.stringMatching(/gave up/),
  });
});

test('a warning is found while it can still be repaired', async () => {
  const { warning } = await tried(
    withPlan('tariff_sum(plan, next);', 'int next(int index) { int spare; return index - 1; }'),
  );
  expect(warning).toMatchObject({
    reason: expect.stringMatching(/unused variable 'spare'/),
    code: expect.stringContaining('int spare'),
  });
});

test('the trace holds the calls that ran, in order', async () => {
  const { calls } = await tried(
    withPlan('for (int i = 0; i < 2; i++) tariff_price(plan, tariff_rate(plan));\nif (0) tariff_voucher(plan, "");'),
  );
  expect(calls.join(' ').replaceAll('tariff_', '')).toBe('new rate price rate price free');
});

test('a program is published in strict C89, with its results pinned', async () => {
  const { sanitized, optimized } = session.subject.sites;
  const library = {
    ...sanitized.library,
    standard: 'c89',
    declarationsFirst: true,
    warnings: ['-pedantic', '-Wextra'],
  };
  const published = printTest({ ...session.printOptions, library }, await tried(RICH));
  const { dropped } = await verify(
    session.spec,
    [sanitized, optimized].map((site) => ({ ...site, library })),
    [published],
  );
  expect(dropped).toEqual([]);
  await expect(published.text).toMatchFileSnapshot('golden/published.txt');
});
