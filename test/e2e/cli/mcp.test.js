import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { contentsOf, folderWith, MAIN } from '../../support/projects.js';
import { buggyTariff, CALLBACK, PRICE_RULE, TARIFF, VOUCHER, withPlan } from '../../support/tariff.js';

async function connect(library, out) {
  const client = new Client({ name: 'test', version: '1' });
  const env = { PATH: process.env.PATH, HOLDFAST_CACHE: process.env.HOLDFAST_CACHE };
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: ['--no-opt', MAIN, 'mcp', library, '--out', out, '--jobs', '1'],
      env,
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name, args = {}) => {
    const { isError, content } = await client.callTool({ name, arguments: args }, { timeout: 200_000 });
    return isError ? { refusal: content[0].text } : JSON.parse(content[0].text);
  };
  const finish = async (answer = () => '') => {
    for (;;) {
      const polled = await call('poll_run');
      if (polled.state !== 'running') return polled;
      for (const prompt of (await call('read_prompts')).prompts)
        await call('answer_prompt', { id: prompt.id, answer: answer(prompt) });
    }
  };
  return { call, finish };
}

test("an agent's programs and contracts are verified, kept, and multiplied by a run", async () => {
  const [library, out] = [buggyTariff(), join(folderWith(), 'out')];
  const { call } = await connect(library, out);
  expect((await call('read_api', { search: 'price' })).functions).toEqual([expect.stringContaining(PRICE_RULE)]);
  expect((await call('read_uncovered')).functions).toContainEqual(
    expect.objectContaining({ name: 'is_voucher', reachedThrough: ['tariff_voucher'] }),
  );
  expect((await call('poll_run')).refusal).toMatch(/No run has been started/);
  expect(await call('try_sequence', { code: withPlan('system("true");') })).toMatchObject({
    valid: false,
    stage: 'refused',
  });
  expect(await call('try_sequence', { code: withPlan('tariff_rate();') })).toMatchObject({
    valid: false,
    line: 'tariff_rate();',
  });
  expect(
    await call('try_sequence', {
      code: withPlan('int rate = tariff_rate(plan);\nassert(rate == 5);\nassert(rate == 6);\nassert(1);'),
    }),
  ).toMatchObject({
    valid: true,
    assertions: { held: ['rate == 5'], failed: [{ condition: 'rate == 6' }], refused: [{ condition: '1' }] },
  });
  expect(await call('try_sequence', { code: VOUCHER })).toMatchObject({ valid: true, reachesNewCode: true });
  expect(await call('propose_contract', { function: 'tariff_price', ensures: 'result == cost' })).toMatchObject({
    accepted: false,
  });
  await call('propose_contract', { function: 'tariff_price', parameter: 'units', samples: [12] });
  await call('propose_contract', { function: 'tariff_rate', ensures: 'result < 1000', quote: 'what one unit costs' });
  const { review } = await call('propose_contract', {
    function: 'tariff_price',
    ensures: 'result == units * tariff_rate(plan)',
    quote: PRICE_RULE,
  });
  expect(await call('answer_prompt', { id: review.id, answer: '1: yes' })).toEqual({ taken: true });

  const later = await connect(library, out);
  await later.call('start_run', { runs: 4000 });
  expect((await later.call('start_run')).refusal).toMatch(/still going/);
  expect(await later.finish()).toMatchObject({ state: 'done', summary: { llm: { valid: 2, requests: 0 } } });
  const { findings, doubtful } = await later.call('read_findings');
  expect(findings).toMatchObject([
    { functions: ['tariff_price'], source: expect.stringContaining('tariff_price(plan, 12)') },
  ]);
  expect(doubtful.map(({ remark }) => remark)).toContainEqual(expect.stringMatching(/no second request/));
  expect(Object.values(contentsOf(join(out, 'suite'))).join()).toMatch(/CHECK_INT\(.*, 7[13]\)/);
  expect((await later.call('read_uncovered', { search: 'tariff_rate' })).total).toBe(0);
});

test('an agent can answer the prompts that a model would get, and replay its answers', async () => {
  const { call, finish } = await connect(TARIFF, join(folderWith(), 'out'));
  const programs = [CALLBACK];
  await call('start_run', { runs: 500, prompts: 'answer', max_requests: 12 });
  const first = await finish(({ task }) => (task === 'sequence' ? (programs.pop() ?? '') : ''));
  expect(first.summary.llm).toMatchObject({ models: ['agent'], valid: 1, cached: 0 });
  await call('start_run', { prompts: 'replay', without: ['engine'] });
  expect((await finish()).summary).toMatchObject({
    tests: first.summary.tests,
    added: 0,
    sequences: { run: 0 },
    llm: { valid: 1, requests: 0 },
  });
});

test('submissions that cannot be read are named, and left as they are', async () => {
  const text = '{"format": 2, "programs": [], "contracts": []}';
  const out = folderWith({ 'submissions.json': text });
  const { call } = await connect(TARIFF, out);
  for (const [name, args] of [['start_run'], ['try_sequence', { code: VOUCHER }]])
    expect((await call(name, args)).refusal).toMatch(/submissions.json is in format 2.*reads format 1/);
  expect(readFileSync(join(out, 'submissions.json'), 'utf8')).toBe(text);
});
