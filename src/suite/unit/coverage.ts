// What llvm-cov says of the focal methods: for one test, and for all that are kept.
import { readdir } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Body } from '../../program/body.js';
import { type Exported, type Functions, RegionKind } from '../../exec/coverage/counts.js';
import {
  type Coverage,
  countsIn,
  exportCoverage,
  type FileCoverage,
  llvmTool,
  readRecords,
  tallyFor,
  totalCoverage,
} from '../../exec/coverage/measure.js';
import { lcovRecordsOf } from '../../exec/coverage/tally.js';
import type { TestProgram } from '../../exec/programs/program.js';
import type { TestSite } from '../../exec/programs/site.js';
import { freshFolder } from '../../system/files.js';
import type { Method } from '../../source/index/facts.js';

/** For each method, its regions and the ways of its branches, and whether each was taken. A template's instances count as one. */
export type Points = Map<Method, Map<string, boolean>>;

export interface Probed {
  readonly program: TestProgram;
  /** The file of its counts. */
  readonly profile: string;
  readonly points: Points;
  /** The stretches of the test's own file that did not run: line and column of the start, and of the end. */
  readonly idle: readonly (readonly number[])[];
}

export interface Measured {
  readonly methods: ReadonlyMap<Method, Coverage>;
  /** Of all the project's own files that hold code. */
  readonly files: Readonly<Record<string, FileCoverage>>;
}

/** Whether the code at this offset of the test's file ran. */
export function hasRun({ idle }: Probed, source: string, offset: number): boolean {
  const lines = source.slice(0, offset).split('\n');
  const from = (line = 0, column = 0): number =>
    lines.length - line || Buffer.byteLength(lines.at(-1) ?? '') + 1 - column;
  return !idle.some(([line, column, endLine, endColumn]) => from(line, column) >= 0 && from(endLine, endColumn) < 0);
}

export class Gauge {
  private readonly inFile = new Map<string, Method[]>();

  /** The site's variant is the measured one. */
  constructor(
    private readonly site: TestSite,
    private readonly focal: readonly Method[],
    private readonly bodies: readonly Body[],
  ) {
    for (const method of focal)
      this.inFile.set(this.pathOf(method), [...(this.inFile.get(this.pathOf(method)) ?? []), method]);
  }

  private pathOf({ file }: Method): string {
    return resolve(this.site.library.root, file);
  }

  private async functionsIn(profile: string, programs: readonly TestProgram[]): Promise<Functions> {
    // Only the functions are read, and naming one file keeps the rest of the export short.
    const options = ['-skip-expansions', '-num-threads=1', ...[...this.inFile.keys()].slice(0, 1)];
    return (
      (JSON.parse(await exportCoverage(this.site, profile, programs, ...options)) as Exported).data[0]?.functions ?? []
    );
  }

  private pointsIn(functions: Functions): Points {
    const points: Points = new Map();
    for (const { filenames, regions, branches = [] } of functions) {
      const [line = 0] = regions[0] ?? [];
      const method = this.inFile
        .get(resolve(filenames[0] ?? ''))
        ?.findLast((each) => each.firstLine <= line && line <= each.lastLine);
      if (!method) continue;
      const own = points.get(method) ?? new Map<string, boolean>();
      const note = (point: string, count = 0): void => void own.set(point, count > 0 || own.get(point) === true);
      points.set(method, own);
      for (const region of regions)
        if (region[7] === RegionKind.code) note(`${region[5]} ${region.slice(0, 4).join()}`, region[4]);
      for (const branch of branches) {
        note(`${branch[6]} ${branch.slice(0, 4).join()} T`, branch[4]);
        note(`${branch[6]} ${branch.slice(0, 4).join()} F`, branch[5]);
      }
    }
    return points;
  }

  private async merged(profiles: readonly string[]): Promise<string> {
    const path = join(await freshFolder(this.site.folder, 'counts-'), 'all.profdata');
    await llvmTool(this.site, 'llvm-profdata', 'merge', '-sparse', '-o', path, ...profiles);
    return path;
  }

  /** Runs one test of a program that was built with coverage. Undefined if it fails there. */
  async probe(program: TestProgram, tests: readonly string[]): Promise<Probed | undefined> {
    const folder = await freshFolder(this.site.folder, 'counts-');
    const conditions = {
      env: { LLVM_PROFILE_FILE: join(folder, '%m.profraw') },
      write: [folder],
      seconds: this.site.seconds,
    };
    const raw = (await program.passes(tests, conditions)) ? await readdir(folder) : [];
    if (raw.length === 0) return undefined;
    const profile = await this.merged(raw.map((name) => join(folder, name)));
    const functions = await this.functionsIn(profile, [program]);
    const idle = functions
      .filter(({ filenames }) => basename(filenames[0] ?? '') === program.file)
      .flatMap(({ regions }) => regions)
      .filter(([, , , , count, file, , kind]) => count === 0 && file === 0 && kind !== RegionKind.skipped)
      // A system's macro has no stretch of its own, but the gap before it has its count.
      .map((region) => region.slice(0, 4).with(3, (region[3] ?? 0) + Number(region[7] === RegionKind.gap)));
    return { program, profile, idle, points: this.pointsIn(functions) };
  }

  /** `blank` is the run of a program that calls nothing, and shows the code that no test reached. */
  async measure(blank: Probed, kept: readonly Probed[]): Promise<Measured> {
    const programs = [...new Set([...kept, blank].map(({ program }) => program))];
    const profile = await this.merged((kept.length > 0 ? kept : [blank]).map((each) => each.profile));
    const tally = tallyFor(this.site.library, await countsIn(this.site, profile, programs), this.bodies);
    const byKey = new Map(tally.bodies.map(({ body, coverage }) => [body.key, coverage]));
    return {
      methods: new Map(this.focal.map((method) => [method, byKey.get(method.keys[0] ?? '') ?? totalCoverage([])])),
      files: readRecords(lcovRecordsOf(tally)),
    };
  }
}

/** What the tests so far have covered. */
export class Covered {
  private readonly taken = new Map<Method, Set<string>>();
  private readonly known = new Map<Method, Set<string>>();

  /** The methods in which a test would cover something new, each with how much. */
  news({ points }: Probed): [Method, string[]][] {
    return [...points]
      .map(([method, own]): [Method, string[]] => [
        method,
        [...own].filter(([point, isTaken]) => isTaken && !this.taken.get(method)?.has(point)).map(([point]) => point),
      ])
      .filter(([, fresh]) => fresh.length > 0);
  }

  add(probed: Probed): void {
    for (const [method, fresh] of this.news(probed)) {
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
