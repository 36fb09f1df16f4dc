import { basename, relative, resolve } from 'node:path';
import type { Place } from '../../program/api.js';
import { withoutComments } from '../../program/c-source.js';
import { FEATURE_MACROS, includeLines } from '../../program/c-text.js';
import { extensionOf, isSource } from '../../program/language.js';
import type { Header, Library } from '../../build/library.js';
import { ownPaths } from '../../build/own-files.js';
import { isInside, readBytes } from '../../system/files.js';
import { Comments } from './comments.js';
import { CursorKind, EXTERN_BLOCKS } from '../kinds.js';
import type { Cursor, Libclang, TranslationUnit } from '../libclang.js';

/** A declaration or macro of a public header, outside any class or else a public type of one. */
export interface HeaderEntry extends Place {
  readonly cursor: Cursor;
  readonly name: string;
  /** The namespaces and classes around it, each followed by `::`. */
  readonly scope: string;
  /** The leading part of `scope` that is namespaces. */
  readonly namespace: string;
  readonly start: number;
  readonly end: number;
  readonly source: string;
  readonly comments: Comments;
}

export const INTERNAL = /(^|_)(details?|internals?|impl|priv|private)(_|$)|^_/i;
const SWITCH = /^#\s*define\s+(\w+)[^\n]*\n\s*#\s*include\s*["<]([^">]+)[">]$/;
const NESTED = [CursorKind.class, CursorKind.struct, CursorKind.enum, CursorKind.variable];

/** For a unit test, a program's main file may be included like a header. Its bodies need the build's macros. */
const hasSource = (headers: readonly Header[]): boolean => headers.some(({ spelling }) => isSource(spelling));

export class HeaderFailure extends Error {}

/** The public headers, parsed together as a user's program would include them. */
export class HeaderSet {
  readonly includes: readonly Header[];
  readonly defines: readonly string[];
  readonly entries: readonly HeaderEntry[];
  readonly identifiers: readonly string[];
  /** By its spelling, the first error of each public header that does not compile with the others. */
  readonly unread = new Map<string, string>();
  readonly ownPathOf: (file: string) => string | undefined;
  /** The same headers are often wanted several times running. A unit whose cursors were never given out is disposed of. */
  private latest?: { readonly key: string; readonly unit: TranslationUnit; cursors?: readonly Cursor[] };

  constructor(
    readonly clang: Libclang,
    readonly library: Library,
  ) {
    this.ownPathOf = ownPaths(library);
    const built = this.withoutPlugInHeaders(this.withoutSwitches(this.compatible(library.defines)));
    this.defines = !hasSource(built) && this.meansTheSame(built) ? library.features : library.defines;
    this.includes = this.roots(built);
    const cursors = this.cursorsOf(this.includes, this.defines);
    this.identifiers = [
      ...new Set(
        cursors
          .filter(({ kind }) => kind !== CursorKind.include)
          .map(clang.name)
          .filter((name) => /^[A-Za-z]\w*$/.test(name)),
      ),
    ];
    this.entries = this.publicEntries(cursors);
  }

  /** Parses `text` after the headers. It can use only their declarations, so the bodies of functions are skipped. */
  probe(text: string, flags: readonly string[] = []): TranslationUnit {
    return this.parse(this.includes, this.defines, { text, flags });
  }

  private parse(
    headers: readonly Header[],
    defines: readonly string[],
    probe?: { readonly text: string; readonly flags: readonly string[] },
  ): TranslationUnit {
    const { includes, standard, home } = this.library;
    const args = [
      '-ferror-limit=0',
      ...(standard ? [`-std=${standard}`] : []),
      ...includes.map((folder) => `-I${folder}`),
      ...defines.map((define) => `-D${define}`),
      ...(probe?.flags ?? []),
    ];
    const text = [...FEATURE_MACROS, ...headers.flatMap(({ spelling }) => includeLines(spelling)), probe?.text ?? ''];
    const skipsBodies = probe !== undefined || (this.library.language === 'c' && !hasSource(headers));
    return this.clang.parse(`${home}/user${extensionOf(this.library)}`, args, {
      contents: text.join('\n'),
      skipsBodies,
      withDirectives: true,
    });
  }

  pathOf(file: string): string {
    return relative(isInside(this.library.root, file) ? this.library.root : this.library.home, resolve(file));
  }

  /** The entries of the public headers that are not in `entries`, as far as their errors allow. */
  entriesLeftOut(): HeaderEntry[] {
    const read = new Set(this.entries.map(({ file }) => file));
    const rest = this.library.headers.filter(({ file }) => !read.has(this.pathOf(file)));
    if (rest.length === 0) return [];
    const cursors = this.parse([...this.includes, ...rest], this.defines).cursors();
    return this.publicEntries(cursors).filter(({ file }) => !read.has(file));
  }

  private errors(headers: readonly Header[], defines: readonly string[]): readonly string[] {
    return this.remembered(headers, defines).unit.errors();
  }

  private cursorsOf(headers: readonly Header[], defines: readonly string[]): readonly Cursor[] {
    const latest = this.remembered(headers, defines);
    return (latest.cursors ??= latest.unit.cursors());
  }

  private remembered(headers: readonly Header[], defines: readonly string[]): NonNullable<HeaderSet['latest']> {
    const key = JSON.stringify([headers.map(({ spelling }) => spelling), defines]);
    if (this.latest?.key === key) return this.latest;
    if (this.latest && !this.latest.cursors) this.latest.unit.dispose();
    return (this.latest = { key, unit: this.parse(headers, defines) });
  }

  /** As many headers as compile together. One that fails gets a second try after the others, which it may need. */
  private compatible(defines: readonly string[]): readonly Header[] {
    const { headers } = this.library;
    const [error] = this.errors(headers, defines);
    if (error === undefined) return headers;
    const taken: Header[] = [];
    const takeHalves = (some: readonly Header[]): void => {
      const middle = Math.ceil(some.length / 2);
      for (const half of [some.slice(0, middle), some.slice(middle)]) if (half.length > 0) take(half);
    };
    const take = (some: readonly Header[]): void => {
      const [first] = this.errors([...taken, ...some], defines);
      for (const { spelling } of some) this.unread.delete(spelling);
      if (first === undefined) taken.push(...some);
      else if (some.length > 1) takeHalves(some);
      else this.unread.set(some[0]?.spelling ?? '', first.replaceAll(`${this.library.root}/`, ''));
    };
    takeHalves(headers);
    for (const header of headers) if (!taken.includes(header)) take([header]);
    if (taken.length === 0) throw new HeaderFailure(error);
    return taken;
  }

  /** A header that only sets a macro and includes another gives that one in a special mode, often with its internals. */
  private withoutSwitches(headers: readonly Header[]): readonly Header[] {
    const isSwitch = ({ file }: Header): boolean => {
      const [, macro, included] = SWITCH.exec(withoutComments(readBytes(file)).trim()) ?? [];
      const target = headers.find((each) => included !== undefined && each.file.endsWith(`/${included}`));
      return target !== undefined && new RegExp(`#\\s*if.*\\b${macro}\\b`).test(readBytes(target.file));
    };
    const rest = headers.filter((header) => !isSwitch(header));
    return rest.length < headers.length && this.errors(rest, this.library.defines).length === 0 ? rest : headers;
  }

  /** A header for plug-ins turns the library's functions into calls through a table, which only a plug-in is given. */
  private withoutPlugInHeaders(headers: readonly Header[]): readonly Header[] {
    if (headers.length < 2 || this.library.language !== 'c') return headers;
    const entries = this.publicEntries(this.cursorsOf(headers, this.library.defines));
    const functions = new Map(
      entries.filter(({ cursor }) => cursor.kind === CursorKind.function).map(({ name, file }) => [name, file]),
    );
    const redirected = entries.filter(
      ({ cursor, name, file, source, start, end }) =>
        cursor.kind === CursorKind.macro &&
        (functions.get(name) ?? file) !== file &&
        source.slice(start, end).includes('->'),
    );
    return headers.filter(
      ({ file }) =>
        redirected.filter((entry) => entry.file === this.pathOf(file)).length * 2 < functions.size ||
        functions.size === 0,
    );
  }

  /** Users do not have the build's macros, so they are left out unless a type's layout or a signature depends on them. */
  private meansTheSame(headers: readonly Header[]): boolean {
    const shapes = (defines: readonly string[]): Map<string, string> | undefined => {
      if (this.errors(headers, defines).length > 0) return undefined;
      const shaped = this.publicEntries(this.cursorsOf(headers, defines)).filter(
        ({ cursor }) => cursor.kind < CursorKind.macro && /^\w+$/.test(this.clang.name(cursor)),
      );
      const shape = ({ cursor }: HeaderEntry): string => {
        const type = this.clang.canonical(this.clang.typeOf(cursor));
        return cursor.kind === CursorKind.function ? this.clang.spelling(type) : String(this.clang.bytes(type));
      };
      return new Map(shaped.map((entry) => [`${entry.cursor.kind} ${entry.scope}${entry.name}`, shape(entry)]));
    };
    if (this.library.defines.length === 0) return true;
    const [built, plain] = [shapes(this.library.defines), shapes([])];
    return plain !== undefined && [...plain].every(([name, shape]) => (built?.get(name) ?? shape) === shape);
  }

  /** Leaves out a header that another brings in. */
  private roots(headers: readonly Header[]): readonly Header[] {
    const cursors = this.cursorsOf(headers, this.defines);
    const links = cursors
      .filter(({ kind }) => kind === CursorKind.include)
      .map((cursor) => ({
        from: resolve(this.clang.where(cursor).file),
        to: resolve(this.clang.includedFile(cursor)),
      }));
    const reached = (files: readonly string[]): Set<string> => {
      const found = new Set(files);
      for (const file of found) for (const { from, to } of links) if (from === file) found.add(to);
      return found;
    };
    // A header named `-inl` or `-impl` is for the library's own sources, or is included by another.
    const declaring = headers.filter(({ spelling }) => !/[-_.](inl|impl)\.h\w*$/.test(spelling));
    const offered = declaring.length > 0 ? declaring : headers;
    const roots = offered.reduce<readonly Header[]>((kept, header) => {
      const others = kept.filter((each) => each !== header);
      return reached(others.map(({ file }) => file)).has(header.file) ? others : kept;
    }, offered);
    return this.errors(roots, this.defines).length === 0 ? roots : headers;
  }

  private publicEntries(cursors: readonly Cursor[]): HeaderEntry[] {
    const headers = this.library.headers.map(({ file }) => {
      const source = readBytes(file);
      return { file: this.pathOf(file), source, comments: new Comments(source) };
    });
    // Some builds copy their headers, and it is the copies that include each other.
    const known = new Map<string, (typeof headers)[number] | undefined>();
    const headerAt = (file: string): (typeof headers)[number] | undefined => {
      if (!known.has(file))
        known.set(
          file,
          headers.find((each) => basename(each.file) === basename(file) && each.source === readBytes(file)),
        );
      return known.get(file);
    };
    const { clang } = this;
    const visit = (cursor: Cursor, scope: string, namespace: string): HeaderEntry[] => {
      const { file, line } = clang.where(cursor);
      const header = headerAt(file);
      if (!header) return [];
      const name = clang.name(cursor);
      const entry = { cursor, name, scope, namespace, line, ...clang.extent(cursor), ...header };
      if (this.library.language !== 'c++') return [entry];
      const within = (inner: string, space: string, kinds?: readonly number[]): HeaderEntry[] =>
        clang
          .children(cursor)
          .filter((child) => !kinds || (kinds.includes(child.kind) && clang.isPublic(child)))
          .flatMap((child) => visit(child, inner, space));
      if (EXTERN_BLOCKS.includes(cursor.kind)) return within(scope, namespace);
      if (cursor.kind === CursorKind.namespace) {
        const inner = name === '' || clang.query('Cursor_isInlineNamespace', cursor) ? scope : `${scope}${name}::`;
        return INTERNAL.test(name) && !this.library.showsInternals ? [] : within(inner, inner);
      }
      if (!clang.isPublic(cursor)) return [];
      const isClass = cursor.kind === CursorKind.class || cursor.kind === CursorKind.struct;
      return [entry, ...(isClass ? within(`${clang.spelling(clang.typeOf(cursor))}::`, namespace, NESTED) : [])];
    };
    return cursors.flatMap((cursor) => visit(cursor, '', ''));
  }
}
