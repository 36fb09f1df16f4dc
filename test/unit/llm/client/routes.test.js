// Where requests go: proxies, Azure's addresses, and the forms of OpenAI's API.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { EnvHttpProxyAgent } from 'undici';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { download } from '../../../../src/llm/client/connection.js';
import { embedderFrom } from '../../../../src/llm/client/embedder.js';
import { endpointsFrom } from '../../../../src/llm/client/endpoint.js';
import { clientFor, KEY, question } from '../../../support/model-client.js';
import { embeddingServer, modelServer } from '../../../support/model-server.js';

const hub = vi.hoisted(() => ({ url: '' }));
vi.mock('@huggingface/transformers', () => {
  const env = { fetch };
  const pipeline = async () => {
    const response = await env.fetch(hub.url);
    const weights = response instanceof Response ? await response.json() : [];
    return async () => ({ tolist: () => weights });
  };
  return { env, pipeline };
});

afterEach(() => vi.unstubAllEnvs());

function setProxies(variables) {
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy'].flatMap((each) => [each, each.toUpperCase()]))
    vi.stubEnv(name, variables[name]);
}

/** Opens tunnels to ports of this machine, or answers each with the status `refusal`. */
async function proxyServer(refusal) {
  const tunnels = [];
  const server = createServer().on('connect', ({ url }, near) => {
    tunnels.push(url);
    if (refusal) return void near.end(`HTTP/1.1 ${refusal} No\r\n\r\n`);
    const far = connect(Number(url.split(':')[1]), '127.0.0.1', () => near.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from.on('error', () => to.destroy()).pipe(to);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { tunnels, host: `127.0.0.1:${server.address().port}` };
}

describe('a proxy', () => {
  test.each([
    [1, (host) => ({ HTTP_PROXY: `http://${host}` })],
    [1, (host) => ({ http_proxy: host })],
    [1, (host) => ({ http_proxy: '', HTTP_PROXY: host, NO_PROXY: 'example.test' })],
    [0, (host) => ({ HTTP_PROXY: host, NO_PROXY: 'example.test, 127.0.0.1' })],
    [0, (host) => ({ HTTP_PROXY: host, no_proxy: '*' })],
    [0, (host) => ({ HTTPS_PROXY: host })],
  ])('carries %s request with %s', async (count, variables) => {
    const [proxy, server] = [await proxyServer(), await modelServer(() => 'hello')];
    setProxies(variables(proxy.host));
    expect(await clientFor('compatible', server).ask(question())).toBe('hello');
    expect(proxy.tunnels).toEqual(Array(count).fill(new URL(server.url).host));
  });

  test.each(['HTTPS_PROXY', 'https_proxy'])('in %s that refuses is named, and is not gone round', async (name) => {
    const [proxy, { url }] = [await proxyServer(407), await modelServer(() => 'hello')];
    setProxies({ [name]: `http://user:secret@${proxy.host}` });
    const greeting = clientFor('anthropic', { url: url.replace('http:', 'https:') }).greet();
    const { message } = await greeting.catch((error) => error);
    expect(message).toContain('the proxy answers HTTP 407');
    expect([message.includes('secret'), proxy.tunnels.length]).toEqual([false, 1]);
  });

  test('that is malformed is refused', () => {
    setProxies({ HTTPS_PROXY: 'http://user:secret@' });
    expect(() => clientFor('compatible', { url: 'http://127.0.0.1:1' })).toThrow(
      /^HTTPS_PROXY is no proxy's address.$/,
    );
  });

  test("carries embeddings, and a local model's download", async () => {
    const [proxy, url] = [await proxyServer(), await embeddingServer(() => [1])];
    hub.url = `${(await modelServer(() => '', 'compatible', { pages: { '/v1/weights': [[2]] } })).url}/weights`;
    setProxies({ HTTP_PROXY: proxy.host });
    expect(await embedderFrom({ embeddings: 'compatible:e', embeddingsUrl: url })(['text'])).toEqual([[1]]);
    expect(await embedderFrom({ embeddings: 'local:made/up' })(['text'])).toEqual([[2]]);
    expect(proxy.tunnels).toEqual([url, hub.url].map((each) => new URL(each).host));
  });
});

const at = ({ url }, path) => ({ url: url.replace(/\/v1$/, path) });

describe('Azure', () => {
  const DATED = 'api-version=2025-04-01-preview';
  const BEARER = `Bearer ${KEY}`;

  test.each([
    [`/openai/deployments/d/chat/completions?${DATED}`, `/openai/deployments/d/chat/completions?${DATED}`, undefined],
    ['/openai/deployments/d/', '/openai/deployments/d/chat/completions?api-version=2024-10-21', undefined],
    [`/openai?${DATED}`, `/openai/deployments/m/chat/completions?${DATED}`, undefined],
    [`/openai/responses?${DATED}`, `/openai/responses?${DATED}`, undefined],
    ['/openai/v1/', '/openai/v1/chat/completions', BEARER],
  ])('at %s is asked at %s', async (given, asked, authorization) => {
    const server = await modelServer(() => 'hello', 'openai');
    expect(await clientFor('openai', at(server, given)).ask(question())).toBe('hello');
    const [{ url, headers }] = server.requests;
    expect([url, headers['api-key'], headers.authorization]).toEqual([asked, KEY, authorization]);
  });

  test('gets an access token as a bearer token', async () => {
    const server = await modelServer(() => 'hello', 'openai');
    await clientFor('openai', at(server, '/openai/deployments/d'), {}, 'eyJmade.up.token').greet();
    expect([server.requests[0].key, server.requests[0].headers['api-key']]).toEqual(['eyJmade.up.token', undefined]);
  });

  test.each([
    [DATED, `/openai/responses?${DATED}`],
    ['api-version=2024-10-21', '/openai/v1/responses'],
  ])('with %s has a Responses-only deployment asked at %s', async (query, asked) => {
    const refusal = { status: 400, message: 'The chatCompletion operation does not work with the specified model.' };
    const server = await modelServer(({ body }) => (body.messages ? refusal : 'hello'), 'openai');
    expect(await clientFor('openai', at(server, `/openai/deployments/d?${query}`)).ask(question())).toBe('hello');
    expect(server.requests[1]).toMatchObject({ url: asked, body: { model: 'd', store: false } });
  });

  test('has a deployment of a reasoning model asked with max_completion_tokens', async () => {
    const refusal = { status: 400, message: "'max_tokens' is not supported here. Use 'max_completion_tokens'." };
    const server = await modelServer(({ body }) => (body.max_tokens ? refusal : 'hello'), 'openai');
    expect(await clientFor('openai', at(server, '/openai/deployments/d')).ask(question())).toBe('hello');
    expect(server.requests[1].body).toMatchObject({ max_completion_tokens: 8000 });
    expect(server.requests[1].body).not.toHaveProperty('store');
  });

  test('has a deployment for each model that is named, and takes no other query', () => {
    const resource = 'https://made-up.openai.azure.com';
    const read = (baseUrl) => endpointsFrom({ model: 'openai:a', strongModel: 'openai:b', baseUrl }, {});
    expect(read(`${resource}/openai/deployments/d?${DATED}`)).toMatchObject({
      cheap: { baseUrl: `${resource}/openai/deployments/d` },
      strong: { baseUrl: `${resource}/openai/deployments/b`, apiVersion: '2025-04-01-preview' },
    });
    expect(read(resource).strong.baseUrl).toBe(`${resource}/openai/v1`);
    expect(() => read(`${resource}?api-key=secret`)).toThrow('a query other than api-version');
  });
});

test.each([
  [404, 'This model is only supported in v1/responses.'],
  [400, 'This is not a chat model.'],
])(
  'a model that answers chat completions with %s is asked through Responses, which stores nothing',
  async (status, message) => {
    const server = await modelServer(({ body }) => (body.messages ? { status, message } : 'hello'), 'openai');
    const client = clientFor('openai', server);
    await client.greet();
    expect([await client.ask(question()), client.budget.requests]).toEqual(['hello', 2]);
    expect(server.requests.map(({ url, body }) => [url, body.store])).toEqual([
      ['/v1/chat/completions', false],
      ['/v1/responses', false],
      ['/v1/responses', false],
    ]);
  },
);

test("a compatible server never gets OpenAI's key", async () => {
  vi.stubEnv('OPENAI_API_KEY', KEY);
  const server = await modelServer(() => 'hello');
  expect(await clientFor('compatible', at(server, '/v1/responses'), {}, '').ask(question())).toBe('hello');
  expect(server.requests[0].headers).not.toHaveProperty('authorization');
});

test("embeddings go to the model's server if they share its provider and so its key", async () => {
  vi.stubEnv('HOLDFAST_API_KEY', KEY);
  const seen = [];
  const url = await embeddingServer(
    () => [1],
    ({ url: path, headers }) => (seen.push([path.replace(/.*?\/openai/, ''), headers['api-key']]), 200),
  );
  const baseUrl = at({ url }, '/openai/deployments/chat?api-version=2024-10-21').url;
  await embedderFrom({ model: 'compatible:chat', baseUrl, embeddings: 'compatible:e' })(['text']);
  expect(seen).toEqual([['/deployments/e/embeddings?api-version=2024-10-21', KEY]]);
});

test("a request's agent is closed, and its body still arrives whole", async () => {
  setProxies({});
  const close = vi.spyOn(EnvHttpProxyAgent.prototype, 'close');
  let open;
  const server = createServer((_, response) => {
    open = response;
    response.write('first ');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => {
    close.mockRestore();
    server.close();
  });
  await once(server, 'listening');
  const response = await download(`http://127.0.0.1:${server.address().port}/`);
  open.end('second');
  expect(await response.text()).toBe('first second');
  await close.mock.results[0].value;
  expect(close.mock.contexts[0].destroyed).toBe(true);
});
