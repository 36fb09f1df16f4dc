// A build may compile one source several times with other macros, to make another set of functions each time.
// A source that another includes is compiled twice as well, and then only one copy can be linked.
import { dirname, join } from 'node:path';
import { LENIENT, type Unit, valuesOf } from './flags.js';
import { includedSources } from './own-files.js';
import type { BuildWorkspace, Target } from './systems/system.js';

const macrosOf = ({ flags }: Unit): string => valuesOf('-D', flags).sort().join(' ');

/** The symbols that a program may hold only once. Undefined if it does not compile. */
async function strongSymbols({ file, flags }: Unit, workspace: BuildWorkspace): Promise<string[] | undefined> {
  const object = join(workspace.build, 'holdfast-repeat.o');
  if (!(await workspace.run([workspace.clang, '-c', ...flags, ...LENIENT, file, '-o', object], workspace.build)).ok)
    return undefined;
  const nm = [join(dirname(workspace.clang), 'llvm-nm'), '--defined-only', '--extern-only', object];
  return [...(await workspace.run(nm, workspace.build)).stdout.matchAll(/ [TDBR] (\S+)$/gm)].map(
    ([, name = '']) => name,
  );
}

/** Further compilations of the files in `first`, with other macros, whose symbols clash with none that are taken. */
export async function repeatsOf(
  first: readonly Unit[],
  targets: readonly Target[],
  workspace: BuildWorkspace,
): Promise<Unit[]> {
  const taken = [...first];
  const symbols = new Map<Unit, string[]>();
  const symbolsOf = async (unit: Unit): Promise<string[]> => {
    const known = symbols.get(unit) ?? (await strongSymbols(unit, workspace)) ?? [];
    symbols.set(unit, known);
    return known;
  };
  for (const target of targets.filter(({ isProgram }) => !isProgram))
    for (const unit of target.units) {
      const others = taken.filter(({ file }) => file === unit.file);
      if (others.length === 0 || others.some((other) => macrosOf(other) === macrosOf(unit))) continue;
      const own = await symbolsOf(unit);
      const defined = new Set<string>();
      for (const other of others) for (const name of await symbolsOf(other)) defined.add(name);
      // A clash shows that the target is the same library again, as a shared one is beside a static one.
      if (own.some((name) => defined.has(name))) break;
      if (own.length > 0) taken.push(unit);
    }
  return taken.slice(first.length);
}

/** Leaves out each source that another includes, if it does not compile alone or defines only what that one does. */
export async function withoutIncluded<T extends Unit>(units: readonly T[], workspace: BuildWorkspace): Promise<T[]> {
  const parts = new Set<T>();
  for (const whole of units) {
    const included = includedSources(whole).filter((file) => file !== whole.file);
    const candidates = units.filter(({ file }) => included.includes(file));
    const defined = candidates.length > 0 ? await strongSymbols(whole, workspace) : undefined;
    if (!defined) continue;
    for (const part of candidates) {
      const own = await strongSymbols(part, workspace);
      if (!own || (own.length > 0 && own.every((name) => defined.includes(name)))) parts.add(part);
    }
  }
  return units.filter((unit) => !parts.has(unit));
}
