// Sets a model to work on each focal method.
import pLimit from 'p-limit';
import pMap from 'p-map';
import { listedFunctions } from '../../../contracts/user.js';
import { withMocks } from '../../../emit/frameworks/mocks.js';
import { openBuilder } from '../../../suite/unit/builder.js';
import type { Client } from '../../client/client.js';
import type { Embedder } from '../../client/embedder.js';
import { ownName } from '../../../program/cpp-name.js';
import { isHeader } from '../../../program/language.js';
import { MethodBriefing } from '../../context/method-briefing.js';
import { passagesOf } from '../../context/passages.js';
import { byMeaning, byTerms } from '../../context/retrieval.js';
import { readUsers } from '../../context/sites.js';
import { uses } from '../../../build/llm-settings.js';
import type { TestSite } from '../../../exec/programs/site.js';
import { spellingsOf } from '../../../suite/unit/includes.js';
import type { UnitTarget } from '../../../suite/unit/target.js';
import type { Method } from '../../../source/index/facts.js';
import { Fixer } from './fixer.js';
import type { RemoteFixer } from './remote-fixer.js';
import { emptyTestFile, type FileStyle } from './print.js';
import { DraftTrials } from './trial.js';
import { type WriterTools, UnitTestWriter } from './writer.js';

const LONGEST_CHAIN = 4;

/** With GoogleMock, where there is one. */
export function styleFor({ library, api, available }: Pick<UnitTarget, 'library' | 'api' | 'available'>): FileStyle {
  return { library, api, available: (available && withMocks(available, library)) ?? available };
}

/** The nearest callers that a test can call, of a method that it cannot. */
function callersFor({ index, library }: UnitTarget, method: Method): Method[] {
  const isOpen = ({ access, declared }: Method): boolean =>
    access === 'public' ||
    (access === 'local' && library.headers.some(({ file }) => file.endsWith(`/${declared.file}`)));
  const rings = index.ringsAround([method], LONGEST_CHAIN).map((ring) => ring.filter(isOpen));
  return isOpen(method) ? [] : (rings.find((ring) => ring.length > 0) ?? []);
}

/** All that it takes to build a draft, and to mend it by rules. `site` is the sanitized one. */
export async function openFixer(
  stage: Pick<UnitTarget, 'library' | 'api' | 'available' | 'settings' | 'index'>,
  site: TestSite,
): Promise<{ trials: DraftTrials; fixer: Fixer }> {
  const { library, api, available, settings, index } = stage;
  const style = styleFor(stage);
  const trials = await DraftTrials.open(site, style, index, listedFunctions(api, settings, 'never_call').map(ownName));
  const spellings = spellingsOf(library);
  const knowledge = {
    index,
    spellingOf: (path: string) => spellings.get(path),
    isCpp: library.language === 'c++',
    approx: style.available?.framework.approx,
  };
  const hasMocks = available !== undefined && withMocks(available, library) !== undefined;
  return { trials, fixer: new Fixer(trials, knowledge, settings.llm, hasMocks) };
}

export async function openWriterTools(
  stage: UnitTarget,
  client: Client,
  embed: Embedder | undefined,
  executor?: RemoteFixer,
): Promise<WriterTools> {
  const { machine, library, api, settings, index, configuration, sites, focal, includes, focalCoverage: gauge } = stage;
  const style = styleFor(stage);
  const spellingOf = (path: string): string | undefined => includes.spellingOf(path);
  const isRetrieving = uses(settings.llm, 'intention');
  const passages = isRetrieving
    ? passagesOf(library, [...index.headers.keys(), ...index.methods.map(({ file }) => file)])
    : [];
  const rank = embed ? await byMeaning(passages, embed) : byTerms(passages);
  const users = isRetrieving ? await readUsers(machine, library, style.available, focal) : [];
  const [{ trials, fixer }, onCore] = [await openFixer(stage, sites.sanitized), pLimit(machine.jobs)];
  return {
    ...{ client, trials, fixer, executor, onCore, gauge, sites, settings: settings.llm },
    briefing: new MethodBriefing({ library, api, settings, index, configuration, rank, users, spellingOf }),
    measuring: await openBuilder(sites.measured, style.available),
  };
}

/** The most complex methods go first, since the budget may not last for all. The writers come back in the order of the focus. */
export async function writeWithModel(
  stage: UnitTarget,
  client: Client,
  embed: Embedder | undefined,
  signal: AbortSignal | undefined,
  onProgress: (done: number) => void,
  executor?: RemoteFixer,
): Promise<UnitTestWriter[]> {
  const { focal, testFiles: homes, includes, settings } = stage;
  const tools = await openWriterTools(stage, client, embed && ((texts) => embed(texts, signal)), executor);
  const plain = { ...tools.trials.style, available: undefined };
  const chosen = new Map<string, Promise<string[]>>();
  const writers = new Map<Method, UnitTestWriter>();
  signal?.addEventListener('abort', () => client.stop());
  const write = async (method: Method): Promise<void> => {
    if (signal?.aborted) return;
    const callers = callersFor(stage, method);
    const home = homes.of(method);
    const paths = [
      ...new Set(
        (callers.length > 0 ? callers.slice(0, 2) : [method]).flatMap(({ declared, file }) => [declared.file, file]),
      ),
    ];
    const headers = paths.filter((path) => isHeader(path) || path === method.declared.file);
    const key = headers.join();
    const print = (some: readonly string[]): string => emptyTestFile(plain, { ...home, includes: some });
    chosen.set(key, chosen.get(key) ?? tools.onCore(() => includes.choose(print, headers)));
    const writer = new UnitTestWriter(tools, method, { ...home, includes: (await chosen.get(key)) ?? [] });
    await writer.write(callers);
    client.unusable.throwIfAborted();
    onProgress(writers.set(method, writer).size);
  };
  await pMap(
    focal.toSorted((a, b) => b.complexity - a.complexity),
    write,
    { concurrency: settings.llm.concurrency },
  );
  return focal.flatMap((method) => writers.get(method) ?? []);
}
