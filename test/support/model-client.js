import { Client } from '../../src/llm/client/client.js';
import { endpointsFrom } from '../../src/llm/client/endpoint.js';
import { Provider } from '../../src/llm/client/provider.js';
import { llmSchema } from '../../src/build/llm-settings.js';
import { WIRES } from './model-server.js';

export const KEY = 'made-up-key-0123456789';

/** Reads its address as the command line does. */
export function clientFor(provider, { url }, settings = {}, key = KEY) {
  const { cheap } = endpointsFrom({ model: `${provider}:m`, baseUrl: url }, { [WIRES[provider].variable]: key });
  const transport = new Provider(cheap);
  return new Client({ cheap: transport, strong: transport }, llmSchema.parse(settings));
}

export const question = (slot = 0, functions = ['int f(void);']) => ({
  tier: 'cheap',
  slot: [slot],
  compose: () => ({ task: 'mined', fields: { library: 'x', functions, general: [] } }),
});
