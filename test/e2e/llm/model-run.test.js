import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agreeing, fenced, modelServer, scripted } from '../../support/model-server.js';
import { contentsOf, folderWith, holdfast, written } from '../../support/projects.js';
import { buggyTariff, CALLBACK, DOZEN, PRICE_RULE, TARIFF, VOUCHER, withPlan } from '../../support/tariff.js';

const RUNS = ['--runs', '3000'];
const CLAIM = `assert(bill == units * tariff_rate(plan)); /* "${PRICE_RULE}" */`;
const onBill =
  (answer) =>
  ({ prompt }) =>
    /The step that follows:[^]*long bill/.test(prompt) ? fenced(answer) : '';
const reasons = (list) => list.map(({ functions, remark }) => [functions[0], remark]);

test('a bug that only a documented invariant can see is a finding, and a repair that copies the wrong value is refused', async () => {
  const library = buggyTariff();
  expect((await written(library, ...RUNS)).summary.findings).toEqual([]);
  const server = await modelServer(
    scripted({
      sequence: [DOZEN],
      invariants: onBill(CLAIM),
      'invariants-repair': onBill(`assert(bill == 55); /* "${PRICE_RULE}" */`),
      review: agreeing,
    }),
  );
  const { summary, text, out } = await written(library, ...RUNS, ...server.flags);
  expect(summary.findings).toMatchObject([{ kind: 'contract', functions: ['tariff_price'] }]);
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
  const server = await modelServer(
    scripted({ sequence: [DOZEN], invariants: onBill(answer), 'invariants-repair': onBill(answer), review }),
  );
  const { summary } = await written(buggyTariff(), ...RUNS, ...server.flags, '--without', 'engine');
  expect(summary.findings).toEqual([]);
  expect(reasons(summary.doubtful)).toEqual([['tariff_price', expect.stringMatching(remark)]]);
});

test('the engine tests each proposed contract, and only one with the docs behind it can accuse', async () => {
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
  const { summary, text } = await written(buggyTariff(), '--runs', '12000', ...server.flags);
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

test('programs are lifted and mutated, repaired once, or kept as they are, and a run replays with no server', async () => {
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

  server.close();
  for (const more of [[], ['--offline']]) {
    const again = await written(TARIFF, ...flags, ...more);
    expect(again.summary.llm.requests).toBe(0);
    expect(again.summary.llm).toMatchObject({
      proposed: summary.llm.proposed,
      valid: 4,
      assertions: summary.llm.assertions,
    });
  }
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
  const result = await holdfast(['run', TARIFF, '--out', out, '--time', '3s', ...server.flags], {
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

test('a server that is down exits 3 before anything is built or written', async () => {
  const server = await modelServer(() => '');
  server.close();
  const cwd = folderWith();
  const { exitCode, stderr } = await holdfast(['run', TARIFF, ...server.flags], { cwd });
  expect([exitCode, existsSync(join(cwd, 'holdfast-out'))]).toEqual([3, false]);
  expect(stderr).toMatch(/^holdfast: The model cannot be used: the server at .* cannot be reached/);
});

test('a dry run prints what a real one sends, and --public-only keeps the source back', async () => {
  const server = await modelServer(() => '');
  const dry = async (...more) =>
    JSON.parse((await holdfast(['run', TARIFF, ...RUNS, ...server.flags, '--dry-run', '--json', ...more])).stdout)
      .requests;
  const [open, closed] = [await dry(), await dry('--public-only')];
  expect(server.requests).toEqual([]);
  expect(open.find(({ task }) => task === 'aim').prompt).toMatch(/^>>.*is_voucher|^>>.*reading/m);
  expect(closed.map(({ task }) => task)).toContain('aim');
  expect(JSON.stringify(closed)).not.toMatch(/is_voucher|plan->|Mined|Learned/);
  await written(TARIFF, ...RUNS, ...server.flags);
  const first = (task) => open.find((each) => each.task === task);
  for (const task of ['greeting', 'contracts', 'sequence'])
    expect(server.requests.map(({ prompt }) => prompt)).toContain(first(task).prompt);
  for (const task of ['contracts', 'sequence'])
    await expect(first(task).prompt).toMatchFileSnapshot(`golden/${task}.txt`);
});

test('each ablation leaves its part out', async () => {
  const run = async (without) => {
    const broken = ['a', 'b'].map((name) => withPlan(`    int ${name} = tariff_cost(plan);`));
    const server = await modelServer(scripted({ sequence: [...broken, DOZEN] }));
    const library = folderWith({ 'holdfast.toml': '[llm]\nconcurrency = 1\n' }, TARIFF);
    const { summary } = await written(library, '--runs', '1500', ...server.flags, '--without', without);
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
      engine: summary.sequences.run > 0,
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
