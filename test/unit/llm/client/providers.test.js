import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Budget } from '../../../../src/llm/client/budget.js';
import { endpointsFrom } from '../../../../src/llm/client/endpoint.js';
import { waitSecondsOf } from '../../../../src/llm/client/failure.js';
import { render } from '../../../../src/llm/client/template.js';
import { clientFor, KEY, question, stalled, virtualClock } from '../../../support/model-client.js';
import { inTurn, modelServer, WIRES } from '../../../support/model-server.js';

describe.each(Object.keys(WIRES))('%s', (provider) => {
  const wire = WIRES[provider];
  const serve = (...replies) => modelServer(inTurn(...replies), provider);

  test('gets a request in its own format, and its answer is read, counted and cached', async () => {
    const server = await serve('hello');
    const client = clientFor(provider, server);
    expect(await client.ask(question())).toBe('hello');
    expect(server.requests[0]).toMatchObject({ url: wire.path('m'), key: KEY, task: 'mined' });
    expect(wire.limitOf(server.requests[0].body)).toBe(8000);
    expect(client.budget).toMatchObject({ requests: 1, inputTokens: 11, outputTokens: 7 });
    server.close();
    expect(await clientFor(provider, server).ask(question())).toBe('hello');
  });

  test('a wrong key is named at once, and never repeated', async () => {
    const server = await serve({ status: 401, message: `Incorrect API key provided: ${KEY}` });
    const error = await clientFor(provider, server)
      .greet()
      .catch((thrown) => thrown);
    expect(error.exitCode).toBe(3);
    expect(error.message).toContain(`the API key in ${wire.variable} was refused`);
    expect(error.message).not.toContain(KEY);
    expect(server.requests).toHaveLength(1);
  });

  test('a wrong model is named', async () => {
    await expect(clientFor(provider, await serve({ status: 404 })).greet()).rejects.toThrow('has no model m');
  });

  test('a rate limit is waited out for as long as the server says', async () => {
    const retryInfo = [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '1.5s' }];
    const limit = provider === 'google' ? { details: retryInfo } : { headers: { 'retry-after': '1.5' } };
    const server = await serve({ status: 429, ...limit }, 'later');
    const clock = virtualClock();
    expect([await clientFor(provider, server, { clock }).ask(question()), clock.now()]).toEqual(['later', 1500]);
  });

  test.each([
    ['a fault of the server', () => ({ status: 500 })],
    ['a stall', stalled],
    ['a broken connection', () => ({ text: 'never whole', drop: true })],
  ])('%s is tried again', async (_, trouble) => {
    const clock = virtualClock();
    const server = await modelServer((_, index) => (index === 0 ? trouble(clock) : 'again'), provider);
    expect(await clientFor(provider, server, { clock }).ask(question())).toBe('again');
    expect(server.requests).toHaveLength(2);
  });

  test('answers that were cut off are counted, but neither used nor cached, and do not end the model', async () => {
    const client = clientFor(provider, await serve(...Array(4).fill({ text: 'int main(', isCut: true }), 'whole'));
    for (let turn = 0; turn < 4; turn++) expect(await client.ask(question())).toBeUndefined();
    expect(client.lastFailure.cause).toMatch(/cut off/);
    expect([await client.ask(question()), client.budget.outputTokens]).toEqual(['whole', 35]);
  });

  test('a model that spends all its tokens on thinking is named, and its silence is not cached', async () => {
    const client = clientFor(provider, await serve({ text: '', isCut: true }, 'now'));
    expect([await client.ask(question()), await client.ask(question())]).toEqual([undefined, 'now']);
    expect(client.lastFailure.cause).toMatch(/raise llm.context_tokens/);
    expect(client.budget.outputTokens).toBe(14);
  });

  test('a prompt shrinks until it fits the context', async () => {
    const server = await modelServer(
      ({ prompt }) => (prompt.length > 7000 ? { status: 400, message: wire.tooLong } : 'fits'),
      provider,
    );
    const functions = Array.from({ length: 5000 }, (_, index) => `int function_${index}(void);`);
    expect(await clientFor(provider, server).ask(question(0, functions))).toBe('fits');
    expect(server.requests.at(-1).prompt).toContain('function_0(');
  });
});

test("Google's way of refusing a key is understood", async () => {
  const details = [{ '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason: 'API_KEY_INVALID' }];
  const server = await modelServer(() => ({ status: 400, message: 'API key not valid.', details }), 'google');
  await expect(clientFor('google', server).greet()).rejects.toThrow('was refused');
});

test('only a compatible server needs no key, and a key follows no redirect', async () => {
  const other = await modelServer(() => 'elsewhere');
  const server = await modelServer(() => ({ status: 307, headers: { location: `${other.url}/chat/completions` } }));
  await expect(clientFor('openai', other, {}, '').greet()).rejects.toThrow('no API key in OPENAI_API_KEY');
  await expect(clientFor('compatible', server).greet()).rejects.toThrow('redirects');
  expect(other.requests).toEqual([]);
  expect(await clientFor('compatible', other, {}, '').ask(question())).toBe('elsewhere');
});

test.each([
  ['requests', { max_requests: 1 }],
  ['tokens', { max_tokens: 8400 }],
  ['cost', { max_cost: 0.0084 }],
])('a request that timed out is charged all that it may have taken, against the limit on %s', async (spent, limit) => {
  const prices = { 'compatible:m': { input: 1, output: 1 } };
  const clock = virtualClock();
  const client = clientFor('compatible', await modelServer(() => stalled(clock)), {
    clock,
    prices,
    ...limit,
  });
  await client.ask(question());
  expect(client.budget).toMatchObject({ spent, requests: 1, outputTokens: 8000 });
  expect(client.budget.inputTokens).toBeGreaterThan(100);
});

test('a key that comes back in an answer is struck out', async () => {
  expect(await clientFor('compatible', await modelServer(({ key }) => `use ${key}`)).ask(question())).toBe('use [key]');
});

test('requests run side by side, up to the limits', async () => {
  let [open, most] = [0, 0];
  const server = await modelServer(async () => {
    most = Math.max(most, ++open);
    await expect.poll(() => most, { timeout: 10_000, interval: 5 }).toBeGreaterThan(2);
    open--;
    return 'done';
  });
  const client = clientFor('compatible', server, { concurrency: 3, max_requests: 7 });
  const answers = await Promise.all(Array.from({ length: 10 }, (_, slot) => client.ask(question(slot))));
  expect([most, answers.filter(Boolean).length, server.requests.length]).toEqual([3, 7, 7]);
});

test("the strong model shares the cheap one's server only if it has the same provider", () => {
  const urlOf = (strongModel) =>
    endpointsFrom({ model: 'compatible:a', baseUrl: 'http://127.0.0.1:1/', strongModel }, {}).strong.baseUrl;
  expect([urlOf('compatible:b'), urlOf('anthropic:b')]).toEqual([
    'http://127.0.0.1:1/v1',
    'https://api.anthropic.com/v1',
  ]);
});

test.each([
  [{ 'retry-after': '3' }, 3],
  [{ 'retry-after': 'Thu, 01 Jan 1970 00:00:09 GMT' }, 8],
  [{ 'retry-after': '3', 'retry-after-ms': '250' }, 0.25],
  [{ 'retry-after': 'soon' }, undefined],
  [{}, undefined],
])('the wait of %j is %s', (headers, seconds) => {
  expect(waitSecondsOf({ headers, body: '' }, 1000)).toBe(seconds);
});

test('no order of requests overspends a budget', () => {
  const uses = fc.array(
    fc.record({
      inputTokens: fc.integer({ min: 1, max: 900 }),
      outputTokens: fc.integer({ min: 1, max: 900 }),
      ends: fc.boolean(),
    }),
  );
  fc.assert(
    fc.property(uses, fc.nat(5000), fc.nat(30), (wanted, max_tokens, cents) => {
      const budget = new Budget({
        max_requests: 6,
        max_tokens,
        max_cost: cents / 100,
        prices: { m: { input: 30, output: 90 } },
      });
      const open = [];
      for (const { ends, ...usage } of wanted) {
        const reservation = budget.reserve('m', usage);
        if (typeof reservation === 'object') open.push(reservation);
        for (const each of ends ? open.splice(0) : []) budget.settle(each, each);
      }
      for (const each of open) budget.settle(each, each);
      expect(budget.requests).toBeLessThanOrEqual(6);
      expect(budget.inputTokens + budget.outputTokens).toBeLessThanOrEqual(max_tokens);
      expect(budget.cost).toBeLessThanOrEqual(cents / 100 + 1e-9);
    }),
    { seed: 1 },
  );
});

test('a free model is not stopped by a limit on cost that is used up exactly', () => {
  const budget = new Budget({ max_requests: 1, max_cost: 0, prices: { m: { input: 0, output: 0 } } });
  expect(budget.reserve('m', { inputTokens: 5, outputTokens: 500 })).toMatchObject({ outputTokens: 500 });
});

test("a prompt never outgrows its room, and the library's text is never expanded", () => {
  const lists = fc.array(fc.string({ maxLength: 40 }));
  fc.assert(
    fc.property(lists, lists, fc.integer({ min: 30, max: 400 }), (first, second, room) => {
      const prompt = render(
        'A {{name}}\n\nB:\n{{first}}\n\nC:\n{{second}}',
        { name: '{{first}} $&', first, second },
        room,
      );
      expect(prompt.length).toBeLessThanOrEqual(room);
      expect(prompt).toMatch(/^A \{\{first\}\} \$&/);
    }),
    { seed: 1 },
  );
});
