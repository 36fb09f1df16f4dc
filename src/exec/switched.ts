// One build of the library that holds all its mutants, each behind a switch that is turned on at run time (mutant schemata).
import { realpathSync } from 'node:fs';
import { cp, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import pMap from 'p-map';
import { askReader } from '../source/ask-reader.js';
import { contentId } from '../program/content-id.js';
import { lineFinder } from '../program/c-source.js';
import { LENIENT, type Unit } from '../build/flags.js';
import type { Library } from '../build/library.js';
import { runTool } from '../build/variants.js';
import { cached } from '../system/cache.js';
import { firstError, parseDiagnostics } from '../system/diagnostics.js';
import { JobError } from '../system/errors.js';
import { isInside, packageFile, readBytes } from '../system/files.js';
import type { Machine } from '../system/machine.js';
import { MOST_SWITCHES, type Mutant, oneLine, type MutationSite, withSwitches } from '../program/mutant.js';

export interface Switched<Site = unknown> {
  /** A copy, whose own sources hold the switches. */
  readonly library: Library;
  /** The mutants, and the probes, which change nothing and only show that their line ran. */
  readonly switches: readonly (Mutant & Site)[];
  readonly mutants: readonly (Mutant & Site)[];
}

const LONGEST_SHOWN = 80;

/** The lines that define the constants which a line names, and those that they name in turn. */
function constantsBehind(lines: readonly string[], line: number, found = new Set<number>()): Set<number> {
  for (const name of new Set(lines[line - 1]?.match(/\b[A-Za-z_]\w*/g))) {
    const definition = new RegExp(`\\bconst(expr)?\\b[^()=]*\\b${name}\\s*[={]`);
    const at = lines.slice(0, line - 1).findLastIndex((each) => definition.test(each)) + 1;
    if (at > 0 && !found.has(at)) constantsBehind(lines, at, found.add(at));
  }
  return found;
}

/** Writes the file, and takes out the mutants that the compiler refuses, as where a constant is needed. */
export async function switchUnit<Own extends Mutant>(
  machine: Machine,
  library: Library,
  unit: Unit,
  all: readonly Own[],
): Promise<Own[]> {
  if (all.length === 0) return [];
  const source = readBytes(unit.file);
  const [prelude, lineAt] = [await readFile(packageFile('runtime/mutants.h'), 'latin1'), lineFinder(source)];
  const lines = source.split('\n');
  for (let mutants = [...all]; ; ) {
    // It may be a link, through which a write would change another file.
    await rm(unit.file, { force: true });
    await writeFile(
      unit.file,
      `${prelude}#line 1\n${withSwitches(source, mutants).replace(/^\xef\xbb\xbf/, '')}`,
      'latin1',
    );
    const command = [machine.toolchain.clang, '-fsyntax-only', '-ferror-limit=0', ...unit.flags, ...LENIENT, unit.file];
    const { ok, output } = await runTool(machine, library, join(library.home, 'build'), command);
    if (ok) return mutants;
    const blamed = parseDiagnostics(output)
      .filter(({ file }) => file === unit.file)
      .flatMap(({ line }) => {
        const near = mutants.filter(
          (each) => each.line <= line && line <= (each.form === 'statement' ? each.line : lineAt(each.end)),
        );
        const constants = constantsBehind(lines, line);
        const candidates = [
          mutants.filter((each) => each.form === 'expression' && constants.has(each.line)),
          near.filter(({ operator }) => operator === 'literal'),
          near,
        ];
        return candidates.find(({ length }) => length > 0) ?? [];
      });
    if (blamed.length === 0)
      throw new JobError(
        `${relative(library.root, unit.file)} does not build with its mutants: ${firstError(output)}`,
        'Leave it out under [build] sources.',
      );
    mutants = mutants.filter((each) => !blamed.includes(each));
  }
}

/** A build may also compile a source from the system's folders, which must stay as it is. */
export const switchableUnits = ({ units, home }: Library): Unit[] =>
  units.filter(({ own, file }) => own && isInside(realpathSync(home), realpathSync(dirname(file))));

export async function switchMutants(machine: Machine, original: Library): Promise<Switched> {
  const sites = await askReader(machine, original, 'sites', switchableUnits(original));
  const count = sites.flat().length;
  if (count === 0 || count >= MOST_SWITCHES)
    throw new JobError(
      `The library has ${count === 0 ? 'no code in source files' : 'too much code'} to mutate.`,
      'Choose its files under [build] sources.',
    );
  return switchSites(machine, original, sites);
}

/** `sites` has a list for each of the `switchableUnits`. */
export async function switchSites<Site extends MutationSite>(
  machine: Machine,
  original: Library,
  sites: readonly (readonly Site[])[],
): Promise<Switched<Site>> {
  const units = switchableUnits(original);
  const home = join(original.home, `mutants-${contentId([sites, readBytes(packageFile('runtime/mutants.h'))])}`);
  const library = {
    ...(JSON.parse(JSON.stringify(original).replaceAll(`${original.home}/`, `${home}/`)) as Library),
    home,
  };
  const switches = await cached(home, async () => {
    for (const folder of ['source', 'build'])
      await cp(join(original.home, folder), join(home, folder), { recursive: true, verbatimSymlinks: true });
    let id = 0;
    const tasks = library.units
      .filter((_, index) => units.some((unit) => unit === original.units[index]))
      .map((unit, index) => {
        const [source, file] = [readBytes(unit.file), relative(library.root, unit.file)];
        const shown = ({ start, end }: MutationSite): string =>
          oneLine(source.slice(start, Math.min(end, start + LONGEST_SHOWN)));
        return {
          unit,
          mutants: (sites[index] ?? []).map((site) => ({ ...site, id: ++id, file, original: shown(site) })),
        };
      });
    return (
      await pMap(tasks, ({ unit, mutants }) => switchUnit(machine, library, unit, mutants), {
        concurrency: machine.jobs,
      })
    ).flat();
  });
  const [from, to] = [original.properties?.folder, library.properties?.folder];
  if (from && to) await cached(to, () => cp(from, to, { recursive: true }).then(() => true));
  return { library, switches, mutants: switches.filter(({ operator }) => operator !== 'probe') };
}

/** Depends only on the seed and on where the mutants are, so a smaller sample is part of a larger one. */
export function sampleOf(mutants: readonly Mutant[], size: number, seed: number): Mutant[] {
  return mutants
    .map((mutant) => ({ mutant, rank: contentId([seed, mutant.file, mutant.start, mutant.end, mutant.operator]) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1))
    .slice(0, size)
    .map(({ mutant }) => mutant)
    .sort((a, b) => a.id - b.id);
}
