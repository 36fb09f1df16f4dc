// Which bugs to try next, so that the cases come out even over type, length of context and depth.
import type { Random } from '../../../program/random.js';
import type { BugType, InjectionSite, BugSpecification } from '../bugs/bug-type.js';
import type { CaseRecord } from '../cases/case.js';
import { type Bucket, bucketOf, type TestContext, type ExecutionContexts, type ReachedFunction } from './contexts.js';

/** A slot gets so many candidates. If none gives a case, it is planned again. */
const TRIES = 3;

/** One bug type at one place. */
export interface InjectionCandidate {
  readonly key: string;
  readonly specification: BugSpecification;
  readonly target: ReachedFunction;
  /** The tests that may show it. */
  readonly contexts: readonly TestContext[];
  readonly buckets: ReadonlySet<Bucket>;
  /** Undefined where a model or an agent is to inject it. */
  readonly site?: InjectionSite;
}

/** One case that is wanted, and the candidates to try for it in turn. */
export interface CaseSlot {
  readonly bucket: Bucket;
  readonly depth: number;
  readonly candidates: readonly InjectionCandidate[];
}

export interface CaseMix {
  readonly lengths: readonly Bucket[];
  readonly depths: readonly number[];
}

/** A type that has no `sitesIn` may go into any function. */
export function candidatesFor(
  specification: BugSpecification & Partial<Pick<BugType, 'sitesIn'>>,
  contexts: ExecutionContexts,
  lengths: readonly Bucket[],
): InjectionCandidate[] {
  return contexts.functions.flatMap((target) => {
    const { routine, file, line } = target;
    const sites = specification.sitesIn
      ? routine
        ? specification.sitesIn(routine, contexts.routines)
        : []
      : [undefined];
    return sites.flatMap((site, index) => {
      const running = (site ? contexts.running(target, site.needs) : target.contexts).filter(({ functions }) =>
        lengths.includes(bucketOf(functions.length)),
      );
      const buckets = new Set(running.map(({ functions }) => bucketOf(functions.length)));
      const key = `${specification.id} ${file}:${line} ${site ? index : 'written'}`;
      return running.length > 0 ? { key, specification, target, site, buckets, contexts: running } : [];
    });
  });
}

const least = <T>(items: readonly T[], weightOf: (item: T) => number): T | undefined =>
  items.reduce<T | undefined>(
    (best, each) => (best === undefined || weightOf(each) < weightOf(best) ? each : best),
    undefined,
  );

/** `open` are the untried candidates of each type, and `misses` how many of each were tried in vain. */
export function planSlots(
  count: number,
  { lengths, depths }: CaseMix,
  made: readonly Pick<CaseRecord, 'pattern_id' | 'trace_bucket' | 'transform_depth'>[],
  open: ReadonlyMap<string, readonly InjectionCandidate[]>,
  misses: ReadonlyMap<string, number>,
  random: Random,
): CaseSlot[] {
  const left = new Map(random.shuffled([...open]).map(([type, candidates]) => [type, random.shuffled(candidates)]));
  const [planned, slots] = [[...made], [] as CaseSlot[]];
  const having = (key: keyof (typeof made)[number], value: unknown): number =>
    planned.filter((each) => each[key] === value).length;
  while (slots.length < count) {
    const types = [...left].filter(([, candidates]) => candidates.length > 0);
    const [type, candidates] = least(types, ([id]) => having('pattern_id', id) + (misses.get(id) ?? 0) / TRIES) ?? [];
    const reachable = lengths.filter((length) => candidates?.some(({ buckets }) => buckets.has(length)));
    const bucket = least(random.shuffled(reachable), (each) => having('trace_bucket', each));
    const depth = least(random.shuffled(depths), (each) => having('transform_depth', each));
    if (type === undefined || !candidates || bucket === undefined || depth === undefined) break;
    const chosen = candidates.filter(({ buckets }) => buckets.has(bucket)).slice(0, TRIES);
    left.set(
      type,
      candidates.filter((each) => !chosen.includes(each)),
    );
    planned.push({ pattern_id: type, trace_bucket: bucket, transform_depth: depth });
    slots.push({ bucket, depth, candidates: chosen });
  }
  return slots;
}
