// Reads the compiler's commands that a build ran, so that any of its programs can be built again from changed sources.
import { resolve } from 'node:path';
import { type CompilerOption, joinOptions, objectOf, readCommandLine } from '../../../../build/command-line.js';
import type { LoggedCommand } from '../../../../build/compiler-wrapper.js';
import { isInside } from '../../../../system/files.js';
import { HOME } from '../adapter.js';

/** Paths are absolute, as the sandbox sees them. */
export interface RecordedUnit {
  readonly file: string;
  readonly cwd: string;
  readonly isCpp: boolean;
  readonly flags: readonly string[];
  /** Undefined if it was compiled and linked in one step. */
  readonly object: string | undefined;
  /** What it includes of the project's files. */
  readonly includes: readonly string[];
}

export interface RecordedLink {
  readonly output: string;
  readonly cwd: string;
  readonly isShared: boolean;
  readonly units: readonly RecordedUnit[];
  /** The libraries and flags of its command line, in order. */
  readonly rest: readonly string[];
}

const ONLY_FOR_LINKING = /^-([lL]|Wl,|Xlinker$|[zu]$|shared$|rdynamic$|static|fuse-ld)|^[^-]/;
const KEPT_FOR_LINKING =
  /^-(pthread|stdlib=|fopenmp|fsanitize|-coverage|fprofile|[lL]|Wl,|Xlinker$|[zu]$|rdynamic$)|^[^-]/;

/** The units that a build compiled, and the programs and shared libraries that it linked. */
export function readBuild(log: readonly LoggedCommand[]): { units: RecordedUnit[]; links: RecordedLink[] } {
  const commands = log
    .filter(({ tool }) => tool !== 'ar')
    .toSorted((a, b) => Number(a.tool > b.tool) - Number(a.tool < b.tool))
    .flatMap(({ tool, cwd, args, headers }) => {
      const line = readCommandLine(args);
      const flags = joinOptions(line.options.filter(([name]) => !ONLY_FOR_LINKING.test(name)));
      const includes = headers.filter((path) => isInside(HOME, path));
      const units = line.sources.map(
        (file): RecordedUnit => ({
          ...{ file: resolve(cwd, file), cwd, flags, includes },
          isCpp: tool.endsWith('++') || !file.endsWith('.c'),
          object: line.action === 'link' ? undefined : resolve(cwd, objectOf(line, file)),
        }),
      );
      return line.action === 'inspect' ? [] : { cwd, line, units };
    });
  const units = commands.flatMap((each) => each.units);
  const byObject = new Map(units.map((unit) => [unit.object, unit]));
  const links = commands
    .filter(({ line }) => line.action === 'link')
    .map(({ cwd, line: { output = 'a.out', isShared, options }, units: own }): RecordedLink => {
      const unitOf = ([name]: CompilerOption): RecordedUnit | undefined => byObject.get(resolve(cwd, name));
      const rest = options.filter((option) => !unitOf(option) && KEPT_FOR_LINKING.test(option[0]));
      return {
        ...{ cwd, isShared, output: resolve(cwd, output) },
        units: [...own, ...options.flatMap((option) => unitOf(option) ?? [])],
        rest: joinOptions(rest.map((option) => (/^-[lL]$/.test(option[0]) ? [option.join('')] : option))),
      };
    });
  return { units, links: [...new Map(links.map((link) => [link.output, link])).values()] };
}
