// What llvm-cov says of the focal methods: for one test, and for all that are kept.
import { resolve } from 'node:path';
import type { Counts, Region } from '../../exec/coverage/counts.js';
import { Profile } from '../../exec/coverage/measure.js';
import { coverageByFile, type FileCoverage, tallyFor } from '../../exec/coverage/tally.js';
import type { TestProgram } from '../../exec/programs/program.js';
import type { TestSite } from '../../exec/programs/site.js';
import type { Body, Point } from '../../program/body.js';
import { type Coverage, totalCoverage } from '../../program/share.js';
import { groupBy } from '../../program/lists.js';
import type { Method } from '../../source/index/facts.js';

/** For each method, its coverage points (regions, and the ways of its branches) and whether each was reached. A template's instances count as one. */
export type Points = Map<Method, Map<string, boolean>>;

export interface TestCoverage {
  readonly program: TestProgram;
  readonly profile: Profile;
  readonly points: Points;
  /** The stretches of the test's own file that did not run. */
  readonly idle: readonly Region[];
}

export interface KeptCoverage {
  readonly methods: ReadonlyMap<Method, Coverage>;
  /** Of all the project's own files that hold code. */
  readonly files: Readonly<Record<string, FileCoverage>>;
}

/** Whether the code at this offset of the test's file ran. */
export function hasRun({ idle }: TestCoverage, source: string, offset: number): boolean {
  const lines = source.slice(0, offset).split('\n');
  const past = ([line, column]: Point): number =>
    lines.length - line || Buffer.byteLength(lines.at(-1) ?? '') + 1 - column;
  // A system's macro has no region of its own, but the gap before it has its count, so a gap includes its end.
  return !idle.some(({ kind, from, to }) => past(from) >= 0 && past([to[0], to[1] + Number(kind === 'gap')]) < 0);
}

export class FocalCoverage {
  private readonly inFile: ReadonlyMap<string, readonly Method[]>;

  /** The site's variant is the measured one. */
  constructor(
    private readonly site: TestSite,
    private readonly focal: readonly Method[],
    private readonly bodies: readonly Body[],
  ) {
    this.inFile = groupBy(focal, (method) => this.pathOf(method));
  }

  private pathOf({ file }: Method): string {
    return resolve(this.site.library.root, file);
  }

  private pointsIn(counts: Counts): Points {
    const points: Points = new Map();
    for (const [file, { instances }] of counts)
      for (const { from, regions, conditions } of instances) {
        const method = this.inFile.get(file)?.findLast((each) => each.firstLine <= from[0] && from[0] <= each.lastLine);
        if (!method) continue;
        const own = points.get(method) ?? new Map<string, boolean>();
        const note = (point: string, count = 0): void => void own.set(point, count > 0 || own.get(point) === true);
        points.set(method, own);
        for (const { kind, macro, count, ...span } of regions)
          if (kind === 'code') note(`${macro} ${[...span.from, ...span.to].join()}`, count);
        for (const [key, ways] of conditions) ways.counts.forEach((count, way) => note(`${key} way ${way}`, count));
      }
    return points;
  }

  /** Runs one test of a program that was built with coverage. Undefined if it fails there. */
  async probe(program: TestProgram, tests: readonly string[]): Promise<TestCoverage | undefined> {
    const profile = await Profile.open(this.site);
    if (!(await program.passes(tests, profile.conditions())) || (await profile.files()).length === 0) return undefined;
    const counts = await profile.functionCounts(program, [...this.inFile.keys()]);
    const idle = (counts.get(program.file)?.instances ?? [])
      .flatMap(({ regions }) => regions)
      .filter(({ kind, macro, count }) => count === 0 && macro === 0 && kind !== 'skipped');
    return { program, profile, idle, points: this.pointsIn(counts) };
  }

  /** `blank` is the run of a program that calls nothing, and shows the code that no test reached. */
  async measure(blank: TestCoverage, kept: readonly TestCoverage[]): Promise<KeptCoverage> {
    const programs = [...new Set([...kept, blank].map(({ program }) => program))];
    const [first = blank.profile, ...more] = kept.map(({ profile }) => profile);
    const tally = tallyFor(this.site.library, await first.counts(programs, more), this.bodies);
    const byKey = new Map(tally.bodies.map(({ body, coverage }) => [body.key, coverage]));
    return {
      methods: new Map(this.focal.map((method) => [method, byKey.get(method.keys[0] ?? '') ?? totalCoverage([])])),
      files: coverageByFile(tally),
    };
  }
}

/** What the tests so far have covered. */
export class CoveredSoFar {
  private readonly taken = new Map<Method, Set<string>>();
  private readonly known = new Map<Method, Set<string>>();

  /** The methods in which a test would cover something new, each with how much. */
  newPoints({ points }: TestCoverage): [Method, string[]][] {
    return [...points]
      .map(([method, own]): [Method, string[]] => [
        method,
        [...own].filter(([point, isTaken]) => isTaken && !this.taken.get(method)?.has(point)).map(([point]) => point),
      ])
      .filter(([, fresh]) => fresh.length > 0);
  }

  add(probed: TestCoverage): void {
    for (const [method, fresh] of this.newPoints(probed)) {
      this.taken.set(method, new Set([...(this.taken.get(method) ?? []), ...fresh]));
      this.known.set(
        method,
        new Set([...(this.known.get(method) ?? []), ...(probed.points.get(method)?.keys() ?? [])]),
      );
    }
  }

  isWhole(method: Method): boolean {
    return this.taken.has(method) && this.taken.get(method)?.size === this.known.get(method)?.size;
  }
}
