// The two ends of a search that is shared through a queue.
import type { Contracts } from '../../program/contract.js';
import { contractsSchema } from '../../program/contract-schema.js';
import { storedSequences } from '../../program/stored-steps.js';
import { constantValues } from '../../program/api-spec.js';
import type { Queue, SharedExecutor, TaskRunner, WorkerContext } from '../../distributed/tasks.js';
import type { SliceResult, Slice } from '../slice.js';
import { type SliceSetup, Slicer, type Slicing } from '../slicer.js';
import { type SearchConstants, premisesSchema, type SliceTask, textsSchema } from './messages.js';

/** The journal begins anew once it has so many payloads, or once this share of it is of no more use. */
const JOURNAL = { payloads: 200, waste: 0.75 };

export class SharedSlicing implements Slicing {
  private readonly premises: string;
  private contracts: { readonly value: Contracts; readonly id: string } | undefined;
  private journal: string[] = [];
  private readonly places = new Map<string, number>();
  private readonly open = new Set<Promise<SliceResult>>();

  constructor(
    private readonly queue: Queue,
    private readonly executor: SharedExecutor<SliceTask, SliceResult>,
    { hints, choices, aim }: SearchConstants,
  ) {
    this.premises = queue.put({ hints, choices, aim } satisfies SearchConstants);
  }

  get width(): number {
    return this.executor.width;
  }

  /** Once the slices that may need them have ended. */
  private retire(payloads: readonly string[]): void {
    void Promise.allSettled(this.open).then(() => payloads.forEach((id) => this.queue.drop(id)));
  }

  /** Sends only what is new. */
  private record(texts: readonly string[]): void {
    const { places } = this;
    if (this.journal.length >= JOURNAL.payloads || texts.length < places.size * (1 - JOURNAL.waste)) {
      this.retire(this.journal);
      this.journal = [];
      places.clear();
    }
    const fresh = [...new Set(texts.filter((text) => !places.has(text)))];
    for (const text of fresh) places.set(text, places.size);
    if (fresh.length > 0) this.journal = [...this.journal, this.queue.put(fresh)];
  }

  run({ corpus, dictionary, deadline, ...rest }: Slice, contracts: Contracts): Promise<SliceResult> {
    if (this.contracts?.value !== contracts) {
      this.retire(this.contracts ? [this.contracts.id] : []);
      this.contracts = { value: contracts, id: this.queue.put(contracts) };
    }
    this.record([...corpus, ...dictionary]);
    const placeOf = (text: string): number => this.places.get(text) ?? 0;
    const delta = this.executor.run({
      ...{ premises: this.premises, contracts: this.contracts.id, journal: this.journal },
      ...{ corpus: corpus.map(placeOf), dictionary: dictionary.map(placeOf) },
      slice: { ...rest, deadline: deadline && this.queue.serverTime(deadline) },
    });
    this.open.add(delta);
    return delta.finally(() => this.open.delete(delta));
  }

  close(): Promise<void> {
    this.executor.withdraw();
    for (const id of [this.premises, ...this.journal, ...(this.contracts ? [this.contracts.id] : [])])
      this.queue.drop(id);
    return Promise.resolve();
  }
}

export class SliceRunner implements TaskRunner<SliceTask, SliceResult> {
  private current: { readonly premises: SearchConstants; readonly slicer: Slicer } | undefined;
  /** Those of the last slice. */
  private checked = new Set<string>();
  private readonly constants: ReadonlyMap<string, number>;

  constructor(
    private readonly built: Omit<SliceSetup, keyof SearchConstants>,
    private readonly place: WorkerContext,
  ) {
    this.constants = constantValues(built.api);
  }

  /** A sequence that is not well formed becomes an empty one. */
  private wellFormed(texts: readonly string[]): string[] {
    const isSound = (text: string): boolean =>
      this.checked.has(text) || storedSequences([JSON.parse(text)], this.constants).length > 0;
    const sound = texts.map((text) => (isSound(text) ? text : '[]'));
    this.checked = new Set(sound);
    return sound;
  }

  async run(task: SliceTask): Promise<SliceResult> {
    const [place, started] = [this.place, performance.now()];
    const [premises, contracts, ...parts] = await Promise.all([
      place.payload(task.premises, premisesSchema),
      place.payload(task.contracts, contractsSchema),
      ...task.journal.map((id) => place.payload(id, textsSchema)),
    ]);
    if (this.current?.premises !== premises) {
      await this.current?.slicer.close();
      const { hints, choices, aim } = premises;
      this.current = { premises, slicer: new Slicer({ ...this.built, hints, choices, aim }) };
    }
    const [journal, { deadline }] = [parts.flat(), task.slice];
    const textAt = (index: number): string => journal[index] ?? '[]';
    const corpus = this.wellFormed(task.corpus.map(textAt));
    const delta = await this.current.slicer.run(
      {
        ...task.slice,
        corpus,
        dictionary: task.dictionary.map(textAt),
        deadline: deadline && place.localTime(deadline),
      },
      contracts,
    );
    return { ...delta, ms: performance.now() - started };
  }
}
