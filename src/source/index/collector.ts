// Finds the methods that a translation unit defines in the project's own files.
import { kindOf } from '../api/cpp/members.js';
import { type Cursor, CursorKind, type Parsed } from '../libclang.js';
import type { Body } from '../../program/body.js';
import { isSource } from '../../program/language.js';
import { readBody } from './bodies.js';
import { CLASSES, type ProjectCursors, FUNCTIONS, TEMPLATES } from './cursors.js';
import { isDecision } from './decisions.js';
import { accessOf, Declarations } from './declarations.js';
import type { MethodCall, Facts, Method } from './facts.js';

const SCOPES = [CursorKind.namespace, CursorKind.linkage, CursorKind.unexposed, CursorKind.friend, ...CLASSES];
/** From clang-c/Index.h. */
const [CALL, OVERLOADED, EXTERNAL_LINKAGE] = [103, 49, 4];
const FORMS: Readonly<Record<number, Method['form']>> = {
  [CursorKind.function]: 'function',
  [CursorKind.constructor]: 'constructor',
  [CursorKind.destructor]: 'destructor',
};

export class FactCollector {
  private readonly methods = new Map<string, Method>();
  private readonly bodies = new Map<string, Body>();
  private readonly included = new Map<string, string[]>();
  private readonly declarations: Declarations;

  constructor(private readonly cursors: ProjectCursors) {
    this.declarations = new Declarations(cursors);
  }

  get facts(): Facts {
    return {
      methods: [...this.methods.values()],
      bodies: [...this.bodies.values()],
      declarations: this.declarations.all,
      included: Object.fromEntries(this.included),
    };
  }

  read({ cursors: top }: Parsed, onlyBodies: boolean): void {
    for (const cursor of top) this.visit(cursor, onlyBodies);
  }

  private visit(cursor: Cursor, onlyBodies: boolean): void {
    const { cursors } = this;
    const { clang } = cursors;
    const isWanted = [...SCOPES, ...FUNCTIONS, CursorKind.include].includes(cursor.kind);
    if (!isWanted || cursors.pathOf(clang.where(cursor).file) === undefined) return;
    if (SCOPES.includes(cursor.kind)) for (const child of clang.children(cursor)) this.visit(child, onlyBodies);
    else if (cursor.kind === CursorKind.include) {
      const path = cursors.pathOf(clang.includedFile(cursor));
      if (path !== undefined) this.included.set(path, [...(this.included.get(path) ?? []), clang.name(cursor)]);
    } else {
      const key = cursors.keyOf(cursor) ?? '';
      const body = this.bodies.has(key) ? undefined : readBody(cursors, cursor, key);
      if (body) this.bodies.set(key, body);
      const method = body && !onlyBodies ? this.describe(cursor, key) : undefined;
      if (method) this.methods.set(key, method);
    }
  }

  private contentOf(cursor: Cursor, file: string): Pick<Method, 'complexity' | 'calls' | 'uses'> {
    const { clang } = this.cursors;
    const { code } = this.cursors.textOf(file);
    const [calls, uses] = [new Map<string, MethodCall>(), new Set<string>()];
    let complexity = 1;
    // A long chain of `else if` would overflow the call stack.
    for (let open = clang.children(cursor).reverse(), node = open.pop(); node; node = open.pop()) {
      const children = clang.children(node);
      if (isDecision(clang, code, node, children)) complexity++;
      const target = this.declarations.target(node);
      if (target) uses.add(target.key);
      const isUnresolved =
        node.kind === OVERLOADED || (node.kind === CALL && !FUNCTIONS.includes(this.cursors.referenced(node).kind));
      const name = isUnresolved ? clang.name(node) : '';
      if (target ? FUNCTIONS.includes(target.cursor.kind) : name !== '') {
        const call = { line: clang.where(node).line, ...(target ? this.callOf(target) : { name }) };
        calls.set(`${call.line} ${target?.key ?? name}`, call);
      }
      open.push(...children.reverse());
    }
    return { complexity, calls: [...calls.values()], uses: [...uses] };
  }

  private callOf({ cursor, key }: { cursor: Cursor; key: string }): Omit<MethodCall, 'line'> {
    const { clang } = this.cursors;
    return {
      key,
      name: this.cursors.ownName(cursor),
      ...(clang.asks('CXXMethod_isVirtual', cursor) !== 0 && { isVirtual: true }),
      ...(cursor.kind === CursorKind.constructor && { makes: this.declarations.all[key]?.owner }),
    };
  }

  private describe(cursor: Cursor, key: string): Method | undefined {
    const { cursors } = this;
    const { clang } = cursors;
    const [extent, first] = [cursors.extentOf(cursor), cursors.first(cursor)];
    if (!extent) return undefined;
    const { lineAt } = cursors.textOf(extent.file);
    const scopes = cursors.scopesOf(cursor);
    const parent = scopes.findLast(({ kind }) => CLASSES.includes(kind));
    const types = clang
      .children(cursor)
      .flatMap((each) => (each.kind === CursorKind.parameter ? clang.spelling(clang.typeOf(each)) : []));
    // What stands in a private class is private too.
    const accesses = [first, ...scopes].map((each) => accessOf(cursors, each));
    const declared = cursors.extentOf(first) ?? extent;
    const isLocal =
      isSource(declared.file) && (parent !== undefined || clang.asks('getCursorLinkage', cursor) !== EXTERNAL_LINKAGE);
    return {
      ...extent,
      keys: [...new Set([key, cursors.keyOf(first) ?? key])],
      name: cursors.nameOf(cursor),
      ownName: cursors.ownName(cursor),
      signature: `(${types.join(', ')})${clang.asks('CXXMethod_isConst', cursor) ? ' const' : ''}`,
      namespace: cursors.joined(scopes.filter(({ kind }) => kind === CursorKind.namespace)),
      owner: parent && { name: cursors.nameOf(parent), key: this.declarations.add(parent) ?? '' },
      form: FORMS[kindOf(clang, cursor)] ?? 'method',
      access:
        (['private', 'protected'] as const).find((each) => accesses.includes(each)) ?? (isLocal ? 'local' : 'public'),
      isVirtual: clang.asks('CXXMethod_isVirtual', cursor) !== 0,
      isUnique:
        clang.asks('getCursorLinkage', cursor) === EXTERNAL_LINKAGE &&
        clang.asks('Cursor_isFunctionInlined', cursor) === 0 &&
        [cursor, ...scopes].every(({ kind }) => !TEMPLATES.includes(kind)),
      firstLine: lineAt(extent.start),
      lastLine: lineAt(extent.end),
      declared,
      ...this.contentOf(cursor, extent.file),
    };
  }
}
