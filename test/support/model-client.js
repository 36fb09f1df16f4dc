import { setImmediate } from 'node:timers/promises';
import { Client } from '../../src/llm/client/client.js';
import { endpointsFrom } from '../../src/llm/client/endpoint.js';
import { Provider } from '../../src/llm/client/provider.js';
import { llmSchema } from '../../src/build/llm-settings.js';
import { taskOf, WIRES } from './model-server.js';

export const KEY = 'made-up-key-0123456789';

/** A clock on which a pause takes no time, and time passes only by pauses and by `expire`. */
export function virtualClock() {
  const deadlines = new Set();
  let time = 0;
  const passTo = (end) => {
    time = Math.max(time, end);
    for (const { at, controller } of deadlines) if (at <= time) controller.abort();
  };
  return {
    now: () => time,
    async sleep(ms) {
      const end = time + ms;
      await setImmediate();
      passTo(end);
    },
    within(ms, work) {
      const deadline = { at: time + ms, controller: new AbortController() };
      deadlines.add(deadline);
      return work(deadline.controller.signal).finally(() => deadlines.delete(deadline));
    },
    /** Moves on to the nearest deadline. */
    expire: () => passTo(Math.min(...[...deadlines].map(({ at }) => at))),
  };
}

/** A reply of `modelServer` that never comes, and so lasts until the client's deadline. */
export function stalled(clock) {
  clock.expire();
  return { stall: true };
}

/** Reads its address as the command line does. */
export function clientFor(provider, { url }, { clock = virtualClock(), ...settings } = {}, key = KEY) {
  const { cheap } = endpointsFrom({ model: `${provider}:m`, baseUrl: url }, { [WIRES[provider].variable]: key });
  const transport = new Provider(cheap);
  return new Client({ cheap: transport, strong: transport }, llmSchema.parse(settings), false, clock);
}

export const question = (slot = 0, functions = ['int f(void);']) => ({
  tier: 'cheap',
  slot: [slot],
  compose: () => ({ task: 'mined', fields: { library: 'x', functions, general: [] } }),
});

/** A client with no server. `reply` is as `modelServer`'s, and gives text. Answers are cached only under an `identity`. */
export function scriptedClient(reply, settings, identity) {
  const requests = [];
  const send = async ({ prompt }) => {
    requests.push({ task: taskOf(prompt), prompt });
    return { kind: 'answer', text: reply(requests.at(-1)) ?? '', inputTokens: 10, outputTokens: 5 };
  };
  const transport = { name: 'm', identity, send };
  const client = new Client({ cheap: transport, strong: transport }, { ...llmSchema.parse({}), ...settings });
  return { client, requests, of: (task) => requests.filter((each) => each.task === task) };
}
