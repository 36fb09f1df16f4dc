import type { Language } from '../program/language.js';
import type { Unit } from './flags.js';
import type { BuildSystemName } from './settings.js';

export interface Header {
  readonly file: string;
  /** What users write between the quotes of #include. */
  readonly spelling: string;
  /** The folder in which that spelling is found. */
  readonly folder: string;
}

/** A configured copy of a project, and what Holdfast concluded about it. Paths are absolute, inside `home`. */
export interface Library {
  readonly name: string;
  readonly system: BuildSystemName;
  /** The language of its headers, and so of its tests. */
  readonly language: Language;
  /** The cache folder that holds the copy and everything built from it. */
  readonly home: string;
  readonly root: string;
  /** The project's own files, by their paths from the root. */
  readonly files: readonly string[];
  /**
   * Coverage counts the units that are `own`. The others are vendored, and only linked. A header-only library has none,
   * and a file that the build compiles into several sets of functions has one for each.
   */
  readonly units: readonly (Unit & { readonly own: boolean })[];
  /** What the build compiles and Holdfast does not. Each reason is a clause that follows the file's name in a message. */
  readonly omitted: readonly (Unit & { readonly reason: string })[];
  /** The units that define a `main`, which is renamed. There are none unless the project's programs were asked for. */
  readonly mains: readonly string[];
  readonly headers: readonly Header[];
  /** The user's files of properties, by their paths from the root, and the folder that has their copies. */
  readonly properties?: { readonly folder: string; readonly files: readonly string[] };
  /** Whether namespaces named as internal count as part of the API. */
  readonly showsInternals?: boolean;
  readonly includes: readonly string[];
  readonly defines: readonly string[];
  /** The defines that switch on a part of the public headers. A suite does not define them, but tests them with `#if`. */
  readonly features: readonly string[];
  readonly libraries: readonly string[];
  /** The build's -std, if it gives one. For C++ it is at least C++11, which the tests need. */
  readonly standard: string | undefined;
  /** Whether declarations must open their block, as in C89. */
  readonly declarationsFirst: boolean;
  readonly warnings: readonly string[];
  /** The names of the build's library targets. */
  readonly targets: readonly string[];
  /** Build systems that were tried first, and why each failed. */
  readonly failures: readonly string[];
}

/** The units whose file is compiled more than once. */
export const repeatedUnits = ({ units }: Library): Unit[] =>
  units.filter((unit, index) => [units[index - 1]?.file, units[index + 1]?.file].includes(unit.file));

/** What a compiler needs to read the public headers. */
export const headerFlags = ({ includes, features }: Library): string[] => [
  ...includes.map((folder) => `-I${folder}`),
  ...features.map((define) => `-D${define}`),
];

/** The flags with which a user's program includes the library's headers. */
export const userFlags = (library: Library): string[] => [
  ...headerFlags(library),
  ...(library.standard ? [`-std=${library.standard}`] : []),
];
