// Summarises each function that the project defines, once, across its translation units.
import { resolve } from 'node:path';
import type { Library } from '../../build/library.js';
import { bodyOf } from '../cursors.js';
import { ProjectCursors } from '../index/project-cursors.js';
import { CALLABLES, CursorKind, EXTERN_BLOCKS } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';
import { flagsForAssert, textsWithAssertions } from './assertions-on.js';
import { attributesOf, type FunctionAttributes, neverReturns } from './attributes.js';
import { BodyReader } from './body-reader.js';
import { StatedBufferReader } from './stated-buffers.js';
import type { BodySummary, CallEvent, KnownFunction } from './summary.js';
import { SyntaxNode } from './syntax-node.js';
import type { UnionReader } from './tagged-unions.js';

/** Templates are left out: their instances are read when something calls them. */
const SCOPES = [CursorKind.namespace, CursorKind.struct, CursorKind.class, CursorKind.union, ...EXTERN_BLOCKS];
const DEFINITIONS = [...CALLABLES, CursorKind.destructor];
/** Templates can have any number of instances. */
const MOST_BODIES = 20_000;

export class FunctionCollector {
  readonly functions = new Map<string, KnownFunction>();
  /** Of the project's functions that the probe calls. */
  readonly attributes = new Map<string, FunctionAttributes>();
  /** The calls in the project's own text. Those of a template count for one of its instances. */
  readonly calls: CallEvent[] = [];
  private readonly patterns = new Map<string, string>();
  private readonly counted = new Set<string>();
  private readonly cursors: ProjectCursors;
  private readonly buffers: StatedBufferReader;
  private readonly flags = flagsForAssert();
  private readonly others: ReadonlyMap<string, string>;
  private bodies = 0;

  constructor(
    private readonly clang: Libclang,
    library: Library,
    private readonly unions: UnionReader,
  ) {
    this.cursors = new ProjectCursors(clang, library);
    this.buffers = new StatedBufferReader(this.cursors, library);
    this.others = textsWithAssertions(library);
    for (const [file, code] of this.others) this.cursors.addText(file, code);
  }

  /** The key that the instances of a template share. Any other function keeps its own. */
  patternOf(key: string): string {
    return this.patterns.get(key) ?? key;
  }

  private isOwn(cursor: Cursor): boolean {
    return this.cursors.pathOf(this.clang.where(cursor).file) !== undefined;
  }

  private definitionsIn(cursors: readonly Cursor[]): Cursor[] {
    const { clang } = this;
    return cursors.flatMap((cursor) => {
      if (SCOPES.includes(cursor.kind)) {
        if (!this.isOwn(cursor)) return [];
        if (cursor.kind === CursorKind.struct && clang.isDefinition(cursor)) this.unions.addStruct(cursor);
        return this.definitionsIn(clang.children(cursor));
      }
      return DEFINITIONS.includes(cursor.kind) && clang.isDefinition(cursor) && this.isOwn(cursor) ? [cursor] : [];
    });
  }

  private declare(cursor: Cursor): string {
    const { clang } = this;
    const key = clang.usr(cursor);
    if (this.functions.has(key)) return key;
    this.functions.set(key, {
      name: clang.name(cursor),
      isOwn: this.isOwn(cursor),
      neverReturns: neverReturns(clang, cursor),
    });
    const pattern = clang.templateOf(cursor);
    if (clang.query('Cursor_isNull', pattern) === 0) this.patterns.set(key, this.cursors.keyOf(pattern) ?? key);
    return key;
  }

  private summarise(cursor: Cursor, keyOf: (callee: Cursor) => string): BodySummary | undefined {
    const { clang, cursors } = this;
    const [file, statement] = [cursors.extentOf(cursor)?.file, bodyOf(clang, cursor)];
    if (file === undefined || !statement) return undefined;
    const body = new SyntaxNode(clang, cursors.textOf(file), statement);
    this.unions.addBody(body);
    return new BodyReader(cursors, keyOf, cursor).read(cursor, file, body);
  }

  /** `contents` is given for the probe, whose functions are kept under their names. */
  read(file: string, flags: readonly string[], contents?: string): void {
    const { clang, functions, others } = this;
    if (contents !== undefined) this.cursors.addText(file, contents);
    clang.withParsed(file, [...this.flags, ...flags], { contents, others }, (unit) => {
      const open = new Map<string, Cursor>();
      for (const cursor of this.definitionsIn(unit.cursors())) {
        const isProbe = contents !== undefined && resolve(clang.where(cursor).file) === file;
        open.set(isProbe ? clang.name(cursor) : this.declare(cursor), cursor);
      }
      // The map grows during the loop, with the instances of templates that are called.
      for (const [key, cursor] of open) {
        const known = functions.get(key);
        if (known?.body || (known && this.bodies++ > MOST_BODIES)) continue;
        const keyOf = (callee: Cursor): string => {
          const called = this.declare(callee);
          if (!functions.get(called)?.isOwn) return called;
          if (!known) this.attributes.set(called, attributesOf(clang, callee, this.buffers));
          if (!open.has(called) && clang.isDefinedAnywhere(callee)) open.set(called, clang.definition(callee));
          return called;
        };
        const body = this.summarise(cursor, keyOf);
        functions.set(key, { name: key, isOwn: true, neverReturns: false, ...known, body });
        if (!known || !body || this.counted.has(this.patternOf(key))) continue;
        this.counted.add(this.patternOf(key));
        for (const event of body.events) if (event.kind === 'call' && event.key !== key) this.calls.push(event);
      }
    });
  }
}
