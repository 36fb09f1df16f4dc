// The project's methods, and which of them call which.
import { join, relative } from 'node:path';
import { askReader } from '../ask-reader.js';
import type { Body } from '../../program/body.js';
import { isHeader, mainNameOf } from '../../program/language.js';
import { addTo } from '../../program/lists.js';
import { partOf } from '../../build/classify.js';
import { type Library, userFlags } from '../../build/library.js';
import type { Machine } from '../../system/machine.js';
import type { MethodCall, IndexedDeclaration, Facts, Method } from './facts.js';
import type { UnitToIndex } from './collector.js';

/** The fewest files that are worth a process of their own. Starting one costs about as much as reading a file. */
const LEAST_EACH = 3;

function merged(parts: readonly Facts[]): Facts {
  const methods = new Map(parts.flatMap((part) => part.methods.map((method) => [method.keys[0], method])));
  const included: Record<string, readonly string[]> = {};
  for (const [file, spellings] of parts.flatMap((part) => Object.entries(part.included)))
    included[file] = [...(included[file] ?? []), ...spellings];
  return {
    methods: [...methods.values()].sort((a, b) => (a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1)),
    bodies: [...new Map(parts.flatMap(({ bodies }) => bodies.map((body) => [body.key, body]))).values()],
    declarations: Object.fromEntries(parts.flatMap(({ declarations }) => Object.entries(declarations))),
    included,
  };
}

/**
 * Reads these files, as far as their errors allow. They may include from `folders`, besides the library and the
 * system.
 */
export async function readFacts(
  machine: Machine,
  { root, home }: Library,
  units: readonly UnitToIndex[],
  folders: readonly string[] = [],
): Promise<Facts> {
  const count = Math.min(machine.jobs, Math.ceil(units.length / LEAST_EACH));
  const shares = Array.from({ length: count }, (_, turn) => units.filter((__, index) => index % count === turn));
  const read = (share: readonly UnitToIndex[]): Promise<Facts> =>
    askReader(machine, { home }, 'facts', { root, home, units: share }, folders);
  return merged(await Promise.all(shares.map(read)));
}

/** Makes up flags for a file that the build does not compile by itself. */
export function asUnit(library: Library, path: string, more: readonly string[] = []): UnitToIndex {
  const defines = library.defines.map((define) => `-D${define}`);
  const isOwnLanguage = isHeader(path) || path.endsWith('.c') === (library.language === 'c');
  const flags = userFlags(isOwnLanguage ? library : { ...library, standard: undefined });
  return {
    file: join(library.root, path),
    flags: [...flags, ...defines, ...more, ...(isHeader(path) ? ['-x', library.language] : [])],
  };
}

export class SourceIndex {
  /** The methods of the project's own code, in the order of its files. */
  readonly methods: readonly Method[];
  /** The body of every function that was read, also in vendored code. */
  readonly bodies: readonly Body[];
  /** By their paths: the headers of that code, each with the spellings by which it is included. */
  readonly headers: ReadonlyMap<string, readonly string[]>;
  private readonly callers = new Map<string, Method[]>();

  private constructor(
    library: Library,
    private readonly facts: Facts,
  ) {
    const compiled = new Set(library.units.filter(({ own }) => own).map(({ file }) => relative(library.root, file)));
    const files = new Set(library.files);
    const isOwn = (file: string): boolean =>
      compiled.has(file) || (files.has(file) && partOf(file, true) === 'library');
    this.methods = facts.methods.filter(({ file, name }) => isOwn(file) && name !== mainNameOf(file));
    this.bodies = facts.bodies;
    this.headers = new Map(Object.entries(facts.included).filter(([file]) => isHeader(file) && isOwn(file)));
    for (const method of this.methods)
      for (const { key, name, isVirtual, makes } of method.calls)
        for (const mark of [key, (isVirtual || key === undefined) && name, makes])
          if (mark) addTo(this.callers, mark, method);
  }

  /** The sources come first. A header that none of them includes is then read by itself, unless it is for another system. */
  static async read(machine: Machine, library: Library, named: (file: string) => boolean): Promise<SourceIndex> {
    const units = library.units.filter(({ own }) => own);
    const built = await readFacts(machine, library, units);
    const offered = new Set(library.headers.map(({ file }) => relative(library.root, file)));
    const apart = library.files.filter(
      (file) => isHeader(file) && !Object.hasOwn(built.included, file) && (offered.has(file) || named(file)),
    );
    const more = await readFacts(
      machine,
      library,
      apart.map((file) => asUnit(library, file)),
    );
    const alone = {
      methods: [],
      bodies: [],
      declarations: {},
      included: Object.fromEntries(apart.map((file) => [file, []])),
    };
    return new SourceIndex(library, merged([more, alone, built]));
  }

  declaration(key: string | undefined): IndexedDeclaration | undefined {
    return key !== undefined && Object.hasOwn(this.facts.declarations, key) ? this.facts.declarations[key] : undefined;
  }

  /** The classes, functions and others that have this name, whatever their scopes. */
  named(ownName: string): Pick<IndexedDeclaration, 'kind' | 'name' | 'file' | 'owner' | 'text'>[] {
    const functions = this.methods.flatMap(({ ownName: own, name, declared, owner }) =>
      own === ownName ? [{ kind: 'function', name, file: declared.file, owner: owner?.key, text: '' } as const] : [],
    );
    return [
      ...Object.values(this.facts.declarations).filter(({ name }) => `::${name}`.endsWith(`::${ownName}`)),
      ...functions,
    ];
  }

  /** Whatever makes an object counts as a caller of its destructor. */
  callersOf(method: Method): Method[] {
    const marks = [...method.keys, method.ownName, ...(method.form === 'destructor' ? [method.owner?.key ?? ''] : [])];
    return [...new Set(marks.flatMap((mark) => this.callers.get(mark) ?? []))].filter(
      (caller) =>
        caller !== method && (method.form === 'destructor' || caller.calls.some((call) => mayReach(call, method))),
    );
  }

  /** The methods themselves, then their callers, then the callers of those, and so on. */
  ringsAround(methods: readonly Method[], most: number): Method[][] {
    const seen = new Set(methods);
    const rings = [[...seen]];
    while (rings.length <= most) {
      const ring = [...new Set(rings.at(-1)?.flatMap((each) => this.callersOf(each)))].filter(
        (each) => !seen.has(each),
      );
      if (ring.length === 0) break;
      for (const each of ring) seen.add(each);
      rings.push(ring);
    }
    return rings;
  }
}

function mayReach({ key, name, isVirtual }: MethodCall, method: Method): boolean {
  if (key !== undefined && method.keys.includes(key)) return true;
  return name === method.ownName && (key === undefined || (isVirtual === true && method.isVirtual));
}
