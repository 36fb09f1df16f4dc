// --dry-run: shows what would be sent to a model.
import { Client } from '../llm/client/client.js';
import { type Endpoint, endpointsFrom, type ModelFlags, nameOf } from '../llm/client/endpoint.js';
import { type ModelRequest, type Transport, tokensIn } from '../llm/client/transport.js';
import type { LlmSettings } from '../build/llm-settings.js';
import { withScratch } from '../system/cache.js';
import { openProposer, searchWithModel } from './model.js';
import { build, configure, type Opening, openSites } from './stages/build.js';
import { analyze, checkContractsFile } from './stages/analyze.js';
import { planFor } from './stages/search.js';

export interface DryRun {
  readonly format: 1;
  readonly requests: readonly (ModelRequest & { readonly model: string; readonly baseUrl: string })[];
}

/** A model that answers nothing, and keeps what it was sent. Nothing leaves the machine. */
export function blankModel(flags: ModelFlags, settings: LlmSettings): Pick<DryRun, 'requests'> & { client: Client } {
  const endpoints = endpointsFrom(flags, process.env);
  if (!endpoints) throw new Error('A dry run needs a model');
  const requests: DryRun['requests'][number][] = [];
  const recorder = (endpoint: Endpoint): Transport => ({
    name: nameOf(endpoint),
    send(request) {
      requests.push({ model: nameOf(endpoint), baseUrl: endpoint.baseUrl, ...request });
      return Promise.resolve({
        kind: 'answer',
        text: '',
        inputTokens: tokensIn(request.system + request.prompt),
        outputTokens: 0,
      });
    },
  });
  return {
    requests,
    client: new Client({ cheap: recorder(endpoints.cheap), strong: recorder(endpoints.strong) }, settings),
  };
}

/** Goes through a run with a blank model. */
export async function dryRun(opening: Opening & { readonly flags: ModelFlags }): Promise<DryRun> {
  const { flags, progress } = opening;
  const config = configure(opening);
  const { client, requests } = blankModel(flags, config.settings.llm);
  checkContractsFile(config);
  const subject = await analyze({ project: await build({ config, progress }), progress });
  await client.greet();
  await withScratch(async (scratch) => {
    const [modelAccess, ended] = [{ client, isAwaited: true }, new AbortController()];
    const proposer = await openProposer(modelAccess, subject, await openSites(subject, scratch, progress));
    progress.status('Searching, to see what a model would be aimed at');
    const searching = searchWithModel(proposer, modelAccess, subject, { ...planFor(subject), signal: ended.signal });
    await Promise.all([searching, proposer.done().finally(() => ended.abort())]);
  });
  return { format: 1, requests };
}
