// What makes a function a stage: it takes one record of inputs, and its time goes into the job's summary.

/** A summary's `seconds`, to a tenth. */
export type Seconds = Readonly<Record<'build' | 'search' | 'finish', number>>;

/** The key of `seconds` that each stage counts toward. */
const COUNTED_AS = {
  build: 'build',
  analyze: 'build',
  search: 'search',
  select: 'finish',
  triage: 'finish',
  verify: 'finish',
  write: 'finish',
} as const;

type StageName = keyof typeof COUNTED_AS;

/** Times the stages of one job. The time between two stages counts toward the later one, so the sum is the whole job's. */
export class Stopwatch {
  private readonly ms = { build: 0, search: 0, finish: 0 };
  private last = performance.now();
  private running = 0;

  /** A stage that runs inside another counts toward the outer one. */
  async time<T>(name: StageName, work: () => Promise<T>): Promise<T> {
    this.running++;
    try {
      return await work();
    } finally {
      if (--this.running === 0) this.addElapsed(COUNTED_AS[name]);
    }
  }

  private addElapsed(key: keyof Seconds): void {
    const start = this.last;
    this.last = performance.now();
    this.ms[key] += this.last - start;
  }

  /** The time since the last stage ended counts as `finish`. */
  get seconds(): Seconds {
    const rounded = (ms: number): number => Math.round(ms / 100) / 10;
    const { build, search, finish } = this.ms;
    return { build: rounded(build), search: rounded(search), finish: rounded(finish + performance.now() - this.last) };
  }
}

/** Declares a stage. It is timed when its input has a stopwatch, as a job's has. */
export function stage<Input, Output>(
  name: StageName,
  work: (input: Input) => Promise<Output>,
): (input: Input & { readonly stopwatch?: Stopwatch }) => Promise<Output> {
  return (input) => input.stopwatch?.time(name, () => work(input)) ?? work(input);
}
