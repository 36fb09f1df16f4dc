import { Client } from '../llm/client/client.js';
import { type Endpoint, endpointsFrom, type ModelFlags, nameOf } from '../llm/client/endpoint.js';
import { type ModelRequest, type Transport, tokensIn } from '../llm/client/transport.js';
import { libraryFolder } from '../build/discover.js';
import type { LlmSettings } from '../build/llm-settings.js';
import { loadSettings } from '../build/settings.js';
import { withScratch } from '../system/cache.js';
import { openProposer, searchWithModel } from './stages/model.js';
import { type Opening, openSites } from './stages/build.js';
import { openSubject } from './stages/analyze.js';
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
  const page = (endpoint: Endpoint): Transport => ({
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
  return { requests, client: new Client({ cheap: page(endpoints.cheap), strong: page(endpoints.strong) }, settings) };
}

/** Goes through a run with a blank model. */
export async function dryRun(opening: Opening & { readonly flags: ModelFlags }): Promise<DryRun> {
  const { client, requests } = blankModel(
    opening.flags,
    loadSettings(libraryFolder(opening.folder), opening.flags).llm,
  );
  const subject = await openSubject(opening);
  await client.greet();
  await withScratch(async (scratch) => {
    const [modelAccess, ended] = [{ client, isAwaited: true }, new AbortController()];
    const author = await openProposer(modelAccess, subject, await openSites(subject, scratch, opening.progress));
    opening.progress.status('Searching, to see what a model would be aimed at');
    const searching = searchWithModel(author, modelAccess, subject, { ...planFor(subject), signal: ended.signal });
    await Promise.all([searching, author.done().finally(() => ended.abort())]);
  });
  return { format: 1, requests };
}
