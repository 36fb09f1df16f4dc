// Test code in which the assertions are still data, so that it can be printed for any framework.
import { type Edit, edited } from '../program/text-edit.js';

export const RELATIONALS = ['==', '!=', '<', '<=', '>', '>='] as const;
export type Relational = (typeof RELATIONALS)[number];

/** What follows CHECK or REQUIRE in the name of a macro of holdfast_check.h. With the empty one, a condition must be true. */
export const FORMS = [
  ...['', 'INT', 'UINT', 'NEAR', 'NAN', 'NULL', 'NOT_NULL'],
  ...['STR', 'SAME_TEXT', 'STARTS', 'BYTES', 'THROWS', 'THROWS_ANY', 'JUMPS'],
] as const;

export interface SuiteAssertion {
  readonly form: (typeof FORMS)[number];
  /** Expressions. A long string literal starts with a line break. */
  readonly operands: readonly string[];
  /** Of a condition that is one comparison. The operands are then its two sides. */
  readonly operator?: Relational;
  /** Of STARTS: the bytes in the expected text. */
  readonly length?: number;
  /** A failure ends the test. */
  readonly isRequired?: boolean;
  /** What governs it on its line, such as `if (count > 0)`. */
  readonly head?: string;
  /** The index of the test's invariant that it asserts, which has its ground. */
  readonly invariant?: number;
}

/** A line of code, or an assertion. */
export type TestStatement = string | SuiteAssertion;
/** Statements with the white space between them, which are printed end to end. */
export type Code = readonly TestStatement[];

export const assertionsOf = (code: Code): SuiteAssertion[] => code.filter((part) => typeof part !== 'string');

/** As a macro of holdfast_check.h. The head and the operands are at the even places. */
function plainPieces({ form, operands, operator, isRequired, head = '' }: SuiteAssertion): string[] {
  const opening = `${head && ' '}${isRequired ? 'REQUIRE' : 'CHECK'}${form && '_'}${form}(`;
  const before = (operand: string): string => (operator ? ` ${operator} ` : operand.startsWith('\n') ? ',' : ', ');
  return [head, ...operands.flatMap((operand, index) => [index === 0 ? opening : before(operand), operand]), ');'];
}

export const plainText = (statement: TestStatement): string =>
  typeof statement === 'string' ? statement : plainPieces(statement).join('');

/** Rewrites each piece of C. `rewrite` is also told the piece's offset in the plain text of the whole. */
export function mapCode(code: Code, rewrite: (text: string, offset: number) => string): Code {
  let offset = 0;
  const next = (text: string): string => {
    offset += text.length;
    return rewrite(text, offset - text.length);
  };
  return code.map((part) => {
    if (typeof part === 'string') return next(part);
    const [head, ...operands] = plainPieces(part)
      .map(next)
      .filter((_, index) => index % 2 === 0);
    return { ...part, head, operands };
  });
}

/** Applies edits of a plain text in which the code starts at `origin`. One that is not within a single piece is left out. */
export function editedCode(code: Code, origin: number, edits: readonly Edit[]): Code {
  return mapCode(code, (text, offset) => {
    const moved = edits.map((edit) => ({
      ...edit,
      start: edit.start - origin - offset,
      end: edit.end - origin - offset,
    }));
    return edited(
      text,
      moved.filter(({ start, end }) => start >= 0 && end <= text.length),
    );
  });
}

/** What stands between a function's braces: each statement on a new line, one level in. */
export function asBody(statements: readonly TestStatement[]): Code {
  const code: TestStatement[] = [];
  let text = '';
  for (const statement of statements) {
    // Neighbouring lines are one piece, so that an edit can span them.
    if (typeof statement === 'string') text += /^(#|$)/.test(statement) ? `\n${statement}` : `\n    ${statement}`;
    else {
      code.push(`${text}\n    `, ...mapCode([statement], (piece) => piece.replaceAll('\n', '\n    ')));
      text = '';
    }
  }
  return [...code, `${text}\n`];
}
