// What a released version stored opens whole. test/released/ is never written anew: a new format gets a folder of its own.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contentsOf, holdfast } from '../../support/projects.js';
import { ids, KNOWN, OPEN, released } from '../../support/released.js';

test('the suite, its unit tests and its known finding are checked', async () => {
  const { job, out } = released();
  const count = Object.values(contentsOf(join(out, 'suite')))
    .join()
    .match(/^ +TEST\(\w+\),/gm).length;
  expect(await job('check')).toMatchObject({
    ...{ exitCode: 0, passed: count, failed: 0, skipped: [] },
    known: [{ id: KNOWN, status: 'fails' }],
  });
});

test("a run keeps the findings, verdicts, settings, contracts, tests and corpus, and adds the agent's program", async () => {
  const { library, out } = released();
  const before = contentsOf(library);
  const { exitCode, stdout, stderr } = await holdfast(['run', '--out', 'out', '--runs', '1', '--json'], {
    cwd: library,
  });
  const summary = JSON.parse(stdout);
  expect(summary).toMatchObject({ seed: 3, failures: [] });
  // Findings are listed by confidence, which only those have that this run met again.
  expect([exitCode, ids(summary.findings).sort(), ids(summary.known)]).toEqual([1, OPEN, [KNOWN]]);
  expect(stderr).toContain(`Resuming from ${JSON.parse(before['out/corpus.json']).sequences.length} sequences`);
  const after = contentsOf(library);
  const kept = Object.keys(before).filter((name) =>
    /^holdfast|^out\/(cases|projects|evaluations|submissions)|unit|known\/.*c$/.test(name),
  );
  expect(after).toMatchObject(Object.fromEntries(kept.map((name) => [name, before[name]])));
  for (const body of before['out/suite/test_silo.c'].match(/^static void[^]*?^}/gm))
    expect(after['out/suite/test_silo.c']).toContain(body);
  expect(Object.values(contentsOf(join(out, 'suite'))).join()).toContain('CHECK_INT(sacks, 1234);');
  expect(after['out/contracts.toml']).toContain('{ that = "result >= 0", ground = "declared"');
  expect(Object.keys(after).filter((name) => name.includes('edited'))).toEqual([]);
});

test('an update of an edited file keeps a copy, since the old record cannot tell whose an assertion is', async () => {
  const { job, change, out } = released();
  change('out/suite/test_silo.c', '    silo_free(', '    CHECK_INT(silo_fee(2), 5);\n    silo_free(');
  const mine = readFileSync(join(out, 'suite/test_silo.c'), 'latin1');
  change('silo.c', '50 : 5', '50 : 6');
  expect((await job('check', '--update')).exitCode).toBe(0);
  expect(Object.values(contentsOf(join(out, 'suite.edited')))).toEqual([mine]);
});

test("the gym's cases are scored, beside the earlier scores", async () => {
  const { settings, results } = await released().job('gym', 'eval', 'out/cases', '--agent', 'exit 0');
  expect(Object.keys(results)).toEqual(['silo-7ee070bd', 'silo-89993193']);
  expect(settings.map(({ setting, cases }) => [setting.agent, cases])).toEqual([
    ['exit 0', 2],
    ['true', 2],
  ]);
});
