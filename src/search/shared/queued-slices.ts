// Slices through a queue. The corpus and the contracts are large and change little, so each part is sent only once.
import {
  executorOf,
  type Queue,
  type SharedExecutor,
  type TaskRunner,
  type WorkerContext,
} from '../../distributed/tasks.js';
import { constantValues } from '../../program/api-spec.js';
import type { Contracts } from '../../program/contract.js';
import { contractsSchema } from '../../program/contract-schema.js';
import { storedSequences } from '../../program/stored-steps.js';
import type { SearchConstants, SliceExecutor, SliceResult, SliceSetup, SliceTask } from '../slice.js';
import { SliceRunner } from '../slice-runner.js';
import { constantsSchema, type QueuedSlice, textsSchema } from './messages.js';

/** The journal is begun anew once it has so many payloads, or once this share of its texts is no longer in use. */
const JOURNAL = { payloads: 200, waste: 0.75 };

/** The coordinator's end. It appends each new text of the corpus to a journal of payloads, and sends indexes into it. */
export function queuedSlices(
  queue: Queue,
  executor: SharedExecutor<QueuedSlice, SliceResult>,
  searchConstants: SearchConstants,
): SliceExecutor {
  const constants = queue.put(searchConstants);
  const [indexes, unfinished] = [new Map<string, number>(), new Set<Promise<SliceResult>>()];
  let journal: string[] = [];
  let sent: { readonly contracts: Contracts; readonly id: string } | undefined;

  const dropWhenUnused = (payloads: readonly string[]): void =>
    void Promise.allSettled(unfinished).then(() => payloads.forEach((id) => queue.drop(id)));

  const append = (texts: readonly string[]): void => {
    if (journal.length >= JOURNAL.payloads || texts.length < indexes.size * (1 - JOURNAL.waste)) {
      dropWhenUnused(journal);
      journal = [];
      indexes.clear();
    }
    const fresh = [...new Set(texts.filter((text) => !indexes.has(text)))];
    for (const text of fresh) indexes.set(text, indexes.size);
    if (fresh.length > 0) journal = [...journal, queue.put(fresh)];
  };

  const run = ({ slice: { corpus, dictionary, deadline, ...rest }, contracts }: SliceTask): Promise<SliceResult> => {
    if (sent?.contracts !== contracts) {
      dropWhenUnused(sent ? [sent.id] : []);
      sent = { contracts, id: queue.put(contracts) };
    }
    append([...corpus, ...dictionary]);
    const indexOf = (text: string): number => indexes.get(text) ?? 0;
    const result = executor.run({
      ...{ constants, contracts: sent.id, journal, corpus: corpus.map(indexOf), dictionary: dictionary.map(indexOf) },
      slice: { ...rest, deadline: deadline && queue.serverTime(deadline) },
    });
    unfinished.add(result);
    return result.finally(() => unfinished.delete(result));
  };

  const close = async (): Promise<void> => {
    await executor.close();
    for (const id of [constants, ...journal, ...(sent ? [sent.id] : [])]) queue.drop(id);
  };
  return executorOf({ run, close, cores: () => executor.cores, width: () => executor.width });
}

/** The worker's end, which puts each slice together again. */
export class QueuedSliceRunner implements TaskRunner<QueuedSlice, SliceResult> {
  private current: { readonly constants: SearchConstants; readonly runner: SliceRunner } | undefined;
  /** The last slice's sequences, which need no second check. */
  private checked = new Set<string>();

  constructor(
    private readonly built: Omit<SliceSetup, keyof SearchConstants>,
    private readonly context: WorkerContext,
  ) {}

  /** Replaces each malformed sequence by an empty one, so that the others keep their weights. */
  private wellFormed(texts: readonly string[]): string[] {
    const isSound = (text: string): boolean =>
      this.checked.has(text) || storedSequences([JSON.parse(text)], constantValues(this.built.api)).length > 0;
    const sound = texts.map((text) => (isSound(text) ? text : '[]'));
    this.checked = new Set(sound);
    return sound;
  }

  async run(task: QueuedSlice): Promise<SliceResult> {
    const [context, started] = [this.context, performance.now()];
    const [constants, contracts, ...parts] = await Promise.all([
      context.payload(task.constants, constantsSchema),
      context.payload(task.contracts, contractsSchema),
      ...task.journal.map((id) => context.payload(id, textsSchema)),
    ]);
    if (this.current?.constants !== constants) {
      await this.current?.runner.close();
      // By name, since a payload may hold more fields than its schema, and must not replace the harness.
      const { hints, choices, aim } = constants;
      this.current = { constants, runner: new SliceRunner({ ...this.built, hints, choices, aim }) };
    }
    const journal = parts.flat();
    const textAt = (index: number): string => journal[index] ?? '[]';
    const slice = {
      ...task.slice,
      corpus: this.wellFormed(task.corpus.map(textAt)),
      dictionary: task.dictionary.map(textAt),
      deadline: task.slice.deadline && context.localTime(task.slice.deadline),
    };
    return { ...(await this.current.runner.run({ slice, contracts })), ms: performance.now() - started };
  }
}
