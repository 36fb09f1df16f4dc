import { describe, expect, test } from 'vitest';
import { REAL_CLOCK } from '../../../../src/llm/client/clock.js';
import { embedderFrom } from '../../../../src/llm/client/embedder.js';
import { Retrier } from '../../../../src/llm/client/retry.js';
import { clientFor, question, stalled, virtualClock } from '../../../support/model-client.js';
import { embeddingServer, inTurn, modelServer } from '../../../support/model-server.js';

const LOADING = { status: 503, message: 'Loading model' };

describe.concurrent('an outage', () => {
  test.for([
    ['a rate limit', 'openai', { status: 429 }],
    ['an overload', 'anthropic', { status: 529, message: 'Overloaded' }],
    ['a model that is loading', 'compatible', LOADING],
    ['reset connections', 'google', { reset: true }],
  ])('by %s pauses concurrent questions, and costs nothing', async ([, provider, trouble], { onTestFinished }) => {
    const server = await modelServer(inTurn(...Array(16).fill(trouble), 'back'), provider, { onTestFinished });
    const client = clientFor(provider, server, { max_requests: 6 });
    const answers = await Promise.all(Array.from({ length: 6 }, (_, slot) => client.ask(question(slot))));
    expect([answers, client.lost]).toEqual([Array(6).fill('back'), undefined]);
    expect(client.budget).toMatchObject({ requests: 6, inputTokens: 66, outputTokens: 42 });
  });

  test('is waited out by the greeting', async ({ onTestFinished }) => {
    const replies = inTurn({ reset: true }, LOADING, LOADING, LOADING, { status: 401 });
    const server = await modelServer(replies, 'compatible', { onTestFinished });
    await expect(clientFor('compatible', server).greet()).rejects.toThrow('was refused');
  });

  test('is told from a slow model at the greeting', async ({ onTestFinished }) => {
    const greeting = async (pages) => {
      const clock = virtualClock();
      const server = await modelServer(() => stalled(clock), 'compatible', { pages, onTestFinished });
      return clientFor('compatible', server, { clock })
        .greet()
        .catch(({ message }) => message);
    };
    expect(await Promise.all([greeting({ '/v1/models': { data: [] } }), greeting({})])).toEqual([
      undefined,
      expect.stringContaining('did not answer in time'),
    ]);
  });

  test('that fails concurrent questions for good counts as one failure', async ({ onTestFinished }) => {
    const server = await modelServer(inTurn(...Array(4).fill({ status: 400 }), 'back'), 'compatible', {
      onTestFinished,
    });
    const client = clientFor('compatible', server);
    await Promise.all([0, 1, 2, 3].map((slot) => client.ask(question(slot))));
    expect(await client.ask(question())).toBe('back');
  });

  test('ends the model only when it outlasts the patience, or is announced to', async () => {
    const failing = (more) =>
      new Retrier(0.2, virtualClock()).run(
        async () => ({ kind: 'busy', cause: 'away', ...more }),
        new AbortController().signal,
      );
    expect(await failing()).toEqual({ kind: 'refused', cause: 'away, for over 0.2 s' });
    expect(await failing({ waitSeconds: 9 })).toEqual({ kind: 'refused', cause: 'away, and asks for a wait of 9 s' });
  });
});

test('a server that is down fails the greeting', async () => {
  const server = await modelServer(() => '');
  server.close();
  await expect(clientFor('compatible', server).greet()).rejects.toMatchObject({
    exitCode: 3,
    message: expect.stringMatching(/^The model cannot be used: the server at .* cannot be reached/),
  });
});

test('stopping ends a pause, and its cause is kept', async () => {
  const server = await modelServer(() => ({ status: 429, headers: { 'retry-after': '3000' } }));
  const client = clientFor('compatible', server, { timeout: 3600, clock: REAL_CLOCK });
  const asked = client.ask(question());
  await expect.poll(() => client.seconds, { timeout: 20_000, interval: 5 }).toBeGreaterThan(0);
  client.stop();
  expect([await asked, server.requests.length, client.lastFailure.kind]).toEqual([undefined, 1, 'busy']);
});

test('embeddings wait out an outage, until they are cancelled', async () => {
  const [statuses, cancel] = [[503, 529, 429, 200], new AbortController()];
  const url = await embeddingServer(
    (text) => [text.length],
    () => statuses.shift() ?? (cancel.abort(), 503),
  );
  const embed = embedderFrom({ embeddings: 'compatible:e', embeddingsUrl: url }, virtualClock());
  expect(await embed(['four'])).toEqual([[4]]);
  expect(await embed(['four', 'other'], cancel.signal)).toEqual([[4], []]);
});

test('on the real clock, a request that stalls is ended at its timeout', async () => {
  const server = await modelServer(() => ({ stall: true }));
  const client = clientFor('compatible', server, {
    timeout: 0.02,
    max_requests: 1,
    clock: { ...virtualClock(), within: REAL_CLOCK.within },
  });
  expect([await client.ask(question()), client.lastFailure.kind]).toEqual([undefined, 'timed out']);
});
