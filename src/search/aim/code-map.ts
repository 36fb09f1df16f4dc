// A call graph of the library, read from its text: each definition with its lines and its coverage edges.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Api } from '../../program/api.js';
import { plainName } from '../../program/cpp-name.js';
import { isHeader } from '../../program/language.js';
import { outline, type Passage } from '../../program/outline.js';
import { identifiersIn } from '../../program/words.js';
import { addTo } from '../../program/lists.js';
import { partOf } from '../../build/classify.js';
import type { Library } from '../../build/library.js';
import type { EdgePlace } from '../../exec/harness/edges.js';
import { isInside, readBytes } from '../../system/files.js';

/** A function, macro or declaration of the library. */
export interface MappedRoutine extends Passage {
  /** From the library's root, or for a generated file from the folder above that. */
  readonly file: string;
  /** Empty if this build makes no code of it. */
  readonly edges: EdgePlace[];
}

const pathIn = ({ root, home }: Library, file: string): string => relative(isInside(root, file) ? root : home, file);

/** The files that have these paths in another version, whether written or generated. */
export const counterparts = ({ root, home }: Library, paths: readonly string[]): string[] =>
  paths.flatMap((path) => [join(root, path), join(home, path)].find((file) => existsSync(file)) ?? []);

/** The text of each file that the library is made of, by its path. */
export function codeFiles(library: Library, others: readonly string[] = []): Map<string, string> {
  const included = library.files.filter(
    (file) => (isHeader(file) || /\.(inc|def|tbl)$/.test(file)) && partOf(file) !== 'usage',
  );
  const files = [
    ...[...library.units, ...library.headers].map(({ file }) => file),
    ...included.map((file) => join(library.root, file)),
    ...others,
  ];
  return new Map([...new Set(files)].map((file) => [pathIn(library, file), readBytes(file)]));
}

/** The name that stands in a function's definition. */
export const writtenName = (name: string): string =>
  name
    .replace(/(?<!operator)\(.*/, '')
    .replace(/<.*>/, '')
    .split('::')
    .at(-1) ?? plainName(name);

export class CodeMap {
  readonly texts: ReadonlyMap<string, string>;
  readonly routines: readonly MappedRoutine[];
  private readonly byFile = new Map<string, MappedRoutine[]>();
  private readonly mentions = new Map<string, MappedRoutine[]>();
  private readonly publicNames = new Map<string, string[]>();

  constructor(
    private readonly library: Library,
    api: Api,
    places: readonly EdgePlace[],
  ) {
    this.texts = codeFiles(
      library,
      this.own(places).map(({ file }) => file),
    );
    for (const [file, text] of this.texts)
      this.byFile.set(
        file,
        outline(text, library.language === 'c++').map((passage) => ({ ...passage, file, edges: [] })),
      );
    this.routines = [...this.byFile.values()].flat();
    for (const routine of this.routines)
      for (const name of new Set(identifiersIn(routine.code))) {
        const others = this.mentions.get(name) ?? [];
        if (others.push(routine) === 1) this.mentions.set(name, others);
      }
    this.follow(api, places);
  }

  private own(places: readonly EdgePlace[]): EdgePlace[] {
    const { root, home } = this.library;
    return places.filter(({ file }) => isInside(root, file) || isInside(join(home, 'build'), file));
  }

  /** Switches to the edges and the API of another harness of the library, since each harness numbers its own edges. */
  follow(api: Api, places: readonly EdgePlace[]): void {
    for (const { edges } of this.routines) edges.length = 0;
    // An edge with no line belongs to the function of the edge before it.
    let last: MappedRoutine | undefined;
    for (const place of this.own(places)) {
      if (place.line > 0)
        last = this.at(pathIn(this.library, place.file), place.line).findLast(({ kind }) => kind !== 'macro');
      last?.edges.push(place);
    }
    this.publicNames.clear();
    for (const { name } of [...api.functions, ...(api.typedCalls ?? [])])
      addTo(this.publicNames, writtenName(name), name);
  }

  /** A macro may stand inside a function, so there can be two. */
  at(file: string, line: number): MappedRoutine[] {
    return (this.byFile.get(file) ?? []).filter(({ first, last }) => first <= line && line <= last);
  }

  /** The compiled functions that are defined under this name. */
  named(name: string): MappedRoutine[] {
    const own = writtenName(name);
    return (this.mentions.get(own) ?? []).filter(({ names, edges }) => edges.length > 0 && names.includes(own));
  }

  /** The names that a routine has in the API. Empty if it is private. */
  publicNamesOf({ names }: MappedRoutine): string[] {
    return names.flatMap((name) => this.publicNames.get(name) ?? []);
  }

  /** The compiled functions that mention it, directly or through macros, tables and types. */
  usersOf(routine: MappedRoutine): MappedRoutine[] {
    const seen = new Set([routine]);
    for (const each of seen) {
      if (each !== routine && each.kind === 'function') continue;
      const isPrototype = each !== routine && each.kind === 'declaration' && !/[{=]|\btypedef\b/.test(each.code);
      for (const name of isPrototype ? [] : each.names)
        for (const user of this.mentions.get(name) ?? []) seen.add(user);
    }
    return [...seen].filter((each) => each !== routine && each.edges.length > 0);
  }

  /** The compiled functions that it mentions. */
  calleesOf(routine: MappedRoutine): MappedRoutine[] {
    return [...new Set(identifiersIn(routine.code))]
      .flatMap((name) => this.named(name))
      .filter((each) => each !== routine);
  }

  /** Breadth-first levels: `start`, then the routines one `next` away, and so on for `most` steps. */
  rings(
    start: readonly MappedRoutine[],
    next: (routine: MappedRoutine) => readonly MappedRoutine[],
    most: number,
  ): MappedRoutine[][] {
    const seen = new Set(start);
    const rings = [[...seen]];
    while (rings.length <= most) {
      const ring = [...new Set((rings.at(-1) ?? []).flatMap(next))].filter((each) => !seen.has(each));
      if (ring.length === 0) break;
      for (const each of ring) seen.add(each);
      rings.push(ring);
    }
    return rings;
  }

  /** The API's functions from which these routines can be reached, the nearest first. */
  entriesTo(routines: readonly MappedRoutine[]): string[] {
    const rings = this.rings(routines, (each) => this.usersOf(each), LONGEST_CHAIN);
    return [...new Set(rings.flat().flatMap((each) => this.publicNamesOf(each)))];
  }
}

const LONGEST_CHAIN = 10;
