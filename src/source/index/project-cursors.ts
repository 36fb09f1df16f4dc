// Gives cursors their qualified names, and their places and text in the project's own files.
import { relative, resolve } from 'node:path';
import { lineFinder, withoutComments } from '../../program/c-source.js';
import type { Library } from '../../build/library.js';
import { isInside, readBytes } from '../../system/files.js';
import type { Extent } from './facts.js';
import { plainName } from '../cursors.js';
import { CLASSES, CursorKind, EXTERN_BLOCKS } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';

export interface SourceText {
  /** With blanks for comments. */
  readonly code: string;
  readonly lineAt: (offset: number) => number;
}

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

  /** For a file whose text the parser is given, in place of what is on the disk. */
  addText(file: string, code: string): void {
    this.texts.set(this.pathOf(file) ?? file, { code, lineAt: lineFinder(code) });
  }

  textOf(path: string): SourceText {
    const known = this.texts.get(path);
    if (known) return known;
    const code = withoutComments(readBytes(resolve(this.library.root, path)));
    const text = { code, lineAt: lineFinder(code) };
    this.texts.set(path, text);
    return text;
  }

  /** A declaration's key is made from its place, which tells overloads apart, and which the instances of a template share with it. */
  keyOf(cursor: Cursor): string | undefined {
    const { clang } = this;
    const defined =
      CLASSES.includes(cursor.kind) && clang.isDefinedAnywhere(cursor) ? clang.definition(cursor) : cursor;
    const { file, offset } = clang.where(defined);
    const path = this.pathOf(file);
    return path === undefined ? undefined : `${path}:${offset}:${plainName(clang, cursor)}`;
  }

  extentOf(cursor: Cursor): Extent | undefined {
    const { file, line } = this.clang.where(cursor);
    const path = this.pathOf(file);
    return path === undefined ? undefined : { file: path, line, ...this.clang.extent(cursor) };
  }

  /** The namespaces and classes around it, the outermost first. */
  scopesOf(cursor: Cursor): Cursor[] {
    const parent = this.clang.parent(cursor);
    if (EXTERN_BLOCKS.includes(parent.kind)) return this.scopesOf(parent);
    return parent.kind === CursorKind.namespace || CLASSES.includes(parent.kind)
      ? [...this.scopesOf(parent), parent]
      : [];
  }

  /** The classes in whose text it stands. A friend stands in one that it is no member of. */
  lexicalScopesOf(cursor: Cursor): Cursor[] {
    const parent = this.clang.lexicalParent(cursor);
    return CLASSES.includes(parent.kind) ? [...this.lexicalScopesOf(parent), parent] : [];
  }

  /** Unnamed and inline namespaces are left out, as a caller leaves them out. */
  joined(cursors: readonly Cursor[]): string {
    const { clang } = this;
    return cursors
      .filter((each) => each.kind !== CursorKind.namespace || !clang.query('Cursor_isInlineNamespace', each))
      .map((each) =>
        each.kind === CursorKind.class ||
        each.kind === CursorKind.struct ||
        each.kind === CursorKind.partialSpecialisation
          ? clang.displayName(each)
          : plainName(clang, each),
      )
      .filter(Boolean)
      .join('::');
  }

  nameOf(cursor: Cursor): string {
    return this.joined([...this.scopesOf(cursor), cursor]);
  }
}
