import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { AssertionWriter } from '../../../src/llm/tasks/assertions/writer.js';
import { ModelSession } from '../../../src/llm/tasks/session.js';
import { findBugs } from '../../../src/pipeline/run.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { openSites } from '../../../src/pipeline/stages/build.js';
import { connectModel } from '../../../src/pipeline/model.js';
import { searchWhole } from '../../../src/pipeline/stages/search.js';
import { scriptedClient } from '../../support/model-client.js';
import { agreeing, fenced, modelServer, scripted } from '../../support/model-server.js';
import { contentsOf, folderWith, holdfast, progress, written } from '../../support/projects.js';
import { buggyTariff, CALLBACK, DOZEN, PRICE_RULE, TARIFF, VOUCHER, withPlan } from '../../support/tariff.js';

const RUNS = ['--runs', '1500'];
const CLAIM = `assert(bill == units * tariff_rate(plan)); /* "${PRICE_RULE}" */`;
const onBill =
  (answer) =>
  ({ prompt }) =>
    /The step that follows:[^]*long bill/.test(prompt) ? fenced(answer) : '';
const reasons = (list) => list.map(({ functions, remark }) => [functions[0], remark]);

const opened = new Map();

/** The library as the search stage gets it. It is built once, and `llm` overrides its settings. */
async function open(folder, llm) {
  if (!opened.has(folder)) {
    const subject = await openSubject({ folder, progress, flags: { runs: RUNS[1], jobs: '1' } });
    opened.set(folder, { ...subject, sites: await openSites(subject, folderWith(), progress) });
  }
  const subject = opened.get(folder);
  return { ...subject, settings: { ...subject.settings, llm: { ...subject.settings.llm, ...llm } } };
}

const searchWith = (subject, modelAccess) => searchWhole({ subject, sites: subject.sites, modelAccess, progress });

test('a bug that only a documented invariant can see is a finding, and a repair that copies the wrong value is refused', async () => {
  const library = buggyTariff();
  expect(
    (await findBugs({ folder: library, out: folderWith(), progress, flags: { runs: RUNS[1], jobs: '1' } })).findings,
  ).toEqual([]);
  const server = await modelServer(
    scripted({
      sequence: [DOZEN, withPlan('    int rate = tariff_rate(plan);\n    assert(rate == 6);')],
      invariants: onBill(CLAIM),
      'invariants-repair': onBill(`assert(bill == 55); /* "${PRICE_RULE}" */`),
      review: agreeing,
    }),
  );
  const { summary, text, out } = await written(library, ...RUNS, ...server.flags);
  expect(summary.findings).toMatchObject([{ kind: 'contract', functions: ['tariff_price'] }]);
  expect(reasons(summary.doubtful)).toContainEqual(['tariff_rate', expect.stringMatching(/quotes nothing/)]);
  expect(summary.llm.assertions.refusedRepairs).toBe(1);
  expect(server.of('invariants-repair')[0].prompt).not.toContain('55');
  expect(text).not.toContain('tariff_price(');
  const witness = readFileSync(join(out, summary.findings[0].witness), 'utf8');
  expect(readFileSync(join(out, summary.findings[0].witness.replace(/c$/, 'txt')), 'utf8')).toMatch(/bill is 55/);
  const statusOn = async (folder) =>
    (await holdfast(['check', folder, '--suite', folderWith({ 'witness.c': witness })])).exitCode;
  expect([await statusOn(library), await statusOn(TARIFF)]).toEqual([1, 0]);
});

test.each([
  [
    'its quotation is made up',
    'assert(bill == units * tariff_rate(plan)); /* "Every unit costs the same" */',
    agreeing,
    /quotes nothing/,
  ],
  ['the review denies it', CLAIM, () => '1: no', /did not find that it follows/],
  [
    'it never holds',
    `assert(bill == units * tariff_rate(plan) + 1000); /* "${PRICE_RULE}" */`,
    agreeing,
    /most varied cases/,
  ],
])('a failed assertion is only doubtful if %s', async (_, answer, review, remark) => {
  const { client } = scriptedClient(
    scripted({ invariants: onBill(answer), 'invariants-repair': onBill(answer), review }),
  );
  const session = await ModelSession.open(await open(buggyTariff()), client);
  const assertions = new AssertionWriter(session, (await session.tryAnswer(DOZEN)).outcome);
  await assertions.gather(session.loop());
  expect((await assertions.judge()).map(({ callable, doubt }) => [callable.name, doubt])).toEqual([
    ['tariff_price', expect.stringMatching(remark)],
  ]);
});

test('the engine tests each proposed contract, and only one with the docs behind it gives a finding', async () => {
  const entries = [
    { function: 'tariff_price', ensures: 'result == units * tariff_rate(plan)', quote: PRICE_RULE },
    { function: 'tariff_price', parameter: 'units', samples: [12] },
    { function: 'tariff_voucher', parameter: 'code', samples: ['Qz7#xK'] },
    { function: 'tariff_rate', ensures: 'result < 100', quote: 'No rate reaches a hundred' },
    { function: 'tariff_send', ensures: 'result == 77', quote: 'gives that number' },
    { function: 'tariff_send', ensures: 'tariff_send(plan) > result', quote: 'gives that number' },
    { function: 'tariff_rate', ensures: 'result == result', quote: 'what one unit costs' },
    { function: 'tariff_rate', requires: 'plan == NULL', quote: 'It must be NULL' },
    { function: 'no_such_function', ensures: 'result' },
  ];
  const answer = `Sure!\n\`\`\`json\n${entries.map((each) => JSON.stringify(each)).join('\n')}\n{"function": "tariff_new", "ens`;
  const server = await modelServer(scripted({ contracts: [answer], review: agreeing }));
  const { summary, text } = await written(buggyTariff(), '--runs', '6000', ...server.flags);
  expect(summary.llm.contracts).toEqual({ proposed: 9, kept: 5, grounded: 2 });
  expect(reasons(summary.findings)).toEqual([['tariff_price', undefined]]);
  expect(reasons(summary.doubtful)).toEqual(
    expect.arrayContaining([
      ['tariff_rate', expect.stringMatching(/quotes nothing/)],
      ['tariff_send', expect.stringMatching(/most varied cases/)],
    ]),
  );
  expect(text).toMatch(/CHECK_INT\(.*, 71\)/);
  expect(server.of('mined')[0].prompt).toMatch(/Mined: /);
});

test('programs are lifted and mutated, repaired once, or kept as they are, a dry run prints the same requests, and a run replays with no server', async () => {
  const misspelt = (name) => withPlan(`    int ${name} = tariff_cost(plan);`);
  const server = await modelServer(
    scripted({
      sequence: [`Here you go:\n${VOUCHER}\nEnjoy!`, CALLBACK, misspelt('a'), misspelt('b'), DOZEN],
      repair: [withPlan('    int rate = tariff_rate(plan);')],
      invariants: onBill(
        `${CLAIM}\nassert(bill > 0);\nassert(1 <= bill);\nassert(bill == bill);\nassert(tariff_send(plan) == 1);\nassert(nothing == bill);`,
      ),
      review: agreeing,
    }),
  );
  const flags = [...RUNS, ...server.flags];
  const { summary, text, out } = await written(TARIFF, ...flags);
  expect(summary.findings).toEqual([]);
  expect(summary.llm).toMatchObject({
    compiled: 4,
    valid: 4,
    repaired: 1,
    lifted: 3,
    requests: server.requests.length,
    inputTokens: 11 * server.requests.length,
  });
  expect(summary.llm.assertions).toMatchObject({ held: 2, documented: 1, refused: 3 });
  expect(server.of('repair')).toHaveLength(2);
  expect(server.of('repair')[0].prompt).toMatch(/undeclared function 'tariff_cost'/);
  expect(server.of('aim').at(-1).prompt).toMatch(/often failed in these ways[^]*tariff_cost[^]*accepted lately/);
  // No answer had a rate above 100, or a voucher with no ending.
  expect(text).toMatch(/CHECK_INT\(.*, 7[13]\)/);
  expect(text).toMatch(/static int next_reading[^]*CHECK_INT\(sum, 4570\);/);
  expect(text).toContain(`/* documented: "${PRICE_RULE}." */\n    CHECK(bill == units * tariff_rate(plan));`);
  expect((await holdfast(['check', TARIFF, '--out', out])).exitCode).toBe(0);

  const sent = server.requests.map(({ prompt }) => prompt);
  const dry = async (...more) =>
    JSON.parse((await holdfast(['run', TARIFF, ...flags, '--dry-run', '--json', ...more])).stdout).requests;
  const [whole, closed] = [await dry(), await dry('--public-only')];
  expect(server.requests).toHaveLength(sent.length);
  expect(whole.find(({ task }) => task === 'aim').prompt).toMatch(/^>>.*is_voucher|^>>.*reading/m);
  expect(closed.map(({ task }) => task)).toContain('aim');
  expect(JSON.stringify(closed)).not.toMatch(/is_voucher|plan->|Mined|Learned/);
  const first = (task) => whole.find((each) => each.task === task);
  for (const task of ['greeting', 'contracts', 'sequence']) expect(sent).toContain(first(task).prompt);
  for (const task of ['contracts', 'sequence'])
    await expect(first(task).prompt).toMatchFileSnapshot(`golden/${task}.txt`);

  server.close();
  const subject = await open(TARIFF);
  for (const offline of [false, true]) {
    const access = await connectModel({ model: 'compatible:m', baseUrl: server.url, offline }, subject.settings);
    const { modelFigures: again } = await searchWith(subject, access);
    expect(again.requests).toBe(0);
    expect(again).toMatchObject({
      proposed: summary.llm.proposed,
      valid: 4,
      assertions: summary.llm.assertions,
    });
  }
});

test("a library's questions keep their names in the cache, so that stored answers are found", async () => {
  expect((await ModelSession.open(await open(TARIFF), undefined)).scope).toBe('ba886f8fbf623c0d');
});

test('a provider that fails midway leaves a finished run with a warning, and its key is written nowhere', async () => {
  const key = 'made-up-key-9876543210';
  const server = await modelServer(
    (_, index) =>
      index === 0
        ? 'ready'
        : index < 3
          ? withPlan(`    tariff_voucher(plan, "${key}");`)
          : { status: 401, message: key },
    'anthropic',
  );
  const [out, cache] = [join(folderWith(), 'out'), folderWith()];
  const result = await holdfast(['run', TARIFF, '--out', out, '--time', '1s', ...server.flags], {
    env: { ANTHROPIC_API_KEY: key, HOLDFAST_CACHE: cache },
    all: true,
  });
  expect(result.exitCode).toBe(0);
  expect(result.stdout).toMatch(/Wrote \d+ tests[^]*Warning: The model failed/);
  expect(
    [result.all, ...Object.values(contentsOf(out)), ...Object.values(contentsOf(cache))].filter((text) =>
      text.includes(key),
    ),
  ).toEqual([]);
});

test('a model that cannot be used exits 3 before anything is built or written', async () => {
  const server = await modelServer(() => ({ status: 404 }));
  const cwd = folderWith();
  const { exitCode, stderr } = await holdfast(['run', TARIFF, ...server.flags], { cwd });
  expect([exitCode, existsSync(join(cwd, 'holdfast-out'))]).toEqual([3, false]);
  expect(stderr).toMatch(/^holdfast: The model cannot be used: http.* has no model m/);
});

test('each ablation leaves its part out', async () => {
  const run = async (without) => {
    const broken = ['a', 'b'].map((name) => withPlan(`    int ${name} = tariff_cost(plan);`));
    const subject = await open(TARIFF, { concurrency: 1, without: without.split(',') });
    const server = scriptedClient(scripted({ sequence: [...broken, DOZEN] }), subject.settings.llm);
    const { searched } = await searchWith(subject, { client: server.client, isAwaited: false });
    const said = server.requests.map(({ prompt }) => prompt).join();
    const knowledge = server
      .of('invariants')
      .map(({ prompt }) => prompt)
      .join();
    return {
      rules: said.includes('often failed'),
      feedback: server.of('aim').length > 0,
      examples: said.includes('accepted lately'),
      repair: server.of('repair').length > 0,
      chunks: server.of('invariants').length > 1,
      docs: knowledge.includes(PRICE_RULE) || server.of('contracts').length > 0,
      mined: said.includes('Mined:') || knowledge.includes('Seen to hold'),
      engine: searched.run > 0,
    };
  };
  const missing = async (without) =>
    Object.entries(await run(without))
      .flatMap(([part, isThere]) => (isThere ? [] : [part]))
      .join();
  expect(await missing('rules,feedback,docs')).toBe('rules,feedback,docs');
  expect(await missing('examples,repair,chunks,mined')).toBe('examples,repair,chunks,mined');
  expect(await missing('knowledge,engine')).toBe('feedback,docs,mined,engine');
});

test.each([
  [['--model', 'gpt'], /not written as PROVIDER:NAME/],
  [['--model', 'compatible:m'], /no usual address/],
  [['--model', 'compatible:m', '--base-url', 'http://user:secret@127.0.0.1:1'], /holds a password/],
  [['--dry-run'], /--dry-run needs a model/],
  [['--without', 'engine'], /nothing would write tests/],
  [['--without', 'luck'], /--without luck is wrong/],
  [['--model', 'compatible:m', '--base-url', 'http://127.0.0.1:1', '--max-cost', '0.5'], /no price for compatible:m/],
])('%j exits 2', async (flags, message) => {
  const { exitCode, stderr } = await holdfast(['run', TARIFF, ...flags]);
  expect([exitCode, stderr.includes('secret')]).toEqual([2, false]);
  expect(stderr).toMatch(message);
});

test('no file of the project turns a model on', async () => {
  const { exitCode, stderr } = await holdfast([
    'run',
    folderWith({ 'holdfast.toml': '[llm]\nmodel = "openai:x"\n' }, TARIFF),
  ]);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/holdfast.toml:2.*model/);
});
