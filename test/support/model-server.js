// A model on loopback. The bodies follow each provider's API reference.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

const chat = {
  path: () => '/v1/chat/completions',
  keyOf: (headers) => headers.authorization?.replace('Bearer ', ''),
  promptOf: ({ messages }) => messages.at(-1).content,
  limitOf: (body) => body.max_completion_tokens ?? body.max_tokens,
  answer: (text, isCut) => ({
    id: 'chatcmpl-1',
    object: 'chat.completion',
    created: 1,
    model: 'm',
    choices: [{ index: 0, message: { role: 'assistant', content: text }, finish_reason: isCut ? 'length' : 'stop' }],
    usage: { prompt_tokens: 11, completion_tokens: 7, total_tokens: 18 },
  }),
  error: (status, message) => ({
    error: {
      message,
      type: 'invalid_request_error',
      param: null,
      code: { 401: 'invalid_api_key', 404: 'model_not_found' }[status] ?? null,
    },
  }),
};

const responses = {
  ...chat,
  promptOf: ({ input }) => input.at(-1).content[0].text,
  answer: (text, isCut) => ({
    id: 'resp_1',
    object: 'response',
    created_at: 1,
    model: 'm',
    status: isCut ? 'incomplete' : 'completed',
    incomplete_details: isCut ? { reason: 'max_output_tokens' } : null,
    output: [
      { id: 'msg_1', type: 'message', role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] },
    ],
    usage: { input_tokens: 11, output_tokens: 7 },
  }),
};

export const WIRES = {
  openai: { ...chat, variable: 'OPENAI_API_KEY', tooLong: "This model's maximum context length is 4096 tokens." },
  compatible: {
    ...chat,
    variable: 'HOLDFAST_API_KEY',
    tooLong: 'request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it',
    error: (code, message) => ({ error: { code, message, type: 'server_error' } }),
  },
  anthropic: {
    variable: 'ANTHROPIC_API_KEY',
    tooLong: 'prompt is too long: 5000 tokens > 4096 maximum',
    path: () => '/v1/messages',
    keyOf: (headers) => headers['x-api-key'],
    promptOf: ({ messages }) => messages.at(-1).content[0].text,
    limitOf: (body) => body.max_tokens,
    answer: (text, isCut) => ({
      id: 'msg_1',
      type: 'message',
      role: 'assistant',
      model: 'm',
      content: [{ type: 'text', text }],
      stop_reason: isCut ? 'max_tokens' : 'end_turn',
      stop_sequence: null,
      usage: { input_tokens: 11, output_tokens: 7 },
    }),
    error: (status, message) => ({
      type: 'error',
      error: {
        type:
          {
            400: 'invalid_request_error',
            401: 'authentication_error',
            404: 'not_found_error',
            429: 'rate_limit_error',
          }[status] ?? 'api_error',
        message,
      },
    }),
  },
  google: {
    variable: 'GOOGLE_GENERATIVE_AI_API_KEY',
    tooLong: 'The input token count (5000) exceeds the maximum number of tokens allowed (4096).',
    path: (model) => `/v1beta/models/${model}:generateContent`,
    keyOf: (headers) => headers['x-goog-api-key'],
    promptOf: ({ contents }) => contents.at(-1).parts[0].text,
    limitOf: (body) => body.generationConfig.maxOutputTokens,
    answer: (text, isCut) => ({
      candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason: isCut ? 'MAX_TOKENS' : 'STOP' }],
      usageMetadata: { promptTokenCount: 11, candidatesTokenCount: 7, totalTokenCount: 18 },
    }),
    error: (code, message, details = []) => ({
      error: {
        code,
        message,
        status:
          { 400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 404: 'NOT_FOUND', 429: 'RESOURCE_EXHAUSTED' }[code] ??
          'INTERNAL',
        details,
      },
    }),
  },
};

const TASKS = {
  greeting: /^Answer with the word/,
  understand: /for which unit tests are to be written/,
  generate: /^Write unit tests for/,
  refine: /Go through the guidelines/,
  fix: /do not build\.$/m,
  repair: /This program was rejected/,
  aim: /could not reach some of its code/,
  sequence: /The functions to exercise/,
  contracts: /Write down the contract/,
  mined: /marked "Mined"/,
  review: /check them strictly/,
  'invariants-repair': /were not accepted/,
  invariants: /adding assertions/,
};
export const taskOf = (prompt) => Object.keys(TASKS).find((task) => TASKS[task].test(prompt));

/**
 * `reply` gets each request and gives the answer's text, or `{ status, message, details, headers }`, `{ text, isCut }`,
 * `{ stall: true }`, `{ reset: true }`, or `{ drop: true }` for a connection that breaks within the body. With
 * `{ edit }`, that function changes the body before it is sent. `pages` holds the JSON for a GET of each path.
 * A concurrent test passes its own `onTestFinished`.
 */
export async function modelServer(
  reply,
  provider = 'compatible',
  { pages = {}, onTestFinished: atEnd = onTestFinished } = {},
) {
  const requests = [];
  // A port comes round again, and answers are cached by their address.
  const prefix = `/${randomUUID()}`;
  const handle = async (incoming, response) => {
    const url = incoming.url.replace(prefix, '');
    if (incoming.method === 'GET')
      return void response.writeHead(pages[url] ? 200 : 404).end(JSON.stringify(pages[url]));
    const wire = /\/responses\b/.test(url) ? responses : WIRES[provider];
    const body = JSON.parse(Buffer.concat(await incoming.toArray()));
    const prompt = wire.promptOf(body);
    const request = {
      url,
      headers: incoming.headers,
      key: wire.keyOf(incoming.headers),
      body,
      prompt,
      task: taskOf(prompt),
    };
    const given = (await reply(request, requests.push(request) - 1)) ?? '';
    const {
      status = 200,
      message = 'It went wrong.',
      details,
      headers,
      text = '',
      isCut,
      stall,
      reset,
      drop,
      edit,
    } = typeof given === 'string' ? { text: given } : given;
    if (stall) return;
    if (reset) return void incoming.socket.resetAndDestroy();
    const answer = status === 200 ? wire.answer(text, isCut) : wire.error(status, message, details);
    edit?.(answer);
    const json = JSON.stringify(answer);
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    if (drop) response.write(json.slice(0, json.length / 2), () => response.destroy());
    else response.end(json);
  };
  const server = createServer((incoming, response) => void handle(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  atEnd(close);
  const url = `http://127.0.0.1:${server.address().port}${prefix}/${provider === 'google' ? 'v1beta' : 'v1'}`;
  return {
    url,
    requests,
    close,
    flags: ['--model', `${provider}:m`, '--base-url', url],
    of: (task) => requests.filter((each) => each.task === task),
  };
}

/** Gives each task its answers in turn, and then nothing. A function answers every time. */
export function scripted(script) {
  const queues = Object.fromEntries(
    Object.entries(script).map(([task, each]) => [task, Array.isArray(each) ? [...each] : each]),
  );
  return (request) => {
    const queue = queues[request.task] ?? (request.task === 'aim' ? queues.sequence : undefined);
    return typeof queue === 'function' ? queue(request) : queue?.shift();
  };
}

/** Gives these replies in turn, and then the last for ever. */
export const inTurn =
  (...replies) =>
  (_, index) =>
    replies[Math.min(index, replies.length - 1)];

export const agreeing = ({ prompt }) =>
  [...prompt.matchAll(/^(\d+)\. Of /gm)].map(([, number]) => `${number}: yes`).join('\n');
export const fenced = (code) => `\`\`\`c\n${code}\n\`\`\``;

/** Answers as OpenAI's embeddings endpoint does, and gives its address. `statusFor` sees each request first. */
export async function embeddingServer(vectorOf, statusFor = () => 200) {
  const handle = async (incoming, response) => {
    const { input } = JSON.parse(Buffer.concat(await incoming.toArray()));
    const status = statusFor(incoming);
    if (status !== 200) return void response.writeHead(status).end(JSON.stringify(chat.error(status, 'Loading model')));
    const data = input.map((text, index) => ({ object: 'embedding', index, embedding: vectorOf(text) }));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ object: 'list', data }));
  };
  const server = createServer((incoming, response) => void handle(incoming, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/${randomUUID()}/v1`;
}
