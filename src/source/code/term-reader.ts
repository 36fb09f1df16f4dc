// Turns the expressions of one function into terms over its parameters, following what its local variables hold.
import { isExpression } from '../cursors.js';
import type { ProjectCursors } from '../index/project-cursors.js';
import { CursorKind, FUNCTIONS, TypeKind } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';
import { EACH_ITEM, limited, negated, paramsIn, type CodeTerm, UNKNOWN, varies } from './summary.js';
import type { SyntaxNode } from './syntax-node.js';

/** Gives the key of a function that is called. */
type CalleeKeys = (callee: Cursor) => string;

const LITERALS = [CursorKind.integer, CursorKind.real, CursorKind.character, CursorKind.boolean, CursorKind.sizeOf];
/** Functions that give their first argument. */
const TRANSPARENT = /^(__builtin_expect|move|forward|addressof)$/;
const VARYING: CodeTerm = { kind: 'unknown', varies: true };
const DEEPEST = 400;

const number = (value: number | undefined): CodeTerm =>
  value !== undefined && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? { kind: 'number', value } : UNKNOWN;
const changed = (term: CodeTerm | undefined, otherwise: CodeTerm): CodeTerm =>
  term?.kind === 'param' ? { ...term, isChanged: true } : otherwise;

export const hasObject = (clang: Libclang, cursor: Cursor): boolean =>
  cursor.kind !== CursorKind.function && clang.query('CXXMethod_isStatic', cursor) === 0;

export abstract class TermReader {
  protected readonly clang: Libclang;
  /** What each parameter and local variable holds, by its cursor's hash. */
  protected variables = new Map<number, CodeTerm>();
  /** The parameters that were used and that were assigned, once for each time. */
  protected readonly uses: number[] = [];
  protected readonly changes: number[] = [];
  protected readonly compared: [number, string][] = [];
  /** What it has assigned to, apart from local variables. */
  protected readonly stored: CodeTerm[] = [];
  /** It has stored, or has handed a parameter to a function that may. */
  protected hasActed = false;
  private readonly pointers = new Set<number>();
  /** The variables that the loops around this place assign. */
  private looping: ReadonlySet<number> = new Set();
  private isInCondition = false;
  private nesting = 0;

  constructor(
    protected readonly cursors: ProjectCursors,
    private readonly keyOf: CalleeKeys,
    definition: Cursor,
  ) {
    const clang = (this.clang = cursors.clang);
    for (const [at, each] of clang.parameters(definition).entries()) {
      const index = at + Number(hasObject(clang, definition));
      this.variables.set(clang.hash(each), { kind: 'param', index });
      if (clang.canonical(clang.typeOf(each)).kind === TypeKind.pointer) this.pointers.add(index);
    }
  }

  protected abstract called(key: string, args: readonly CodeTerm[]): void;
  /** Gives the value of `node ? ifTrue : ifFalse`. `isOperand`: the one arm is what follows `&&` or `||`. */
  protected abstract branch(
    node: SyntaxNode,
    ifTrue: SyntaxNode | undefined,
    ifFalse: SyntaxNode | undefined,
    isOperand?: boolean,
  ): CodeTerm;
  /** Walks a statement, or an expression that has no term. */
  protected abstract other(node: SyntaxNode): CodeTerm;

  protected term(node: SyntaxNode): CodeTerm {
    if (this.nesting > DEEPEST) return UNKNOWN;
    this.nesting++;
    const term = this.termOf(node.core);
    this.nesting--;
    return term;
  }

  /** Inside a condition, `&&` and `||` are no branches of their own. */
  protected condition(node: SyntaxNode): CodeTerm {
    const { isInCondition } = this;
    this.isInCondition = true;
    const term = this.term(node);
    this.isInCondition = isInCondition;
    return term;
  }

  private termOf(node: SyntaxNode): CodeTerm {
    const { kind, cursor } = node;
    if (LITERALS.includes(kind)) return number(this.clang.numberValue(cursor));
    if (kind === CursorKind.nullptr || kind === CursorKind.gnuNull) return number(0);
    // A string in a condition is an assertion's message.
    if (kind === CursorKind.string) return this.isInCondition ? number(1) : UNKNOWN;
    if (kind === CursorKind.this) return this.used({ kind: 'param', index: 0 });
    if (kind === CursorKind.nameUse) return this.named(node);
    if (kind === CursorKind.memberUse) return this.field(this.objectOf(node), this.clang.name(cursor));
    if (kind === CursorKind.call) return this.call(node);
    const [first, second, third] = node.children;
    if (kind === CursorKind.variable) {
      const value = node.children.findLast((each) => isExpression(each.cursor));
      this.hold(this.clang.hash(cursor), value ? this.term(value) : UNKNOWN);
      return UNKNOWN;
    }
    if (kind === CursorKind.unary && first) return this.unary(node, first);
    if (!first || !second) return this.other(node);
    if (kind === CursorKind.conditional) return this.branch(first, second, third);
    if (kind === CursorKind.binary || kind === CursorKind.compoundAssignment) return this.binary(node, first, second);
    if (kind !== CursorKind.subscript) return this.other(node);
    const [array, position] = [this.term(first), this.term(second)];
    if (position.kind === 'number') return this.field(array, position.value === 0 ? '*' : `[${position.value}]`);
    this.uses.push(...paramsIn(position));
    if (!varies(position)) return this.field(array, '[]');
    return array.kind === 'unknown' ? VARYING : this.field(array, EACH_ITEM);
  }

  private used(term: CodeTerm): CodeTerm {
    if (!this.isInCondition) this.uses.push(...paramsIn(term));
    return term;
  }

  private named({ cursor }: SyntaxNode): CodeTerm {
    const { clang } = this;
    const held = this.variables.get(clang.hash(clang.referenced(cursor)));
    return held ? this.used(held) : number(clang.numberValue(cursor));
  }

  /** libclang shows no `this` that is not written. */
  private objectOf({ children }: SyntaxNode): CodeTerm {
    const object = children.find(({ cursor }) => isExpression(cursor));
    return object ? this.term(object) : this.used({ kind: 'param', index: 0 });
  }

  private field(object: CodeTerm, name: string): CodeTerm {
    if (object.kind === 'unknown') return object;
    // Reading through a pointer uses it, also in a condition.
    this.uses.push(...paramsIn(object));
    return name === '' ? object : { kind: 'field', name, parts: [object], ...(this.hasActed && { isLate: true }) };
  }

  private call(node: SyntaxNode): CodeTerm {
    const { clang } = this;
    const callee = clang.referenced(node.cursor);
    const count = clang.parameters(node.cursor).length;
    const children = node.children.filter(({ cursor }) => isExpression(cursor));
    const isConstructor = callee.kind === CursorKind.constructor;
    const isFunction = FUNCTIONS.includes(callee.kind);
    // An operator's name stands among its operands.
    const namesCallee = ({ core }: SyntaxNode): boolean =>
      core.kind === CursorKind.nameUse && clang.hash(clang.referenced(core.cursor)) === clang.hash(callee);
    const target = isConstructor ? undefined : (children.find(namesCallee) ?? children[0]);
    const { isInCondition } = this;
    const isTransparent =
      isFunction &&
      TRANSPARENT.test(clang.name(callee)) &&
      (clang.isInSystemHeader(callee) || clang.name(callee).startsWith('__'));
    this.isInCondition &&= isTransparent;
    const isMember = isFunction && target?.core.kind === CursorKind.memberUse;
    const object = isMember ? this.objectOf(target.core) : UNKNOWN;
    if (!isFunction && target) this.term(target);
    const given = children.filter((each) => each !== target).map((each) => this.term(each));
    this.isInCondition = isInCondition;
    const isCopy =
      isConstructor &&
      clang.query('CXXConstructor_isCopyConstructor', callee) +
        clang.query('CXXConstructor_isMoveConstructor', callee) >
        0;
    const args = isConstructor || (isMember && hasObject(clang, callee)) ? [object, ...given.slice(0, count)] : given;
    if (isTransparent) return given[0] ?? UNKNOWN;
    const key = isFunction ? this.keyOf(callee) : '';
    if (isFunction) this.called(key, args);
    const term: CodeTerm = { kind: 'call', key, parts: args, ...(this.hasActed && { isLate: true }) };
    if (!isInCondition && clang.query('CXXMethod_isConst', callee) === 0 && paramsIn(term).length > 0)
      this.hasActed = true;
    return isCopy ? (given[0] ?? UNKNOWN) : isFunction && !isConstructor ? limited(term) : UNKNOWN;
  }

  private unary(node: SyntaxNode, operand: SyntaxNode): CodeTerm {
    const { operator } = node;
    const term = this.term(operand);
    if (operator === '++' || operator === '--') return this.assign(operand, term, undefined);
    if (operator === '!') return term.kind === 'number' ? number(Number(term.value === 0)) : negated(term);
    // A struct and its address count as one, as a C++ reference does.
    if (operator === '*') return node.typeKind === TypeKind.record ? this.field(term, '') : this.field(term, '*');
    if (operator === '&') {
      if (term.kind === 'field') return term.name === '*' ? term.parts[0] : term;
      if (operand.typeKind === TypeKind.record) return term;
      const variable = this.variableOf(operand);
      if (variable !== undefined) this.variables.set(variable, changed(term, UNKNOWN));
      return UNKNOWN;
    }
    if (operator === '+' || operator === '__extension__') return term;
    if (term.kind === 'number') return number(this.clang.numberValue(node.cursor));
    return { kind: 'binary', operator, parts: [operator === '-' ? number(0) : UNKNOWN, term] };
  }

  private binary(node: SyntaxNode, first: SyntaxNode, second: SyntaxNode): CodeTerm {
    const { operator } = node;
    if ((operator === '&&' || operator === '||') && !this.isInCondition)
      return operator === '&&'
        ? this.branch(first, second, undefined, true)
        : this.branch(first, undefined, second, true);
    if (operator === '=') {
      const value = this.term(second);
      return this.assign(first, this.variableOf(first) === undefined ? this.term(first) : UNKNOWN, value);
    }
    const parts = [this.term(first), this.term(second)] as const;
    if (node.kind === CursorKind.compoundAssignment) return this.assign(first, parts[0], undefined);
    if (operator === ',') return parts[1];
    if (parts.every(({ kind }) => kind === 'number')) return number(this.clang.numberValue(node.cursor));
    if (['==', '!=', '&'].includes(operator)) {
      this.noteComparison(parts[0], second);
      this.noteComparison(parts[1], first);
    }
    return limited({
      kind: 'binary',
      operator,
      parts,
      ...(/^[<>]=?$/.test(operator) && first.isUnsigned && { isUnsigned: true }),
    });
  }

  protected noteComparison(term: CodeTerm, other: SyntaxNode): void {
    if (term.kind === 'param' && /^[A-Za-z_][\w:]*$/.test(other.text)) this.compared.push([term.index, other.text]);
  }

  private variableOf({ core }: SyntaxNode): number | undefined {
    return core.kind === CursorKind.nameUse ? this.clang.hash(this.clang.referenced(core.cursor)) : undefined;
  }

  private hold(variable: number, term: CodeTerm): void {
    this.variables.set(variable, this.looping.has(variable) ? changed(term, VARYING) : term);
  }

  /** `place` is the term of the target. With no `value`, the new one is made from the old. */
  private assign(target: SyntaxNode, place: CodeTerm, value: CodeTerm | undefined): CodeTerm {
    const variable = this.variableOf(target);
    const before = variable === undefined ? undefined : this.variables.get(variable);
    if (variable === undefined || !before) {
      this.stored.push(place);
      this.hasActed = true;
      return value ?? UNKNOWN;
    }
    if (before.kind === 'param' && value) this.changes.push(before.index);
    const isCorrection = !value || (before.kind === 'param' && paramsIn(value).includes(before.index));
    const after = isCorrection ? changed(before, UNKNOWN) : value;
    this.hold(variable, after);
    return after;
  }

  /** Joins the variables as they are after an arm with those from `before` it. */
  protected mergeWith(before: Map<number, CodeTerm>, hasLeft: boolean): void {
    for (const [variable, old] of hasLeft ? [] : before) {
      const term = this.variables.get(variable);
      if (term !== old) before.set(variable, changed(old, changed(term, term === VARYING ? term : UNKNOWN)));
    }
    this.variables = before;
  }

  protected whileLooping(loop: SyntaxNode, walk: () => void): void {
    const outer = this.looping;
    const assigned = new Set(outer);
    for (let open = [loop], node = open.pop(); node; node = open.pop()) {
      const isAssignment = node.kind === CursorKind.compoundAssignment || ['=', '++', '--'].includes(node.operator);
      const variable = isAssignment && node.children[0] ? this.variableOf(node.children[0]) : undefined;
      if (variable !== undefined) assigned.add(variable);
      for (const child of node.children) open.push(child);
    }
    this.looping = assigned;
    for (const [variable, term] of this.variables) if (assigned.has(variable)) this.hold(variable, term);
    walk();
    this.looping = outer;
  }

  protected isNotNull(term: CodeTerm): boolean {
    if (term.kind === 'param') return this.pointers.has(term.index);
    const test = term.kind === 'not' ? term.parts[0] : term;
    if (test.kind !== 'binary' || test.operator !== (term.kind === 'not' ? '==' : '!=')) return false;
    return test.parts.some((part) => this.isNotNull(part)) && test.parts.some(({ kind }) => kind === 'number');
  }

  /** The value of a choice. An arm that is absent stands for the condition, as with `&&` and `||`. */
  protected chosen(condition: CodeTerm, ifTrue: CodeTerm | undefined, ifFalse: CodeTerm | undefined): CodeTerm {
    if (!ifTrue || !ifFalse)
      return limited({
        kind: 'binary',
        operator: ifTrue ? '&&' : '||',
        parts: [condition, ifTrue ?? ifFalse ?? UNKNOWN],
      });
    if (this.isNotNull(condition) && ifFalse.kind === 'number') return ifTrue;
    if (this.isNotNull(negated(condition)) && ifTrue.kind === 'number') return ifFalse;
    if (ifTrue.kind === 'number' && ifFalse.kind === 'number' && ifTrue.value === 1 && ifFalse.value === 0)
      return condition;
    return changed(ifTrue, changed(ifFalse, UNKNOWN));
  }
}
