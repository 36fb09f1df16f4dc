// Steers the search toward the focal methods, in rounds, each aimed at what the earlier ones left.
import { relative } from 'node:path';
import type { ApiSpec } from '../../program/api-spec.js';
import { edgeOf } from '../../program/observation.js';
import { groupBy } from '../../program/lists.js';
import type { EdgePlace } from '../../exec/harness/edges.js';
import { type Aim, NEARNESS } from '../../search/aim/aim.js';
import { type SearchPlan, search } from '../../search/search.js';
import { type SearchResult, unsearched } from '../../search/result.js';
import type { EntryPoints } from './entry-points.js';
import type { Method } from '../../source/index/facts.js';
import type { SourceIndex } from '../../source/index/source-index.js';

const CALLER_RINGS = 2;
/** A round has at least this much, since each starts its workers and experiments anew. */
const ROUND = { seconds: 40, runs: 100_000, most: 4 };

/** The edges of each method. One with no line follows another of its function. */
export function edgesByMethod(
  root: string,
  methods: readonly Method[],
  places: readonly EdgePlace[],
): Map<Method, number[]> {
  const inFile = groupBy(methods, ({ file }) => file);
  const edges = new Map<Method, number[]>(methods.map((method) => [method, []]));
  let owners: Method[] = [];
  for (const { edge, file, line } of places) {
    if (line > 0)
      owners =
        inFile.get(relative(root, file))?.filter((each) => each.firstLine <= line && line <= each.lastLine) ?? [];
    for (const owner of owners) edges.get(owner)?.push(edge);
  }
  return edges;
}

export interface MethodMap {
  readonly index: SourceIndex;
  readonly entries: EntryPoints;
  readonly edges: ReadonlyMap<Method, readonly number[]>;
}

function aimAt({ index, entries, edges }: MethodMap, targets: readonly Method[], reached: ReadonlySet<number>): Aim {
  const size = 1 + [...edges.values()].reduce((most, own) => Math.max(most, own.at(-1) ?? 0), 0);
  const nearness = new Uint8Array(size);
  const mark = (methods: readonly Method[], level: number): void => {
    for (const edge of methods.flatMap((method) => edges.get(method) ?? [])) nearness[edge] = level;
  };
  mark(index.ringsAround(targets, CALLER_RINGS).flat(), NEARNESS.caller);
  mark(targets, NEARNESS.line);
  // A way in is listed more often, and so called more often, the more it has left to reach.
  const favourites = targets.flatMap((method) => {
    const left = edges.get(method)?.filter((edge) => !reached.has(edge)).length ?? 0;
    const ways = entries.to(method);
    return ways.length === 0
      ? []
      : Array.from({ length: Math.ceil(Math.sqrt(left)) }, (_, turn) => [
          ways[0],
          ways[(turn + 1) % ways.length],
        ]).flat();
  });
  const names = favourites.filter((name) => name !== undefined);
  return { nearness, regions: new Uint16Array(size), favourites: names, entries: [...new Set(names)] };
}

const edgesIn = ({ corpus }: SearchResult): Set<number> =>
  new Set(corpus.entries.flatMap(({ features }) => [...features].map(edgeOf)));

/** Joins the record of a round to that of those before it. Its corpus began from theirs. */
function joined(before: SearchResult, round: SearchResult): SearchResult {
  const { seconds = 0, sequences = 0 } = before.timeline.at(-1) ?? {};
  round.violationLog.merge(before.violationLog.entries());
  for (const [name, counts] of before.endings) if (!round.endings.has(name)) round.endings.set(name, counts);
  const later = round.timeline.map((each) => ({
    ...each,
    seconds: seconds + each.seconds,
    sequences: sequences + each.sequences,
  }));
  return { ...round, run: before.run + round.run, timeline: [...before.timeline, ...later] };
}

export async function searchToward(
  spec: ApiSpec,
  plan: SearchPlan,
  map: MethodMap,
  targets: readonly Method[],
): Promise<SearchResult> {
  const { budget } = plan;
  const fitting = 'seconds' in budget ? budget.seconds / ROUND.seconds : budget.runs / ROUND.runs;
  const rounds = Math.max(1, Math.min(ROUND.most, Math.floor(fitting)));
  const end = Date.now() + ('seconds' in budget ? budget.seconds * 1000 : 0);
  let state = unsearched(spec);
  for (let round = 0; round < rounds && !plan.signal?.aborted; round++) {
    const [before, reached] = [state, edgesIn(state)];
    const open = targets.filter((method) => map.edges.get(method)?.some((edge) => !reached.has(edge)));
    const share =
      'seconds' in budget
        ? { seconds: (end - Date.now()) / 1000 / (rounds - round) }
        : { runs: Math.floor((budget.runs - state.run) / (rounds - round)) };
    if (open.length === 0) break;
    const found = await search(state.spec, {
      ...plan,
      budget: share,
      seed: (plan.seed + round) % 2 ** 32,
      aim: aimAt(map, open, reached),
      seeds: round > 0 ? before.corpus.entries.map(({ sequence }) => sequence.steps) : (plan.seeds ?? []),
      earlierViolations: round > 0 ? undefined : plan.earlierViolations,
      onProgress: (now) => plan.onProgress?.({ ...now, spec: now.spec, corpus: now.corpus, run: before.run + now.run }),
    });
    state = joined(before, found);
  }
  return state;
}
