// Makes an aim from targets, by their distance in the call graph.
import { type Aim, NEARNESS } from './aim.js';
import type { AimTarget } from './changes.js';
import type { CodeMap } from './code-map.js';

/** An edge begins a block, which may start a few lines above the line that matters. */
const REACH = { above: 4, below: 2 };
const CALLER_RINGS = 2;
const MOST_FAVOURITES = 16;

/** `named` are functions of the API to favour besides those that lead to the targets. */
export function aimAt(map: CodeMap, targets: readonly AimTarget[], named: readonly string[] = []): Aim {
  const size = 1 + map.routines.reduce((most, { edges }) => Math.max(most, edges.at(-1)?.edge ?? 0), 0);
  const [nearness, regions] = [new Uint8Array(size), new Uint16Array(size)];
  const routines = targets.map(({ routine }) => routine);
  for (const { edges } of map.rings(routines, (each) => map.usersOf(each), CALLER_RINGS).flat())
    for (const { edge } of edges) nearness[edge] = NEARNESS.caller;
  for (const [index, { routine, lines }] of targets.entries())
    for (const { edge, line } of routine.edges) {
      const isClose = lines.some((each) => each - REACH.above <= line && line <= each + REACH.below);
      nearness[edge] = isClose ? NEARNESS.line : NEARNESS.function;
      regions[edge] = index + 1;
    }
  // Each target gets its nearest entries before any gets its farther ones.
  const ranked = routines
    .flatMap((routine) => map.entriesTo([routine]).map((name, rank) => ({ name, rank })))
    .sort((a, b) => a.rank - b.rank);
  const entries = ranked.filter(({ rank }, index) => rank === 0 || index < MOST_FAVOURITES).map(({ name }) => name);
  const all = [...new Set([...named, ...ranked.map(({ name }) => name)])];
  return { nearness, regions, favourites: [...new Set([...named, ...entries])], entries: all };
}
