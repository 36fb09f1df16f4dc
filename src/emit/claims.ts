import { type CType, isText } from '../program/api.js';
import { commentText } from '../program/c-text.js';
import { allOf, conjuncts, type Expression, partsOf, refsIn } from '../program/expression.js';
import { cast } from '../program/language.js';
import type { ApiSpec } from '../program/api-spec.js';
import { keyOf, RESULT, type Ref, refAt, type Step } from '../program/sequence.js';
import type { Asserted, Invariant, SequenceTest } from '../program/test-case.js';
import { words } from '../program/words.js';
import type { BodyContext, Variable } from './arguments.js';
import { type Dialect, leaveUnless } from './dialect.js';
import { printTerm, type TermScope, type Term } from './terms.js';

const LONGEST_NOTE = 110;
const SPELLINGS = { real: 'double', text: 'const char *', pointer: 'const void *' } as const;
const KEPT: CType = {
  kind: 'pointer',
  spelling: 'const char *',
  typedefs: [],
  isConst: false,
  to: { kind: 'int', spelling: 'char', base: 'char', bytes: 1, signed: true, typedefs: [], isConst: true },
};

/** The comment that stands over an assertion. One that was only observed has none. */
export function groundComment({ ground, note = '' }: Pick<Invariant, 'ground' | 'note'>): string[] {
  const short = note.length > LONGEST_NOTE ? `${note.slice(0, LONGEST_NOTE - 3)}...` : note;
  return ground === 'observed' ? [] : [`/* ${ground}: ${commentText(short)} */`];
}

/** The values on the two sides of a comparison, with the names that a witness gives them. */
export function comparedValues(holds: Expression): { name: string; ref: Ref }[] {
  const sides =
    holds.kind === 'binary' && holds.operator === '=='
      ? [holds.left, holds.right]
      : holds.kind === 'builtin' && holds.name !== 'terminated'
        ? holds.args
        : [];
  return ['actual', 'expected'].flatMap((name, index) => {
    const side = sides[index];
    return side?.kind === 'value' ? [{ name, ref: side.ref }] : [];
  });
}

/** Writes the claims of one test, and the copies of earlier values that they need. */
export class ClaimPrinter implements TermScope {
  readonly spec: ApiSpec;
  private readonly claims: readonly (readonly [Asserted, number])[];
  private readonly kept = new Map<number, Variable>();
  private readonly olds = new Map<string, Term>();
  private readonly settled = new Set<Expression>();
  private readonly printed = new Set<number>();

  constructor(
    private readonly context: BodyContext,
    test: SequenceTest,
    private readonly dialect: Dialect,
  ) {
    this.spec = context.spec;
    this.claims = test.invariants.flatMap((invariant, index) =>
      'holds' in invariant ? [[invariant, index] as const] : [],
    );
  }

  variable(ref: Ref): Variable | undefined {
    return this.kept.get(keyOf(ref)) ?? this.context.variables.get(keyOf(ref));
  }

  remembered(operand: Expression): Term | undefined {
    return this.olds.get(JSON.stringify(operand));
  }

  isArray(name: string): boolean {
    return [...this.context.variables.values()].some((each) => each.name === name && each.size !== undefined);
  }

  private using(ref: Ref): Asserted[] {
    return this.claims
      .map(([claim]) => claim)
      .filter(({ given, holds }) => refsIn(given, holds).some((each) => keyOf(each) === keyOf(ref)));
  }

  uses(ref: Ref): boolean {
    return this.using(ref).length > 0;
  }

  /** In a witness, the two values that are compared are named for their parts. */
  roleOf(ref: Ref): string | undefined {
    const { holds } = this.claims[0]?.[0] ?? {};
    const compared = holds && this.dialect.leavesEarly ? comparedValues(holds) : [];
    return compared.find((each) => keyOf(each.ref) === keyOf(ref))?.name;
  }

  /** Whether a claim after this step concludes something of the value. */
  judges({ id }: Step, ref: Ref): boolean {
    return this.using(ref).some(
      ({ step, holds }) => step === id && refsIn(holds).some((each) => keyOf(each) === keyOf(ref)),
    );
  }

  /** Whether a claim would read through this pointer. */
  follows(ref: Ref): boolean {
    const parts = this.using(ref).flatMap(({ given, holds }) => [...partsOf(given), ...partsOf(holds)]);
    return parts.some(
      (part) =>
        (part.kind === 'call' || (part.kind === 'builtin' && part.name === 'strlen')) &&
        part.args.some((arg) => arg.kind === 'value' && keyOf(arg.ref) === keyOf(ref)),
    );
  }

  before(step: Step): void {
    const { body, names } = this.context;
    this.olds.clear();
    const own = this.claims.flatMap(([claim]) => (claim.step === step.id ? [claim.given, claim.holds] : []));
    for (const part of own.flatMap(partsOf)) {
      if (part.kind !== 'old' || this.remembered(part.operand)) continue;
      const { operand } = part;
      const { text, kind } = printTerm(operand, this);
      const subject =
        operand.kind === 'call' ? words(operand.op).at(-1) : operand.kind === 'builtin' ? operand.name : 'value';
      const name = names.take(`${subject}_before`);
      const spelling = kind === 'real' || kind === 'text' || kind === 'pointer' ? SPELLINGS[kind] : 'long';
      body.assign(
        { spelling },
        name,
        kind === 'text'
          ? `test_keep_text(${text})`
          : kind === 'unsigned'
            ? cast(this.spec.api.language, 'long', text)
            : text,
      );
      this.olds.set(JSON.stringify(operand), {
        text: name,
        level: Number.POSITIVE_INFINITY,
        kind: spelling === 'long' ? 'signed' : kind,
      });
    }
  }

  /** A string that the library lends may change before it is compared. */
  private keepTexts({ id, op, args }: Step): void {
    const { yields } = this.spec.get(op).contract;
    for (const position of [RESULT, ...args.keys()]) {
      const ref = refAt(id, position);
      const variable = this.context.variables.get(keyOf(ref));
      const isOwned = yields.some((made) => made.position === position && made.ownership === 'owned');
      if (!variable || !isText(variable.type) || isOwned || variable.type.cpp) continue;
      if (!this.using(ref).some(({ step }) => step !== id)) continue;
      const name = this.context.names.take(`${variable.name}_copy`);
      this.context.body.assign(KEPT, name, `test_keep_text(${variable.name})`);
      this.kept.set(keyOf(ref), { name, type: KEPT });
    }
  }

  private leaveEarly(): void {
    for (const premise of this.claims.flatMap(([{ given }]) => conjuncts(given))) {
      const isTimeless = partsOf(premise).every(({ kind }) => kind !== 'call' && kind !== 'old');
      if (this.settled.has(premise) || !isTimeless || !refsIn(premise).every(({ step }) => this.printed.has(step)))
        continue;
      this.settled.add(premise);
      const line = leaveUnless(premise, this);
      if (!this.context.body.has(line)) this.context.body.add(line);
    }
  }

  after(step: Step): void {
    const { body } = this.context;
    this.printed.add(step.id);
    this.keepTexts(step);
    if (this.dialect.leavesEarly) this.leaveEarly();
    for (const [claim, index] of this.claims) {
      if (claim.step !== step.id) continue;
      const given = allOf(...conjuncts(claim.given).filter((premise) => !this.settled.has(premise)));
      if (this.dialect.leavesEarly) body.space();
      body.assert(index, [...groundComment(claim), this.dialect.asserts({ given, holds: claim.holds }, this)]);
    }
  }
}
