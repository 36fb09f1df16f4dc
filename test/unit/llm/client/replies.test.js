import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { contextThatCut } from '../../../../src/llm/client/ollama.js';
import { withoutThinking } from '../../../../src/llm/client/thinking.js';
import { contentId } from '../../../../src/program/content-id.js';
import { cacheFolder } from '../../../../src/system/cache.js';
import { clientFor, question } from '../../../support/model-client.js';
import { fenced, inTurn, modelServer } from '../../../support/model-server.js';

const MANY = Array.from({ length: 5000 }, (_, index) => `int function_${index}(void);`);
const half = (edit) => ({ text: 'half of it', edit });
const choice = (fields) => half((body) => Object.assign(body.choices[0], fields));
const whole = (fields) => half((body) => Object.assign(body, fields));
const candidate = (finishReason) => half((body) => Object.assign(body.candidates[0], { finishReason }));
const REFUSAL = { message: { role: 'assistant', content: null, refusal: 'No.' } };

test.each([
  ['a refusal', 'openai', 'declined', choice(REFUSAL)],
  ['a refusal', 'compatible', 'declined', choice(REFUSAL)],
  ['a filtered answer', 'openai', 'declined', choice({ finish_reason: 'content_filter' })],
  ['a filtered prompt', 'openai', 'declined', { status: 400, edit: ({ error }) => (error.code = 'content_filter') }],
  ['an aborted answer', 'compatible', 'cut off', choice({ finish_reason: 'abort' })],
  ['thoughts alone', 'compatible', 'cut off', 'I wonder.</think>\n'],
  ['a refusal', 'anthropic', 'declined', whole({ stop_reason: 'refusal' })],
  ['a paused turn', 'anthropic', 'cut off', whole({ stop_reason: 'pause_turn' })],
  ['a recitation', 'google', 'declined', candidate('RECITATION')],
  ['an end for another reason', 'google', 'cut off', candidate('OTHER')],
  [
    'a blocked prompt',
    'google',
    'declined',
    whole({ candidates: undefined, promptFeedback: { blockReason: 'SAFETY' } }),
  ],
  [
    'a refusal',
    'responses',
    'declined',
    half(({ output }) => (output[0].content = [{ type: 'refusal', refusal: 'No.' }])),
  ],
  ['an incomplete answer', 'responses', 'cut off', { text: 'half of it', isCut: true }],
  ['a cancelled answer', 'responses', 'cut off', whole({ status: 'cancelled' })],
])('%s from %s is neither used nor cached', async (_, api, kind, reply) => {
  const provider = api === 'responses' ? 'openai' : api;
  const { url } = await modelServer(inTurn(reply, 'whole'), provider);
  const client = clientFor(provider, { url: api === 'responses' ? `${url}/responses` : url });
  expect([await client.ask(question()), client.lastFailure?.kind]).toEqual([undefined, kind]);
  expect(await client.ask(question())).toBe('whole');
});

test.each([null, 'eos_token'])('an answer that ends with the reason %s is whole', async (finish_reason) => {
  const server = await modelServer(() => choice({ finish_reason }));
  expect(await clientFor('compatible', server).ask(question())).toBe('half of it');
});

test.each([
  [fenced('int main(void) {}'), true],
  ['1: yes\n2: no', true],
  ['```c\nint main(void) {', false],
  ['int main(void) { f(', false],
  ['<<<<<<< OLD\nx\n=======\ny', false],
  ['<think>First, I', false],
  ["I'm sorry, but that is not something I do.", false],
  ['', false],
])('the cached answer %j, whose file does not say how it ended, is replayed: %s', async (answer, isReplayed) => {
  const server = await modelServer(() => 'fresh');
  const folder = join(cacheFolder(), 'answers', contentId(`compatible:m at ${server.url}`));
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, `${contentId([0])}.json`),
    JSON.stringify({ format: 1, task: 'mined', prompt: '', answer }),
  );
  expect(await clientFor('compatible', server).ask(question())).toBe(isReplayed ? answer : 'fresh');
});

test.each([
  ['<think>1: no</think>\n\n1: yes', '1: yes'],
  ['Perhaps "1: no".\n```c\nf();\n</think>\n1: yes', '1: yes'],
  ['1: yes\n<think>or perhaps', '1: yes\n'],
  ['a</think>b</think>c', 'c'],
  ['It starts with a " so escape it.</think>puts("a");', 'puts("a");'],
  ['<think>One " is open.</think>parse("x</think>");', 'parse("x</think>");'],
  [`One " is open.</think>put('"'); puts("\\"");`, `put('"'); puts("\\"");`],
  [`put('"'); parse("</think>"); // 5" wide`, `put('"'); parse("</think>"); // 5" wide`],
  ['  parse("<think>"); parse("x</think>");', '  parse("<think>"); parse("x</think>");'],
])('%j says %j', (answer, said) => {
  expect(withoutThinking(answer)).toBe(said);
});

test('thoughts are left out of a fresh answer and of a cached one', async () => {
  const client = clientFor('compatible', await modelServer(() => 'CHANCE: 5</think>CHANCE: 60'));
  const answers = [await client.ask(question()), await client.ask(question())];
  expect([answers, client.cached]).toEqual([['CHANCE: 60', 'CHANCE: 60'], 1]);
});

describe('a model that needs more output tokens', () => {
  const MORE = { status: 400, message: 'Stopped because max_tokens or model output limit was reached.' };
  const limitsOf = ({ requests }) => requests.map(({ body }) => body.max_tokens);

  test.each([
    ['an error', MORE],
    ['thinking until the end', { isCut: true, edit: ({ usage }) => (usage.completion_tokens = 8000) }],
  ])('gets them after %s, with the same prompt', async (_, reply) => {
    const server = await modelServer(inTurn(reply, 'done'), 'openai');
    const client = clientFor('openai', server);
    expect([await client.ask(question(0, MANY)), await client.ask(question(1, MANY))]).toEqual(['done', 'done']);
    expect(limitsOf(server)).toEqual([8000, 16_000, 16_000]);
    expect(new Set(server.requests.map(({ prompt }) => prompt)).size).toBe(1);
    expect(client.budget.outputTokens).toBe(8014);
  });

  test('gets no more than the server allows, and never fewer than at first', async () => {
    const tooMany = { status: 400, message: 'max_tokens is too large' };
    const server = await modelServer(({ body }) => (body.max_tokens > 16_000 ? tooMany : MORE), 'openai');
    const client = clientFor('openai', server);
    expect([await client.ask(question()), client.lastFailure.kind]).toEqual([undefined, 'exhausted']);
    expect(limitsOf(server)).toEqual([8000, 16_000, 32_000, 16_000]);
  });
});

test.each([
  ['an account whose limit it alone exceeds', { status: 429, message: 'Request too large for m on tokens per min' }],
  ['a context that the answer then fills', { ...half((body) => (body.usage.prompt_tokens = 8185)), isCut: true }],
])('a prompt is shortened for %s', async (_, reply) => {
  const server = await modelServer(({ prompt }) => (prompt.length > 12_000 ? reply : 'fits'));
  expect(await clientFor('compatible', server).ask(question(0, MANY))).toBe('fits');
});

describe('Ollama', () => {
  const loaded = (context_length) => ({ '/api/ps': { models: [{ name: 'm:latest', context_length }] } });

  test.each([
    ['to its context', 3000, 3000, loaded(3000), 'fp_ollama'],
    ['to half of its context', 4096, 2050, loaded(4096), 'fp_ollama'],
    ['and lists no context', 2048, 2048, {}, 'fp_ollama'],
    ['behind a gateway', 4096, 4096, {}, undefined],
  ])('cuts a prompt %s, and is asked again with one that fits', async (_, context, kept, pages, system_fingerprint) => {
    const reply = ({ prompt }) => {
      const tokens = Math.ceil(prompt.length / 3.5);
      const usage = { prompt_tokens: tokens > context ? kept : tokens, completion_tokens: 7 };
      return {
        text: tokens > context ? 'cut' : 'seen',
        edit: (body) => Object.assign(body, { usage, system_fingerprint }),
      };
    };
    const server = await modelServer(reply, 'compatible', { pages });
    const client = clientFor('compatible', server);
    expect([await client.ask(question(0, MANY)), await client.ask(question(1, MANY))]).toEqual(['seen', 'seen']);
    expect([server.requests.length, client.cutPrompt.contextTokens]).toEqual([3, context]);
  });

  test.each(
    [
      ['an answer that pushed the prompt out', 12_000, 3900, 500, { isOllama: true, context: 4096 }, 4096],
      [
        'a prompt of half the context that is too short to have been cut',
        7000,
        2048,
        9,
        { isOllama: true, context: 4096 },
      ],
      ['a round count under a larger context', 20_000, 4096, 9, { isOllama: true, context: 32_768 }],
      ["another server's round count that fits the text", 14_000, 4096, 9, { isOllama: false }],
      ['no count', 14_000, 0, 0, { isOllama: false }],
    ].map((row) => [...row, undefined].slice(0, 6)),
  )('the counts of %s are understood', (_, characters, inputTokens, outputTokens, server, context) => {
    expect(contextThatCut(characters, { inputTokens, outputTokens }, server)).toBe(context);
  });
});
