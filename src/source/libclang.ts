// The calls of libclang's C interface (clang-c/Index.h) that are needed. No other file calls it directly.
import koffi from 'koffi';
import { LENIENT } from '../build/flags.js';
import type { Toolchain } from '../system/toolchain.js';
import { CursorKind } from './kinds.js';

export type LibclangPaths = Pick<Toolchain, 'libclang' | 'resourceDir'>;

export interface Cursor {
  readonly kind: number;
  readonly xdata: number;
}
export interface Type {
  readonly kind: number;
}
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly offset: number;
}
/** In bytes from the start of a file. */
export interface OffsetRange {
  readonly start: number;
  readonly end: number;
}

/** A file that is parsed as far as its errors allow. Its cursors are valid until it is disposed of. */
export interface TranslationUnit {
  /** Those at the top level, also of the files that it includes. */
  cursors(): Cursor[];
  errors(): string[];
  /** The innermost expression or declaration at an offset of the file itself. */
  cursorAt(offset: number): Cursor | undefined;
  dispose(): void;
}

export interface ParseOptions {
  /** Stands for the text of the file, which need not exist. */
  readonly contents?: string;
  /** The same for files that it includes, by their paths. */
  readonly others?: ReadonlyMap<string, string>;
  readonly skipsBodies?: boolean;
  /** Adds cursors for macros and #include lines, and remembers what #if left out. */
  readonly withDirectives?: boolean;
}

/** libclang's functions that take a cursor and give a number, each without its prefix `clang_`. */
type CursorQuery =
  | `CXXConstructor_is${'Converting' | 'Copy' | 'Move'}Constructor`
  | `CXXMethod_is${'Const' | 'Defaulted' | 'PureVirtual' | 'Static' | 'Virtual'}`
  | `Cursor_is${'AnonymousRecordDecl' | 'BitField' | 'FunctionInlined' | 'InlineNamespace' | 'Null'}`
  | `get${'CXXAccessSpecifier' | 'CursorAvailability' | 'CursorLinkage' | 'FieldDeclBitWidth' | 'TemplateCursorKind'}`
  | 'CXXField_isMutable'
  | 'CXXRecord_isAbstract'
  | 'EnumDecl_isScoped'
  | 'isInvalidDeclaration';

const RECORD_MACROS = 0x01;
const SKIP_BODIES = 0x40;
const KEEP_GOING = 0x200;
const SEVERITY_ERROR = 3;
const WITH_LINE_AND_COLUMN = 3;
const EVALUATED_INT = 1;
const EVALUATED_FLOAT = 2;
const PRINT_WITHOUT_BODY = 17;
const STORAGE_STATIC = 3;
const VISIT_SIBLING = 1;
const VISIT_CHILDREN = 2;
const ACCESS_PUBLIC = 1;

type ForeignFunction<T> = (...args: unknown[]) => T;

export class Libclang {
  private readonly library;
  private readonly bound = new Map<string, ForeignFunction<unknown>>();
  private readonly index: unknown;
  private knowsOperators = true;

  constructor(private readonly paths: LibclangPaths) {
    this.library = koffi.load(paths.libclang);
    koffi.struct('CXString', { data: 'uintptr_t', flags: 'uint' });
    koffi.struct('CXCursor', { kind: 'int', xdata: 'int', a: 'uintptr_t', b: 'uintptr_t', c: 'uintptr_t' });
    koffi.struct('CXType', { kind: 'int', a: 'uintptr_t', b: 'uintptr_t' });
    koffi.struct('CXLocation', { a: 'uintptr_t', b: 'uintptr_t', data: 'uint' });
    koffi.struct('CXRange', { a: 'uintptr_t', b: 'uintptr_t', begin: 'uint', end: 'uint' });
    koffi.struct('CXRangeList', { count: 'uint', ranges: 'void *' });
    koffi.struct('CXUnsaved', { name: 'const char *', contents: 'const char *', length: 'ulong' });
    koffi.proto('int CXVisitor(CXCursor cursor, CXCursor parent, void *data)');
    this.index = this.call('void *clang_createIndex(int, int)', 0, 0);
  }

  private call<T>(prototype: string, ...args: unknown[]): T {
    const known = this.bound.get(prototype) ?? (this.library.func(prototype) as ForeignFunction<unknown>);
    this.bound.set(prototype, known);
    return known(...args) as T;
  }

  private text(prototype: string, ...args: unknown[]): string {
    const handle = this.call(`CXString ${prototype}`, ...args);
    const text = this.call<string | null>('const char *clang_getCString(CXString)', handle);
    this.call('void clang_disposeString(CXString)', handle);
    return text ?? '';
  }

  parse(file: string, flags: readonly string[], options: ParseOptions = {}): TranslationUnit {
    const { contents, others = [], skipsBodies, withDirectives } = options;
    const args = ['-resource-dir', this.paths.resourceDir, ...LENIENT, ...flags];
    const texts = [...others, ...(contents === undefined ? [] : [[file, contents] as const])];
    const unsaved = texts.map(([name, text]) => ({ name, contents: text, length: Buffer.byteLength(text) }));
    const unit = this.call(
      'void *clang_parseTranslationUnit(void *, const char *, const char **, int, CXUnsaved *, uint, uint)',
      ...[this.index, file, args, args.length, unsaved.length > 0 ? unsaved : null, unsaved.length],
      KEEP_GOING | (skipsBodies ? SKIP_BODIES : 0) | (withDirectives ? RECORD_MACROS : 0),
    );
    return {
      cursors: () => (unit ? this.children(this.call('CXCursor clang_getTranslationUnitCursor(void *)', unit)) : []),
      errors: () => (unit ? this.errorsOf(unit) : [`libclang could not parse ${file}`]),
      cursorAt: (offset) => {
        const handle = unit && this.call('void *clang_getFile(void *, const char *)', unit, file);
        if (!handle) return undefined;
        const place = this.call('CXLocation clang_getLocationForOffset(void *, void *, uint)', unit, handle, offset);
        return this.call('CXCursor clang_getCursor(void *, CXLocation)', unit, place);
      },
      dispose: () => this.call('void clang_disposeTranslationUnit(void *)', unit),
    };
  }

  /** Parses a file for as long as `read` takes. */
  withParsed<T>(file: string, flags: readonly string[], options: ParseOptions, read: (unit: TranslationUnit) => T): T {
    const unit = this.parse(file, flags, options);
    try {
      return read(unit);
    } finally {
      unit.dispose();
    }
  }

  private errorsOf(unit: unknown): string[] {
    const length = this.call<number>('uint clang_getNumDiagnostics(void *)', unit);
    return Array.from({ length }, (_, index) => this.call('void *clang_getDiagnostic(void *, uint)', unit, index))
      .filter((each) => this.call<number>('int clang_getDiagnosticSeverity(void *)', each) >= SEVERITY_ERROR)
      .map((each) => this.text('clang_formatDiagnostic(void *, uint)', each, WITH_LINE_AND_COLUMN));
  }

  children(parent: Cursor): Cursor[] {
    const found: Cursor[] = [];
    const visit = (cursor: Cursor): number => {
      found.push(cursor);
      return VISIT_SIBLING;
    };
    this.call('uint clang_visitChildren(CXCursor, CXVisitor *, void *)', parent, visit, null);
    return found;
  }

  /** The cursors of these kinds at any depth under `parent`, in preorder. */
  descendants(parent: Cursor, kinds: ReadonlySet<number>): Cursor[] {
    const found: Cursor[] = [];
    const visit = (cursor: Cursor): number => {
      if (kinds.has(cursor.kind)) found.push(cursor);
      return VISIT_CHILDREN;
    };
    this.call('uint clang_visitChildren(CXCursor, CXVisitor *, void *)', parent, visit, null);
    return found;
  }

  /** Inside a macro's use, `Expansion` gives where that starts, and `File` where an argument of it is written. */
  private position(location: unknown, view: 'Expansion' | 'File' = 'Expansion'): Position {
    const [file, line, offset] = [[null], [0], [0]];
    this.call(
      `void clang_get${view}Location(CXLocation, _Out_ void **, _Out_ uint *, void *, _Out_ uint *)`,
      location,
      file,
      line,
      null,
      offset,
    );
    return {
      file: file[0] ? this.text('clang_getFileName(void *)', file[0]) : '',
      line: line[0] ?? 0,
      offset: offset[0] ?? 0,
    };
  }

  where(cursor: Cursor): Position {
    return this.position(this.call('CXLocation clang_getCursorLocation(CXCursor)', cursor));
  }

  extent(cursor: Cursor): OffsetRange {
    const extent = this.offsets(this.call('CXRange clang_getCursorExtent(CXCursor)', cursor));
    // libclang gives none for a function that is a template only by an `auto` parameter.
    const last =
      extent.end === 0 && cursor.kind === CursorKind.functionTemplate ? this.children(cursor).at(-1) : undefined;
    return last ? { start: this.where(cursor).offset, end: this.extent(last).end } : extent;
  }

  /** As `extent`, but what is part of a macro's argument keeps its own place. */
  writtenExtent(cursor: Cursor): OffsetRange {
    const range = this.call('CXRange clang_getCursorExtent(CXCursor)', cursor);
    return {
      start: this.position(this.call('CXLocation clang_getRangeStart(CXRange)', range), 'File').offset,
      end: this.position(this.call('CXLocation clang_getRangeEnd(CXRange)', range), 'File').offset,
    };
  }

  private offsets(range: unknown): OffsetRange {
    return {
      start: this.position(this.call('CXLocation clang_getRangeStart(CXRange)', range)).offset,
      end: this.position(this.call('CXLocation clang_getRangeEnd(CXRange)', range)).offset,
    };
  }

  /** What `#if` leaves out of the cursor's file. The file must have been parsed `withDirectives`. */
  skippedIn(cursor: Cursor): OffsetRange[] {
    const unit = this.call('void *clang_Cursor_getTranslationUnit(CXCursor)', cursor);
    const file = this.call('void *clang_getFile(void *, const char *)', unit, this.where(cursor).file);
    const list = this.call('void *clang_getSkippedRanges(void *, void *)', unit, file);
    const { count, ranges } = koffi.decode(list, 'CXRangeList') as { count: number; ranges: unknown };
    const skipped = count > 0 ? (koffi.decode(ranges, 'CXRange', count) as unknown[]) : [];
    this.call('void clang_disposeSourceRangeList(void *)', list);
    return skipped.map((range) => this.offsets(range));
  }

  isInSystemHeader(cursor: Cursor): boolean {
    const location = this.call('CXLocation clang_getCursorLocation(CXCursor)', cursor);
    return this.call('int clang_Location_isInSystemHeader(CXLocation)', location) !== 0;
  }

  parameters(cursor: Cursor): Cursor[] {
    const length = Math.max(0, this.call<number>('int clang_Cursor_getNumArguments(CXCursor)', cursor));
    return Array.from({ length }, (_, index) =>
      this.call<Cursor>('CXCursor clang_Cursor_getArgument(CXCursor, uint)', cursor, index),
    );
  }

  parameterTypes(type: Type): Type[] {
    const length = Math.max(0, this.call<number>('int clang_getNumArgTypes(CXType)', type));
    return Array.from({ length }, (_, index) => this.call<Type>('CXType clang_getArgType(CXType, uint)', type, index));
  }

  /** The value of a variable's initialiser, if it is an integer constant. */
  integerValue(cursor: Cursor): number | undefined {
    const result = this.call('void *clang_Cursor_Evaluate(CXCursor)', cursor);
    if (!result) return undefined;
    const isInt = this.call('int clang_EvalResult_getKind(void *)', result) === EVALUATED_INT;
    const value = isInt ? Number(this.call('long long clang_EvalResult_getAsLongLong(void *)', result)) : undefined;
    this.call('void clang_EvalResult_dispose(void *)', result);
    return value;
  }

  /** The value of an expression, if it is a constant number. */
  numberValue(cursor: Cursor): number | undefined {
    const result = this.call('void *clang_Cursor_Evaluate(CXCursor)', cursor);
    if (!result) return undefined;
    const kind = this.call('int clang_EvalResult_getKind(void *)', result);
    const getter =
      kind === EVALUATED_FLOAT
        ? 'double clang_EvalResult_getAsDouble(void *)'
        : this.call('uint clang_EvalResult_isUnsignedInt(void *)', result)
          ? 'unsigned long long clang_EvalResult_getAsUnsigned(void *)'
          : 'long long clang_EvalResult_getAsLongLong(void *)';
    const value = kind === EVALUATED_INT || kind === EVALUATED_FLOAT ? Number(this.call(getter, result)) : undefined;
    this.call('void clang_EvalResult_dispose(void *)', result);
    return value;
  }

  /** The operator of a unary or binary expression. Undefined before libclang 17, which cannot tell. */
  operator(cursor: Cursor): string | undefined {
    if (!this.knowsOperators) return undefined;
    const arity = cursor.kind === CursorKind.unary ? 'Unary' : 'Binary';
    try {
      const kind = this.call(`int clang_getCursor${arity}OperatorKind(CXCursor)`, cursor);
      return this.text(`clang_get${arity}OperatorKindSpelling(int)`, kind);
    } catch {
      this.knowsOperators = false;
      return undefined;
    }
  }

  /** A declaration as the compiler took it: with macros expanded, with its attributes, and without its body. */
  printed(cursor: Cursor): string {
    const policy = this.call('void *clang_getCursorPrintingPolicy(CXCursor)', cursor);
    this.call('void clang_PrintingPolicy_setProperty(void *, int, uint)', policy, PRINT_WITHOUT_BODY, 1);
    const text = this.text('clang_getCursorPrettyPrinted(CXCursor, void *)', cursor, policy);
    this.call('void clang_PrintingPolicy_dispose(void *)', policy);
    return text;
  }

  /** The same for a declaration in every translation unit. */
  usr = (cursor: Cursor): string => this.text('clang_getCursorUSR(CXCursor)', cursor);
  hash = (cursor: Cursor): number => this.call('uint clang_hashCursor(CXCursor)', cursor);
  query = (question: CursorQuery, cursor: Cursor): number => this.call(`int clang_${question}(CXCursor)`, cursor);
  isPublic = (cursor: Cursor): boolean => this.query('getCXXAccessSpecifier', cursor) <= ACCESS_PUBLIC;
  mangled = (cursor: Cursor): string => this.text('clang_Cursor_getMangling(CXCursor)', cursor);
  resultOf = (cursor: Cursor): Type => this.call('CXType clang_getCursorResultType(CXCursor)', cursor);
  isPlainData = (type: Type): boolean => this.call('uint clang_isPODType(CXType)', type) !== 0;
  definition = (cursor: Cursor): Cursor => this.call('CXCursor clang_getCursorDefinition(CXCursor)', cursor);
  parent = (cursor: Cursor): Cursor => this.call('CXCursor clang_getCursorSemanticParent(CXCursor)', cursor);
  lexicalParent = (cursor: Cursor): Cursor => this.call('CXCursor clang_getCursorLexicalParent(CXCursor)', cursor);
  referenced = (cursor: Cursor): Cursor => this.call('CXCursor clang_getCursorReferenced(CXCursor)', cursor);
  firstDeclaration = (cursor: Cursor): Cursor => this.call('CXCursor clang_getCanonicalCursor(CXCursor)', cursor);
  templateOf = (cursor: Cursor): Cursor => this.call('CXCursor clang_getSpecializedCursorTemplate(CXCursor)', cursor);
  isDefinedAnywhere = (cursor: Cursor): boolean => this.query('Cursor_isNull', this.definition(cursor)) === 0;

  /** An argument that is a value has the kind `TypeKind.invalid`. */
  templateArguments(type: Type): Type[] {
    const length = Math.max(0, this.call<number>('int clang_Type_getNumTemplateArguments(CXType)', type));
    return Array.from({ length }, (_, index) =>
      this.call<Type>('CXType clang_Type_getTemplateArgumentAsType(CXType, uint)', type, index),
    );
  }

  name = (cursor: Cursor): string => this.text('clang_getCursorSpelling(CXCursor)', cursor);
  displayName = (cursor: Cursor): string => this.text('clang_getCursorDisplayName(CXCursor)', cursor);
  typeOf = (cursor: Cursor): Type => this.call('CXType clang_getCursorType(CXCursor)', cursor);
  aliased = (typedef: Cursor): Type => this.call('CXType clang_getTypedefDeclUnderlyingType(CXCursor)', typedef);
  enumValue = (cursor: Cursor): number =>
    Number(this.call('long long clang_getEnumConstantDeclValue(CXCursor)', cursor));
  isDefinition = (cursor: Cursor): boolean => this.call('uint clang_isCursorDefinition(CXCursor)', cursor) !== 0;
  isStatic = (cursor: Cursor): boolean =>
    this.call('int clang_Cursor_getStorageClass(CXCursor)', cursor) === STORAGE_STATIC;
  isDeprecated = (cursor: Cursor): boolean => this.call('int clang_getCursorAvailability(CXCursor)', cursor) !== 0;
  includedFile = (cursor: Cursor): string =>
    this.text('clang_getFileName(void *)', this.call('void *clang_getIncludedFile(CXCursor)', cursor));
  spelling = (type: Type): string => this.text('clang_getTypeSpelling(CXType)', type);
  canonical = (type: Type): Type => this.call('CXType clang_getCanonicalType(CXType)', type);
  named = (type: Type): Type => this.call('CXType clang_Type_getNamedType(CXType)', type);
  declaration = (type: Type): Cursor => this.call('CXCursor clang_getTypeDeclaration(CXType)', type);
  pointee = (type: Type): Type => this.call('CXType clang_getPointeeType(CXType)', type);
  element = (type: Type): Type => this.call('CXType clang_getArrayElementType(CXType)', type);
  arrayLength = (type: Type): number => Number(this.call('long long clang_getArraySize(CXType)', type));
  result = (type: Type): Type => this.call('CXType clang_getResultType(CXType)', type);
  bytes = (type: Type): number => Number(this.call('long long clang_Type_getSizeOf(CXType)', type));
  bitOffset = (record: Type, field: string): number =>
    Number(this.call('long long clang_Type_getOffsetOf(CXType, const char *)', record, field));
  isConst = (type: Type): boolean => this.call('uint clang_isConstQualifiedType(CXType)', type) !== 0;
  isVariadic = (type: Type): boolean => this.call('uint clang_isFunctionTypeVariadic(CXType)', type) !== 0;
}
