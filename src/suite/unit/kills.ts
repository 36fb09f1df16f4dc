// Of the tests that add no coverage, finds those that kill a mutant of a focal method which the others leave alive.
import { copyFile } from 'node:fs/promises';
import { dirname, extname, join, relative } from 'node:path';
import pMap from 'p-map';
import type { ProgramBuilder } from '../../exec/programs/build.js';
import { askReader } from '../../source/ask-reader.js';
import type { Mutant } from '../../program/mutant.js';
import { type TestGroup, Scorer } from '../mutants/scoring.js';
import { sampleOf, switchUnit } from '../../exec/switched.js';
import { contentId } from '../../program/content-id.js';
import { LENIENT } from '../../build/flags.js';
import { runTool, type Variant } from '../../build/variants.js';
import type { TestProgram } from '../../exec/programs/program.js';
import type { TestSite } from '../../exec/programs/site.js';
import { cached } from '../../system/cache.js';
import { JobError } from '../../system/errors.js';
import type { Method } from '../../source/index/facts.js';

/** Each costs a run of the tests that reach it. */
const SAMPLE = { each: 30, most: 300 };

/** A test of a program that a builder has built with coverage. */
export interface MeasuredTest {
  readonly name: string;
  readonly builder: ProgramBuilder;
  readonly program: TestProgram;
}

/** Objects that stand in for the library's own. Only source files are mutated, and not one that a test may include. */
async function mutated(
  { machine, library }: TestSite,
  focal: readonly Method[],
  seed: number,
): Promise<{ objects: string[]; mutants: Mutant[] }> {
  const pathOf = ({ file }: { file: string }): string => relative(library.root, file);
  const units = library.units.filter(
    (unit) => !library.mains.includes(unit.file) && focal.some(({ file }) => file === pathOf(unit)),
  );
  const folder = join(library.home, `switches-${contentId([focal.map(({ keys }) => keys), seed])}`);
  return cached(folder, async () => {
    const sites = await askReader(machine, library, 'sites', units);
    const all = units
      .flatMap((unit, index) => (sites[index] ?? []).map((site) => ({ ...site, file: pathOf(unit), original: '' })))
      .filter(
        (site) =>
          site.operator !== 'probe' &&
          focal.some(({ file, start, end }) => file === site.file && start <= site.start && site.end <= end),
      )
      .map((site, index) => ({ ...site, id: index + 1 }));
    const sample = sampleOf(all, Math.min(SAMPLE.most, SAMPLE.each * focal.length), seed);
    const build = async (
      unit: (typeof units)[number],
      index: number,
    ): Promise<{ objects: string[]; mutants: Mutant[] }> => {
      const own = sample.filter(({ file }) => file === pathOf(unit));
      if (own.length === 0) return { objects: [], mutants: [] };
      const copy = {
        ...unit,
        file: join(folder, `${index}${extname(unit.file)}`),
        flags: [`-iquote${dirname(unit.file)}`, ...unit.flags],
      };
      await copyFile(unit.file, copy.file);
      const mutants = await switchUnit(machine, library, copy, own).catch(unlessFault([]));
      const { ok } = await runTool(machine, library, folder, [
        machine.toolchain.clang,
        '-c',
        ...copy.flags,
        ...LENIENT,
        copy.file,
        '-o',
        `${index}.o`,
      ]);
      return ok ? { objects: [join(folder, `${index}.o`)], mutants } : { objects: [], mutants: [] };
    };
    const built = await pMap(units, build, { concurrency: machine.jobs });
    return { objects: built.flatMap(({ objects }) => objects), mutants: built.flatMap(({ mutants }) => mutants) };
  });
}

/** Where mutants cannot be built or reached, a test merely kills none. */
function unlessFault<T>(instead: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof JobError) return instead;
    throw error;
  };
}

/** `site` is the optimised one, whose archive gives way to the mutated objects. */
export async function killers<T extends MeasuredTest>(
  site: TestSite,
  focal: readonly Method[],
  seed: number,
  kept: readonly T[],
  spare: readonly T[],
): Promise<T[]> {
  const { objects, mutants } = spare.length > 0 ? await mutated(site, focal, seed) : { objects: [], mutants: [] };
  if (mutants.length === 0) return [];
  const { machine, folder } = site;
  const link = ['-fprofile-instr-generate', '-fuse-ld=lld', '-no-pie', ...objects, ...site.variant.link];
  const variant: Variant = { ...site.variant, compiler: machine.toolchain.clang, flags: [], link };
  const sources = [...new Map([...kept, ...spare].map(({ program, builder }) => [program, builder]))];
  const relinked = new Map(
    await pMap(sources, async ([program, builder]) => [program, await builder.link([program.file], variant)] as const, {
      concurrency: machine.jobs,
    }),
  );
  const survivors = async (tests: readonly T[], alive: readonly Mutant[]): Promise<readonly Mutant[]> => {
    const groups = [...relinked].flatMap(([source, { program }]): TestGroup[] => {
      const names = tests.flatMap((test) => (test.program === source ? test.name : []));
      return program && names.length > 0
        ? [{ tests: names, passes: (some, conditions) => program.passes(some, conditions) }]
        : [];
    });
    const scorer = await Scorer.prepare(groups, folder, machine.jobs).catch(unlessFault(undefined));
    const fates = (await scorer?.fates(alive)) ?? [];
    return alive.filter((_, index) => fates[index] !== 'killed');
  };
  let alive = await survivors(kept, mutants);
  const found: T[] = [];
  for (const test of spare) {
    const left = alive.length > 0 ? await survivors([test], alive) : alive;
    if (left.length < alive.length) found.push(test);
    alive = left;
  }
  return found;
}
