import type { Cursor, Libclang } from '../libclang.js';

export const ExpressionKind = {
  parameter: 10,
  implicit: 100,
  reference: 101,
  call: 103,
  string: 109,
  brackets: 111,
  binary: 114,
  cast: 117,
  staticCast: 124,
  reinterpretCast: 126,
};
const KEEP_GOING = 0x200;

/** One source file, parsed with the bodies of its functions, as far as its errors allow. */
export class Bodies {
  private readonly index: unknown;
  private readonly unit: unknown;
  private readonly file: unknown;

  constructor(
    private readonly clang: Libclang,
    path: string,
    args: readonly string[],
  ) {
    this.index = clang.call('void *clang_createIndex(int, int)', 0, 0);
    this.unit = clang.call(
      'void *clang_parseTranslationUnit(void *, const char *, const char **, int, CXUnsaved *, uint, uint)',
      ...[this.index, path, args, args.length, null, 0, KEEP_GOING],
    );
    this.file = this.unit && clang.call('void *clang_getFile(void *, const char *)', this.unit, path);
  }

  /** The innermost expression or declaration there. */
  at(offset: number): Cursor | undefined {
    const { clang, unit, file } = this;
    if (!file) return undefined;
    const location = clang.call('CXLocation clang_getLocationForOffset(void *, void *, uint)', unit, file, offset);
    return clang.call('CXCursor clang_getCursor(void *, CXLocation)', unit, location);
  }

  referenced = (cursor: Cursor): Cursor => this.clang.call('CXCursor clang_getCursorReferenced(CXCursor)', cursor);
  owner = (cursor: Cursor): Cursor => this.clang.call('CXCursor clang_getCursorSemanticParent(CXCursor)', cursor);

  dispose(): void {
    if (this.unit) this.clang.call('void clang_disposeTranslationUnit(void *)', this.unit);
    this.clang.call('void clang_disposeIndex(void *)', this.index);
  }
}
