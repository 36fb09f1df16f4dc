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
import type { Configuration } from '../../context/configuration.js';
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

/** All that it takes to build a draft, and to fix it by rules. `site` is the sanitized one. */
export async function openFixer(
  target: Pick<UnitTarget, 'library' | 'api' | 'available' | 'settings' | 'index'>,
  site: TestSite,
): Promise<{ trials: DraftTrials; fixer: Fixer }> {
  const { library, api, available, settings, index } = target;
  const style = styleFor(target);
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

/** The project, and what a prompt says of its build. */
type ConfiguredTarget = UnitTarget & { readonly configuration: Configuration };

interface WritingOptions {
  readonly client: Client;
  readonly embed?: Embedder | undefined;
  readonly remoteFixer?: RemoteFixer | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Is told how many methods are done. */
  readonly onProgress?: (done: number) => void;
}

export async function openWriterTools(
  target: ConfiguredTarget,
  { client, embed, remoteFixer, signal }: WritingOptions,
): Promise<WriterTools> {
  const { machine, library, api, settings, index, configuration, sites, focal, includes, focalCoverage } = target;
  const style = styleFor(target);
  const spellingOf = (path: string): string | undefined => includes.spellingOf(path);
  const isRetrieving = uses(settings.llm, 'intention');
  const passages = isRetrieving
    ? passagesOf(library, [...index.headers.keys(), ...index.methods.map(({ file }) => file)])
    : [];
  const rank = embed ? await byMeaning(passages, (texts) => embed(texts, signal)) : byTerms(passages);
  const users = isRetrieving ? await readUsers(machine, library, style.available, focal) : [];
  const [{ trials, fixer }, onCore] = [await openFixer(target, sites.sanitized), pLimit(machine.jobs)];
  return {
    ...{ client, trials, fixer, remoteFixer, onCore, focalCoverage, sites, settings: settings.llm },
    briefing: new MethodBriefing({ library, api, settings, index, configuration, rank, users, spellingOf }),
    measuring: await openBuilder(sites.measured, style.available),
  };
}

/** The most complex methods go first, since the budget may not last for all. The writers come back in the order of the focus. */
export async function writeWithModel(target: ConfiguredTarget, options: WritingOptions): Promise<UnitTestWriter[]> {
  const { focal, testFiles, includes, settings } = target;
  const { client, signal, onProgress } = options;
  const tools = await openWriterTools(target, options);
  const plain = { ...tools.trials.style, available: undefined };
  const chosen = new Map<string, Promise<string[]>>();
  const writers = new Map<Method, UnitTestWriter>();
  signal?.addEventListener('abort', () => client.stop());
  const write = async (method: Method): Promise<void> => {
    if (signal?.aborted) return;
    const callers = callersFor(target, method);
    const testFile = testFiles.of(method);
    const paths = [
      ...new Set(
        (callers.length > 0 ? callers.slice(0, 2) : [method]).flatMap(({ declared, file }) => [declared.file, file]),
      ),
    ];
    const headers = paths.filter((path) => isHeader(path) || path === method.declared.file);
    const key = headers.join();
    const print = (some: readonly string[]): string => emptyTestFile(plain, { ...testFile, includes: some });
    chosen.set(key, chosen.get(key) ?? tools.onCore(() => includes.choose(print, headers)));
    const writer = new UnitTestWriter(tools, method, { ...testFile, includes: (await chosen.get(key)) ?? [] });
    await writer.write(callers);
    client.unusable.throwIfAborted();
    writers.set(method, writer);
    onProgress?.(writers.size);
  };
  await pMap(
    focal.toSorted((a, b) => b.complexity - a.complexity),
    write,
    { concurrency: settings.llm.concurrency },
  );
  return focal.flatMap((method) => writers.get(method) ?? []);
}
