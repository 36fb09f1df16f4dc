// Walks one function's body in the order of its text, and notes its branches and calls in terms of its parameters.
import { isExpression } from '../cursors.js';
import { CursorKind, LOOPS } from '../kinds.js';
import type { Cursor } from '../libclang.js';
import {
  type BodySummary,
  type BranchArm,
  type BranchEvent,
  type CallEvent,
  negated,
  type PathCondition,
  paramsIn,
  type CodeTerm,
  UNKNOWN,
} from './summary.js';
import { labelsOf, SyntaxNode, sectionsOf } from './syntax-node.js';
import { TermReader } from './term-reader.js';

const JUMPS = [CursorKind.goto, CursorKind.break, CursorKind.continue];
/** A long chain of `else if` would overflow the call stack. */
const DEEPEST = 150;
const NOWHERE: PathCondition = { holds: UNKNOWN };

const unique = (values: readonly number[]): number[] => [...new Set(values)];

/** A branch before it is known what follows it. `usesBefore` counts the uses of parameters up to its end. */
interface OpenBranch extends Omit<BranchEvent, 'later'> {
  readonly usesBefore: number;
}

export class BodyReader extends TermReader {
  private readonly events: (OpenBranch | CallEvent | undefined)[] = [];
  private readonly returned: string[] = [];
  private readonly gives: number[] = [];
  private path: readonly PathCondition[] = [];
  private result: CodeTerm | undefined;
  private throws = false;
  /** Whether the code that was just walked never reaches what follows it. */
  private hasLeft = false;
  private depth = 0;

  read(cursor: Cursor, file: string, body: SyntaxNode): BodySummary {
    const { clang } = this;
    // A constructor's code starts with its initialisers.
    if (cursor.kind === CursorKind.constructor)
      for (const each of new SyntaxNode(clang, this.cursors.textOf(file), cursor).children)
        if (isExpression(each.cursor)) this.term(each);
    this.term(body);
    const lastUse = new Map(this.uses.map((index, at) => [index, at]));
    const events = this.events.flatMap((event): BodySummary['events'] => {
      if (event?.kind !== 'branch') return event ? [event] : [];
      const { usesBefore, ...branch } = event;
      return [{ ...branch, file, later: [...lastUse].flatMap(([index, at]) => (at >= usesBefore ? [index] : [])) }];
    });
    const { result, returned, compared, stored, throws } = this;
    return { events, returned, compared, stored, throws, result: stored.length > 0 ? undefined : result };
  }

  protected called(key: string, args: readonly CodeTerm[]): void {
    this.events.push({ kind: 'call', key, args, path: this.path, isLate: this.hasActed });
  }

  protected other(node: SyntaxNode): CodeTerm {
    if (this.depth > DEEPEST) return UNKNOWN;
    this.depth++;
    this.statement(node);
    this.depth--;
    return UNKNOWN;
  }

  private statement(node: SyntaxNode): void {
    const { kind, children } = node;
    if (kind === CursorKind.if) {
      const at = children.findIndex(({ cursor }) => isExpression(cursor));
      for (const each of children.slice(0, at)) this.term(each);
      const [condition, ...arms] = children.slice(at);
      if (condition) this.branch(condition, arms[0], arms[1]);
    } else if (kind === CursorKind.switch) this.choice(children);
    else if (LOOPS.includes(kind)) this.loop(node);
    else if (kind === CursorKind.return) this.leave(children[0]);
    else if (kind !== CursorKind.lambda) {
      if (kind === CursorKind.label || kind === CursorKind.catch) this.path = [...this.path, NOWHERE];
      if ([CursorKind.label, CursorKind.case, CursorKind.default].includes(kind)) this.hasLeft = false;
      for (const each of children) this.term(each);
      this.throws ||= kind === CursorKind.throw;
      this.hasLeft ||= kind === CursorKind.throw || JUMPS.includes(kind);
    }
  }

  private leave(value: SyntaxNode | undefined): void {
    const before = this.uses.length;
    const term = value ? this.term(value) : UNKNOWN;
    if (value) this.returned.push(value.text);
    this.gives.push(...this.uses.slice(before));
    if (this.path.every(({ holds, isExit }) => isExit && this.isNotNull(holds))) this.result ??= term;
    this.hasLeft = true;
  }

  /** Walks nodes that run only if `holds`. What they assign is merged with what held before, unless they leave. */
  private arm(
    holds: CodeTerm,
    nodes: readonly (SyntaxNode | undefined)[],
    isOperand = false,
  ): BranchArm & { readonly value: CodeTerm } {
    const { path, hasActed, hasLeft } = this;
    const variables = new Map(this.variables);
    const [events, uses, changes, gives] = [this.events, this.uses, this.changes, this.gives].map(
      ({ length }) => length,
    );
    const own = (this.path = [...path, { holds }]);
    this.hasLeft = false;
    const value =
      nodes.map((node) => (!node ? UNKNOWN : isOperand ? this.condition(node) : this.term(node))).at(-1) ?? UNKNOWN;
    const leaves = this.hasLeft as boolean;
    this.mergeWith(variables, leaves);
    [this.path, this.hasLeft, this.hasActed] = [path, hasLeft, leaves ? hasActed : this.hasActed];
    return {
      ...{ value, leaves },
      calls: this.events.slice(events).flatMap((each) => (each?.kind === 'call' && each.path === own ? each.key : [])),
      uses: unique(this.uses.slice(uses)),
      changes: unique(this.changes.slice(changes)),
      gives: unique(this.gives.slice(gives)),
    };
  }

  /** Keeps the branch's place among the events while `readArms` adds theirs. */
  private noted<T extends readonly [BranchArm, BranchArm]>(
    node: SyntaxNode,
    condition: CodeTerm,
    readArms: () => T,
  ): T {
    const [at, { path }] = [this.events.push(undefined) - 1, this];
    const arms = readArms();
    if (paramsIn(condition).length === 0) return arms;
    let shown = node.core;
    // A macro that takes a condition often negates it.
    while (shown.operator === '!' && !shown.text.startsWith('!') && shown.children[0]) shown = shown.children[0].core;
    const { text, line } = shown;
    this.events[at] = { kind: 'branch', condition, path, arms, text, line, file: '', usesBefore: this.uses.length };
    return arms;
  }

  protected branch(
    node: SyntaxNode,
    ifTrue: SyntaxNode | undefined,
    ifFalse: SyntaxNode | undefined,
    isOperand = false,
  ): CodeTerm {
    const condition = this.condition(node);
    if (condition.kind === 'number') {
      const taken = condition.value === 0 ? ifFalse : ifTrue;
      return taken ? this.term(taken) : condition;
    }
    const [yes, no] = this.noted(
      node,
      condition,
      () => [this.arm(condition, [ifTrue], isOperand), this.arm(negated(condition), [ifFalse], isOperand)] as const,
    );
    if (yes.leaves && no.leaves) this.hasLeft = true;
    else if (yes.leaves || no.leaves)
      this.path = [...this.path, { holds: yes.leaves ? negated(condition) : condition, isExit: true }];
    return this.chosen(condition, ifTrue && yes.value, ifFalse && no.value);
  }

  /** A `switch` with a default counts as a test that the value lies between its least and its greatest case. */
  private choice(children: readonly SyntaxNode[]): void {
    const [subject, body] = [children.findLast(({ cursor }) => isExpression(cursor)), children.at(-1)];
    if (!subject || !body) return;
    const value = this.condition(subject);
    const sections = sectionsOf(body);
    const fallback = sections.find(([first]) => labelsOf(first).some(({ kind }) => kind === CursorKind.default));
    for (const { kind, children: parts } of body.children.flatMap(labelsOf))
      if (kind === CursorKind.case && parts[0]) this.noteComparison(value, parts[0]);
    const readOthers = (): BranchArm => {
      const arms = sections.filter((each) => each !== fallback).map((each) => this.arm(UNKNOWN, each));
      return {
        leaves: false,
        calls: [],
        changes: [],
        gives: [],
        uses: unique([...paramsIn(value), ...arms.flatMap(({ uses }) => uses)]),
      };
    };
    const isListed: CodeTerm = { kind: 'binary', operator: '==', parts: [value, UNKNOWN] };
    if (fallback) this.noted(subject, isListed, () => [readOthers(), this.arm(negated(isListed), fallback)] as const);
    else readOthers();
    this.path = [...this.path, { ...NOWHERE, isExit: true }];
  }

  private loop(node: SyntaxNode): void {
    const [first, last] = [node.children[0], node.children.at(-1)];
    const isOnce = node.kind === CursorKind.do && last && this.clang.numberValue(last.cursor) === 0;
    if (isOnce && first) return void this.term(first);
    this.whileLooping(node, () => this.arm(UNKNOWN, node.children));
  }
}
