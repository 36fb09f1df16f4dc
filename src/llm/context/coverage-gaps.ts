// Which branches of the library have been taken, and what is most worth aiming at.
import { join } from 'node:path';
import type { Counts, FileCounts } from '../../exec/coverage/counts.js';
import { withoutComments } from '../../program/c-source.js';
import { type Random, runningTotals } from '../../program/random.js';
import { identifiersIn } from '../../program/words.js';
import { addTo } from '../../program/lists.js';
import type { Library } from '../../build/library.js';
import { readBytes } from '../../system/files.js';

interface MeasuredFunction {
  readonly name: string;
  readonly file: string;
  readonly isStatic: boolean;
  readonly first: number;
  readonly last: number;
  readonly branches: readonly { readonly key: string; readonly line: number }[];
}

export interface Gap {
  readonly name: string;
  readonly file: string;
  /** The lines that hold a branch which was never taken. */
  readonly lines: readonly number[];
  readonly missed: number;
  /** The public functions from which the shortest chains of calls lead to it. */
  readonly entries: readonly string[];
}

const LONGEST_CHAIN = 6;
const MOST_ENTRIES = 4;
const MOST_GAPS = 8;
const LONGEST_EXCERPT = 45;

/** Each way of each condition. Its key is the same in every program. */
const branchesIn = (file: string, { instances }: FileCounts): { key: string; line: number; isTaken: boolean }[] =>
  instances
    .flatMap(({ conditions }) => [...conditions])
    .flatMap(
      ([
        key,
        {
          at: [line],
          counts,
        },
      ]) =>
        counts.flatMap((count, way) =>
          count === undefined ? [] : { key: `${file}:${key}:${way}`, line, isTaken: count > 0 },
        ),
    )
    .sort((a, b) => a.line - b.line);

export class CoverageGaps {
  private readonly taken = new Set<string>();
  private readonly aimed = new Map<string, number>();
  private readonly functions: MeasuredFunction[] = [];
  private readonly callers = new Map<string, string[]>();
  private readonly sources = new Map<string, string[]>();

  constructor(
    private readonly library: Library,
    private readonly isPublic: (name: string) => boolean,
  ) {}

  private addFile(file: string, counts: FileCounts): void {
    const text = readBytes(join(this.library.root, file));
    const [lines, code] = [text.split('\n'), withoutComments(text).split('\n')];
    const starts = counts.instances
      .map(({ symbol, isStatic, from: [first] }) => ({ name: symbol, isStatic, first }))
      .sort((a, b) => a.first - b.first);
    const branches = branchesIn(file, counts);
    this.sources.set(file, lines);
    starts.forEach(({ name, isStatic, first }, index) => {
      const next = starts[index + 1]?.first ?? lines.length + 1;
      const closing = code.findIndex((line, at) => at >= first - 1 && line.startsWith('}')) + 1;
      const last = closing > 0 && closing < next ? closing : next - 1;
      this.functions.push({
        name,
        file,
        isStatic,
        first,
        last,
        branches: branches.filter(({ line }) => line >= first && line <= last),
      });
      for (const callee of new Set(identifiersIn(code.slice(first - 1, last).join(' '))))
        addTo(this.callers, callee, name);
    });
  }

  /** Gives the functions and branches that a program reached, and whether any is new. */
  add(reached: Counts): { features: string[]; isNovel: boolean } {
    const features = [...reached].flatMap(([file, counts]) => {
      if (!this.sources.has(file)) this.addFile(file, counts);
      const entered = counts.instances.flatMap(({ symbol, count }) => (count > 0 ? `${file}:${symbol}` : []));
      return [...entered, ...branchesIn(file, counts).flatMap(({ key, isTaken }) => (isTaken ? [key] : []))];
    });
    const before = this.taken.size;
    for (const feature of features) this.taken.add(feature);
    return { features, isNovel: this.taken.size > before };
  }

  private entriesTo(names: readonly string[]): string[] {
    const seen = new Set(names);
    for (let [level, depth] = [names, 0]; level.length > 0 && depth < LONGEST_CHAIN; depth++) {
      if (level.some(this.isPublic)) return level.filter(this.isPublic).slice(0, MOST_ENTRIES);
      level = [...new Set(level.flatMap((each) => this.callers.get(each) ?? []))].filter((each) => !seen.has(each));
      for (const each of level) seen.add(each);
    }
    return [];
  }

  /** The functions with branches that were never taken, or that were never entered, the worst first. */
  gaps(): Gap[] {
    const byFile = new Map<string, string[]>();
    // A function that is called only through a table is most likely reached from whatever leads into its file.
    const entriesFor = (name: string, file: string): string[] => {
      const direct = this.entriesTo([name]);
      if (direct.length > 0) return direct;
      if (!byFile.has(file))
        byFile.set(
          file,
          this.entriesTo(
            this.functions.filter((each) => each.file === file && !each.isStatic).map((each) => each.name),
          ),
        );
      return byFile.get(file) ?? [];
    };
    return this.functions
      .flatMap(({ name, file, branches }): Gap[] => {
        const lines = branches.filter(({ key }) => !this.taken.has(key)).map(({ line }) => line);
        const missed = lines.length + Number(!this.taken.has(`${file}:${name}`));
        return missed === 0
          ? []
          : [{ name, file, missed, lines: [...new Set(lines)], entries: entriesFor(name, file) }];
      })
      .sort((a, b) => b.missed - a.missed);
  }

  /** A few gaps of one file. One that was aimed at before is less likely to come again. */
  aim(random: Random, onlyPublic: boolean): Gap[] {
    const gaps = this.gaps().filter(({ name }) => !onlyPublic || this.isPublic(name));
    const worth = ({ name, file, missed }: Gap): number =>
      (missed * (this.taken.has(`${file}:${name}`) ? 0.4 : 1)) / 4 ** (this.aimed.get(name) ?? 0);
    const { file } = gaps[random.weighted(runningTotals(gaps.map((gap) => worth(gap) ** 2)))] ?? {};
    const chosen = gaps
      .filter((gap) => gap.file === file)
      .sort((a, b) => worth(b) - worth(a))
      .slice(0, MOST_GAPS);
    for (const { name } of chosen) this.aimed.set(name, (this.aimed.get(name) ?? 0) + 1);
    return chosen;
  }

  /** The gap's source from shortly before its first missed branch, with those marked. */
  excerpt({ name, file, lines }: Gap): string {
    const { first = 1, last = 0 } = this.functions.find((each) => each.name === name && each.file === file) ?? {};
    const start = Math.max(first - 1, Math.min(...lines, last) - 12, 1);
    const shown = (this.sources.get(file) ?? [])
      .slice(start - 1, last)
      .map(
        (text, index) =>
          `${lines.includes(start + index) ? '>>' : '  '}${text
            .replace(/\s+/g, ' ')
            .replace(/[^\x20-\x7e]/g, '?')
            .slice(0, 140)}`,
      )
      .filter((text) => text.trim() !== '');
    return [`${file}, in ${name}:`, ...shown.slice(0, LONGEST_EXCERPT)].join('\n');
  }
}
