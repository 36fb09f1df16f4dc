// Names, keys and text for libclang's cursors.
import { relative, resolve } from 'node:path';
import { type Cursor, CursorKind, type Libclang } from '../libclang.js';
import { lineFinder, withoutComments } from '../../program/c-source.js';
import type { Library } from '../../build/library.js';
import { isInside, readBytes } from '../../system/files.js';
import type { Extent } from './facts.js';

/** From clang-c/Index.h. */
export const MoreKinds = { partialSpecialisation: 32, access: 39, lambda: 144, try: 224 };
export const CLASSES = [
  CursorKind.struct,
  CursorKind.union,
  CursorKind.class,
  CursorKind.classTemplate,
  MoreKinds.partialSpecialisation,
];
export const TEMPLATES = [CursorKind.functionTemplate, CursorKind.classTemplate, MoreKinds.partialSpecialisation];
export const FUNCTIONS = [
  CursorKind.function,
  CursorKind.method,
  CursorKind.constructor,
  CursorKind.destructor,
  CursorKind.conversion,
  CursorKind.functionTemplate,
];

export interface SourceText {
  /** With blanks for comments. */
  readonly code: string;
  readonly lineAt: (offset: number) => number;
}

export const squeezed = (code: string): string =>
  code
    .replace(/^[ \t]*#.*/gm, '')
    .replace(/\s+/g, ' ')
    .replace(/\( /g, '(')
    .replace(/ \)/g, ')')
    .trim();

export class ProjectCursors {
  private readonly paths = new Map<string, string | undefined>();
  private readonly texts = new Map<string, SourceText>();

  constructor(
    readonly clang: Libclang,
    private readonly library: Pick<Library, 'root' | 'home'>,
  ) {}

  /** Undefined outside the project. A generated file's path leads up into the build folder. */
  pathOf(file: string): string | undefined {
    const { root, home } = this.library;
    if (!this.paths.has(file))
      this.paths.set(file, file !== '' && isInside(home, resolve(file)) ? relative(root, resolve(file)) : undefined);
    return this.paths.get(file);
  }

  textOf(path: string): SourceText {
    const known = this.texts.get(path);
    if (known) return known;
    const code = withoutComments(readBytes(resolve(this.library.root, path)));
    const text = { code, lineAt: lineFinder(code) };
    this.texts.set(path, text);
    return text;
  }

  /** By its place, which tells overloads apart, and which the instances of a template share with it. */
  keyOf(cursor: Cursor): string | undefined {
    const { clang } = this;
    const defined =
      CLASSES.includes(cursor.kind) && clang.isDefinedAnywhere(cursor) ? clang.definition(cursor) : cursor;
    const { file, offset } = clang.where(defined);
    const path = this.pathOf(file);
    return path === undefined ? undefined : `${path}:${offset}:${this.ownName(cursor)}`;
  }

  extentOf(cursor: Cursor): Extent | undefined {
    const { file, line } = this.clang.where(cursor);
    const path = this.pathOf(file);
    return path === undefined ? undefined : { file: path, line, ...this.clang.extent(cursor) };
  }

  /** A template's constructor is spelled with its parameters. */
  ownName(cursor: Cursor): string {
    const name = this.clang.name(cursor);
    return name.startsWith('operator') ? name : name.replace(/<.*/, '');
  }

  /** The namespaces and classes around it, the outermost first. */
  scopesOf(cursor: Cursor): Cursor[] {
    const parent = this.clang.parent(cursor);
    if (parent.kind === CursorKind.linkage || parent.kind === CursorKind.unexposed) return this.scopesOf(parent);
    return parent.kind === CursorKind.namespace || CLASSES.includes(parent.kind)
      ? [...this.scopesOf(parent), parent]
      : [];
  }

  /** The classes in whose text it stands. A friend stands in one that it is no member of. */
  lexicalScopesOf(cursor: Cursor): Cursor[] {
    const parent = this.clang.call<Cursor>('CXCursor clang_getCursorLexicalParent(CXCursor)', cursor);
    return CLASSES.includes(parent.kind) ? [...this.lexicalScopesOf(parent), parent] : [];
  }

  /** Unnamed and inline namespaces are left out, as a caller leaves them out. */
  joined(cursors: readonly Cursor[]): string {
    const { clang } = this;
    return cursors
      .filter((each) => each.kind !== CursorKind.namespace || !clang.asks('Cursor_isInlineNamespace', each))
      .map((each) =>
        each.kind === CursorKind.class ||
        each.kind === CursorKind.struct ||
        each.kind === MoreKinds.partialSpecialisation
          ? clang.text('clang_getCursorDisplayName(CXCursor)', each)
          : this.ownName(each),
      )
      .filter(Boolean)
      .join('::');
  }

  nameOf(cursor: Cursor): string {
    return this.joined([...this.scopesOf(cursor), cursor]);
  }

  bodyOf(cursor: Cursor): Cursor | undefined {
    return this.clang.children(cursor).find(({ kind }) => kind === CursorKind.block || kind === MoreKinds.try);
  }

  referenced = (cursor: Cursor): Cursor => this.clang.call('CXCursor clang_getCursorReferenced(CXCursor)', cursor);
  first = (cursor: Cursor): Cursor => this.clang.call('CXCursor clang_getCanonicalCursor(CXCursor)', cursor);
}
