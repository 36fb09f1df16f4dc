// The names and the statements of a function that is being printed.
import { declare } from '../program/api.js';
import { snake } from '../program/words.js';
import type { TestStatement } from './code.js';

/** C's keywords, and those of C++, which some projects' warnings also reserve. */
const KEYWORDS = new Set(
  `auto break case char const continue default do double else enum extern float for goto if inline int long register restrict return short
  signed sizeof static struct switch typedef union unsigned void volatile while bool true false asm typeof and or not xor class new delete
  this template namespace operator private protected public friend virtual try catch throw using export explicit mutable typename main tests
  errno unix linux std nullptr noexcept constexpr decltype alignas alignof concept requires compl bitand bitor`.split(
    /\s+/,
  ),
);

/** Hands out names that hide nothing of the headers, and no earlier name. */
export class Names {
  private readonly taken = new Set<string>();

  constructor(private readonly reserved: ReadonlySet<string>) {}

  isFree(name: string): boolean {
    return !this.taken.has(name) && !this.reserved.has(name) && !KEYWORDS.has(name) && !name.startsWith('test_');
  }

  take(wish: string): string {
    return this.takeAsIs(snake(wish));
  }

  takeAsIs(wish: string): string {
    const base = wish.replace(/^(\d|test_|$)/, 'the_$1');
    let name = base;
    for (let count = 2; !this.isFree(name); count++)
      name =
        count === 2 && !this.taken.has(base) && this.isFree(`the_${base}`)
          ? `the_${base}`
          : `${base}${/[\d_]/.test(base) ? '_' : ''}${count}`;
    this.taken.add(name);
    return name;
  }
}

/** A function body. In C89 the declarations gather at its top. */
export class FunctionBody {
  private readonly declarations: string[] = [];
  private readonly statements: TestStatement[] = [];
  /** Where each open loop starts among the statements. */
  private readonly loops: number[] = [];

  constructor(private readonly declarationsFirst: boolean) {}

  get isInLoop(): boolean {
    return this.loops.length > 0;
  }

  beginLoop(): void {
    this.loops.push(this.statements.push('for (;;) {'));
  }

  endLoop(goesOn: string): void {
    this.add(`if (!${goesOn}) break;`);
    const inner = this.statements.splice(this.loops.pop() ?? 0);
    this.statements.push(...inner.map((each) => (typeof each === 'string' ? each && `    ${each}` : each)), '}');
  }

  add(statement: TestStatement): void {
    this.statements.push(...(typeof statement === 'string' ? statement.split('\n') : [statement]));
  }

  /** Adds the statements that assert the test's invariant of that index. */
  assert(invariant: number, statements: readonly TestStatement[]): void {
    for (const each of statements) this.add(typeof each === 'string' ? each : { ...each, invariant });
  }

  /** `initial` must be constant, since the declaration may move. */
  declare(declaration: string, initial?: string): void {
    const text = `${declaration}${initial === undefined ? '' : ` =${initial.startsWith('\n') ? '' : ' '}${initial}`};`;
    (this.declarationsFirst ? this.declarations : this.statements).push(...text.split('\n'));
  }

  assign(type: { readonly spelling: string }, name: string, value: string): void {
    if (!this.declarationsFirst || this.statements.length === 0) return this.declare(declare(type, name), value);
    this.declare(declare(type, name));
    this.add(`${name} = ${value};`);
  }

  has(line: string): boolean {
    return this.statements.includes(line);
  }

  /** Starts a new paragraph. */
  space(): void {
    if (this.statements.at(-1) && !this.isInLoop) this.statements.push('');
  }

  /** `first` goes before all other statements, but in C89 after the declarations. */
  finish(first: readonly string[]): TestStatement[] {
    if (this.statements.length === 0) return [...first, ...this.declarations];
    const all = [...this.declarations, ...(this.declarations.length > 1 ? [''] : []), ...first, ...this.statements];
    return all.at(-1) === '' ? all.slice(0, -1) : all;
  }
}
