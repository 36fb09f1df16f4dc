// Finds the methods that a translation unit defines in the project's own files.
import type { Body } from '../../program/body.js';
import { isSource } from '../../program/language.js';
import { addTo } from '../../program/lists.js';
import type { Unit } from '../../build/flags.js';
import type { Library } from '../../build/library.js';
import { ProjectCursors } from './project-cursors.js';
import { readBody } from './bodies.js';
import { Declarations } from './declarations.js';
import type { MethodCall, Facts, Method } from './facts.js';
import { accessOf, isLogicalOperator, kindOf, operatorBetween, parameterList, plainName } from '../cursors.js';
import { CLASSES, CursorKind, EXTERN_BLOCKS, FUNCTIONS, TEMPLATES } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';

const SCOPES = [CursorKind.namespace, CursorKind.friend, ...EXTERN_BLOCKS, ...CLASSES];
const EXTERNAL_LINKAGE = 4;
const FORMS: Readonly<Record<number, Method['form']>> = {
  [CursorKind.function]: 'function',
  [CursorKind.constructor]: 'constructor',
  [CursorKind.destructor]: 'destructor',
};

const DECIDING_WORDS: Readonly<Record<number, string>> = {
  [CursorKind.case]: 'case',
  [CursorKind.if]: 'if',
  [CursorKind.while]: 'while',
  [CursorKind.do]: 'do',
  [CursorKind.for]: 'for',
  [CursorKind.rangeFor]: 'for',
  [CursorKind.catch]: 'catch',
};

/** Whether the node adds to a function's complexity. One that a macro wrote does not, so the text must show it. */
function isDecision(clang: Libclang, code: string, node: Cursor, children: readonly Cursor[]): boolean {
  if (node.kind === CursorKind.binary) return isLogicalOperator(operatorBetween(clang, code, children));
  if (node.kind === CursorKind.conditional) return operatorBetween(clang, code, children) === '?';
  const word = DECIDING_WORDS[node.kind];
  if (word === undefined) return false;
  const { start } = clang.extent(node);
  return /^\w+/.exec(code.slice(start, start + 8))?.[0] === word;
}

class FactCollector {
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

  visit(cursor: Cursor, onlyBodies: boolean): void {
    const { cursors } = this;
    const { clang } = cursors;
    const isWanted = [...SCOPES, ...FUNCTIONS, CursorKind.include].includes(cursor.kind);
    if (!isWanted || cursors.pathOf(clang.where(cursor).file) === undefined) return;
    if (SCOPES.includes(cursor.kind)) for (const child of clang.children(cursor)) this.visit(child, onlyBodies);
    else if (cursor.kind === CursorKind.include) {
      const path = cursors.pathOf(clang.includedFile(cursor));
      if (path !== undefined) addTo(this.included, path, clang.name(cursor));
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
        node.kind === CursorKind.overloadedReference ||
        (node.kind === CursorKind.call && !FUNCTIONS.includes(clang.referenced(node).kind));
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
      name: plainName(clang, cursor),
      ...(clang.query('CXXMethod_isVirtual', cursor) !== 0 && { isVirtual: true }),
      ...(cursor.kind === CursorKind.constructor && { makes: this.declarations.all[key]?.owner }),
    };
  }

  private describe(cursor: Cursor, key: string): Method | undefined {
    const { cursors } = this;
    const { clang } = cursors;
    const [extent, first] = [cursors.extentOf(cursor), clang.firstDeclaration(cursor)];
    if (!extent) return undefined;
    const { lineAt } = cursors.textOf(extent.file);
    const scopes = cursors.scopesOf(cursor);
    const parent = scopes.findLast(({ kind }) => CLASSES.includes(kind));
    // What stands in a private class is private too.
    const accesses = [first, ...scopes].map((each) => accessOf(clang, each));
    const declared = cursors.extentOf(first) ?? extent;
    const isLocal =
      isSource(declared.file) && (parent !== undefined || clang.query('getCursorLinkage', cursor) !== EXTERNAL_LINKAGE);
    return {
      ...extent,
      keys: [...new Set([key, cursors.keyOf(first) ?? key])],
      name: cursors.nameOf(cursor),
      ownName: plainName(clang, cursor),
      signature: parameterList(clang, cursor),
      namespace: cursors.joined(scopes.filter(({ kind }) => kind === CursorKind.namespace)),
      owner: parent && { name: cursors.nameOf(parent), key: this.declarations.add(parent) ?? '' },
      form: FORMS[kindOf(clang, cursor)] ?? 'method',
      access:
        (['private', 'protected'] as const).find((each) => accesses.includes(each)) ?? (isLocal ? 'local' : 'public'),
      isVirtual: clang.query('CXXMethod_isVirtual', cursor) !== 0,
      isUnique:
        clang.query('getCursorLinkage', cursor) === EXTERNAL_LINKAGE &&
        clang.query('Cursor_isFunctionInlined', cursor) === 0 &&
        [cursor, ...scopes].every(({ kind }) => !TEMPLATES.includes(kind)),
      firstLine: lineAt(extent.start),
      lastLine: lineAt(extent.end),
      declared,
      ...this.contentOf(cursor, extent.file),
    };
  }
}

export interface UnitToIndex extends Pick<Unit, 'file' | 'flags'> {
  /** Leaves out the unit's methods and declarations, which take several times as long to read. */
  readonly onlyBodies?: boolean;
}

interface FactsQuestion extends Pick<Library, 'root' | 'home'> {
  readonly units: readonly UnitToIndex[];
}

export function answerFacts(clang: Libclang, { root, home, units }: FactsQuestion): Facts {
  const collector = new FactCollector(new ProjectCursors(clang, { root, home }));
  for (const { file, flags, onlyBodies = false } of units)
    clang.withParsed(file, flags, { withDirectives: true }, (unit) => {
      for (const cursor of unit.cursors()) collector.visit(cursor, onlyBodies);
    });
  return collector.facts;
}
