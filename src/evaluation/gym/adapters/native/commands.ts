// Reads the compiler's commands that a build ran, so that any of its programs can be built again from changed sources.
import { resolve } from 'node:path';
import { isSource } from '../../../../program/language.js';

/** Paths are absolute, as the sandbox sees them. */
export interface Unit {
  readonly file: string;
  readonly cwd: string;
  readonly isCpp: boolean;
  readonly flags: readonly string[];
  /** Undefined if it was compiled and linked in one step. */
  readonly object: string | undefined;
  /** What it includes of the project's files. */
  readonly includes: readonly string[];
}

export interface Link {
  readonly output: string;
  readonly cwd: string;
  readonly isShared: boolean;
  readonly units: readonly Unit[];
  /** All else on its line, in order. */
  readonly rest: readonly string[];
}

export interface Logged {
  readonly cwd: string;
  readonly isCpp: boolean;
  readonly args: readonly string[];
  readonly includes: readonly string[];
}

const WITH_VALUE = /^-(o|M[FTQ]|[IDULlx]|include|isystem|iquote|idirafter|isysroot|Xlinker|Xclang|z|u)$/;
const OF_OUTPUT = /^-(c|o|M\w*|Wp,-M.*)$/;
const OF_LINK = /^-([lL]|Wl,|Xlinker$|[zu]$|shared$|rdynamic$|static|fuse-ld)|^[^-]/;

function optionsIn(args: readonly string[]): string[][] {
  const options: string[][] = [];
  for (let at = 0; at < args.length; at += options.at(-1)?.length ?? 1)
    options.push(args.slice(at, at + (WITH_VALUE.test(args[at] ?? '') ? 2 : 1)));
  return options;
}

export function readCommands(log: readonly Logged[]): { units: Unit[]; links: Link[] } {
  const read = log.flatMap(({ cwd, isCpp, args, includes }) => {
    if (args.some((arg) => /^-(E|S|M|MM|fsyntax-only)$/.test(arg))) return [];
    const options = optionsIn(args);
    const named = options.find(([name]) => name === '-o')?.[1];
    const rest = options.filter(([name = '']) => !OF_OUTPUT.test(name) && (name.startsWith('-') || !isSource(name)));
    const flags = rest.filter(([name = '']) => !OF_LINK.test(name)).flat();
    const isLink = !args.includes('-c');
    const units = options.flatMap(([file = '']): Unit[] => {
      const object = isLink ? undefined : resolve(cwd, named ?? file.replace(/.*\/|\.[^.]+$/g, '').concat('.o'));
      return !file.startsWith('-') && isSource(file)
        ? [{ file: resolve(cwd, file), cwd, isCpp: isCpp || !file.endsWith('.c'), flags, object, includes }]
        : [];
    });
    return [{ cwd, units, isLink, rest, output: resolve(cwd, named ?? 'a.out') }];
  });
  const units = read.flatMap((each) => each.units);
  const byObject = new Map(units.map((unit) => [unit.object, unit]));
  const links = read
    .filter(({ isLink }) => isLink)
    .map(({ cwd, output, rest, units: own }): Link => {
      const unitOf = ([name = '']: readonly string[]): Unit | undefined => byObject.get(resolve(cwd, name));
      return {
        ...{ cwd, output, isShared: rest.flat().includes('-shared') },
        units: [...own, ...rest.flatMap((option) => unitOf(option) ?? [])],
        rest: rest
          .filter(
            (option) =>
              !unitOf(option) &&
              /^-(pthread|stdlib=|fopenmp|fsanitize|-coverage|fprofile)|^-([lL]|Wl,|Xlinker$|[zu]$|rdynamic$)|^[^-]/.test(
                option[0] ?? '',
              ),
          )
          .map((option) => (/^-[lL]$/.test(option[0] ?? '') ? [option.join('')] : option))
          .flat(),
      };
    });
  return { units, links: [...new Map(links.map((link) => [link.output, link])).values()] };
}
