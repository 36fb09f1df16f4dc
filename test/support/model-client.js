import { setImmediate } from 'node:timers/promises';
import { Client } from '../../src/llm/client/client.js';
import { endpointsFrom } from '../../src/llm/client/endpoint.js';
import { Provider } from '../../src/llm/client/provider.js';
import { llmSchema } from '../../src/build/llm-settings.js';
import { WIRES } from './model-server.js';

export const KEY = 'made-up-key-0123456789';

/** A clock on which a pause takes no time, and a deadline passes only when `expire` is called. */
export function virtualClock() {
  const deadlines = new Set();
  let time = 0;
  return {
    now: () => time,
    async sleep(ms) {
      const end = time + ms;
      await setImmediate();
      time = Math.max(time, end);
    },
    within(ms, work) {
      const deadline = { at: time + ms, controller: new AbortController() };
      deadlines.add(deadline);
      return work(deadline.controller.signal).finally(() => deadlines.delete(deadline));
    },
    /** Moves on to the nearest deadline. */
    expire() {
      time = Math.max(time, Math.min(...[...deadlines].map(({ at }) => at)));
      for (const { at, controller } of deadlines) if (at <= time) controller.abort();
    },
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
