// A model's program as a test of the suite, or as the witness of a failed assertion.
import { isUsableText } from '../../../contracts/samples.js';
import { assertionsFor } from '../../../emit/assertions.js';
import { groundComment } from '../../../emit/claims.js';
import { plainText } from '../../../emit/code.js';
import { Names } from '../../../emit/scope.js';
import { modelTest, type SuiteTarget } from '../../../emit/suite.js';
import { witnessOpening } from '../../../emit/witness.js';
import { pinningOf } from '../../../contracts/accidents.js';
import { commentText } from '../../../program/c-text.js';
import type { Quote } from '../../../program/contract.js';
import type { Ground } from '../../../program/ground.js';
import type { ApiSpec } from '../../../program/api-spec.js';
import type { Observed } from '../../../program/observation.js';
import { RESULT } from '../../../program/sequence.js';
import type { SourceTest } from '../../../program/test-case.js';
import { commonPrefix, identifiersIn, snake } from '../../../program/words.js';
import { failingIf, PASSING } from '../witness-ending.js';
import { guardOf } from './lift/lift.js';
import { COMPARES_TEXT, normalForm } from '../../answers/conditions.js';
import { givesUp, headersFor, type AssertionProbe } from './instrument.js';
import { hoisted, indented, opposite, terminated } from '../../answers/layout.js';
import { codeOf, type ModelProgram } from '../../answers/program.js';
import {
  calledIn,
  calleeOf,
  numberOf,
  child,
  declaratorsOf,
  inner,
  type Node,
  nameDeclaredBy,
  operands,
  respell,
} from '../../../source/syntax-tree.js';

/** An assertion that held. It has a quote only if it counts as documented. */
export interface HeldAssertion extends AssertionProbe {
  readonly quote?: Quote;
  /** The value that it is about. */
  readonly seen?: Observed;
}

export interface PrintOptions {
  readonly spec: ApiSpec;
  readonly library: SuiteTarget;
  readonly neverPin: ReadonlySet<string>;
  /** Leaves out all that the docs do not promise. */
  readonly isStrict: boolean;
}

export interface TriedProgram {
  readonly program: ModelProgram;
  readonly calls: readonly string[];
  /** Of the calls that gave the same in every run. */
  readonly results: ReadonlyMap<Node, Observed>;
  readonly assertions: readonly HeldAssertion[];
  /** The names in its assertions that failed. What they stand for is not pinned. */
  readonly disputed: readonly string[];
  /** The variables that a compiler would warn of as unused. */
  readonly unused: readonly string[];
}

/** How a check that must hold for the rest to make sense, and an early return, are written. */
interface GuardSpelling {
  readonly guard: (condition: string) => string;
  readonly giveUp: string;
}

const TEST: GuardSpelling = { guard: (condition) => `REQUIRE(${condition});`, giveUp: 'REQUIRE(0);' };
const WITNESS: GuardSpelling = { guard: (condition) => `if (!(${condition})) _exit(0);`, giveUp: '_exit(0);' };

function spell(node: Node, guards: GuardSpelling): string {
  return respell(node, (part) => {
    const guard = guardOf(part);
    if (guard && guards === TEST) return guards.guard(opposite(guard));
    if (givesUp(part)) return guards.giveUp;
    const [call] = part.type === 'expression_statement' ? operands(part) : [];
    if (calleeOf(call) === 'assert') return guards.guard(child(call, 'arguments')?.text.slice(1, -1) ?? '');
    return part.type === 'comment'
      ? `/* ${commentText(part.text.replace(/^\/[*/]+\s*|\s*\*+\/$/g, ''))} */`
      : undefined;
  });
}

/** The call that a statement consists of, and the variable that takes its result. */
function callOf(node: Node): { call?: Node; variable?: string } {
  const [first, second] =
    node.type === 'declaration' ? declaratorsOf(node) : node.type === 'expression_statement' ? operands(node) : [];
  if (!first || second) return {};
  if (first.type === 'init_declarator') return { call: child(first, 'value'), variable: nameDeclaredBy(first) };
  const left = first.operator === '=' ? child(first, 'left') : undefined;
  return left?.type === 'identifier' ? { call: child(first, 'right'), variable: left.text } : { call: first };
}

/** Asserts what the statement's call gave, unless the next statement to use it is a check. */
function pinOf(
  { spec, neverPin, isStrict }: PrintOptions,
  { results, disputed, assertions, program }: TriedProgram,
  index: number,
): string | undefined {
  const [node, ...later] = program.statements.slice(index).map((each) => each.node);
  const { call, variable } = node ? callOf(node) : {};
  const next = later.find(({ text }) => identifiersIn(text).includes(variable ?? ''));
  const [callable, seen] = [spec.find(calleeOf(call) ?? ''), call && results.get(call)];
  const guard = next && guardOf(next);
  if (!call || !callable || !seen || (variable && guard && identifiersIn(guard.text).includes(variable)))
    return undefined;
  const says = `${variable}==${'value' in seen ? seen.value : seen.kind === 'null' ? 0 : '?'}`;
  const isSaid = assertions.some(
    (each) => each.after > index && each.after <= index + 2 && normalForm(each.node, spec.constants) === says,
  );
  const isOpen = !isSaid && !disputed.includes(variable ?? callable.name);
  const isPinned = !isStrict && isOpen && pinningOf(callable, RESULT, seen.kind === 'text', neverPin) === 'value';
  const expected: Observed =
    seen.kind === 'text' && !(isPinned && isUsableText(seen.text)) ? { kind: 'pointer' } : seen;
  const isRequired = expected.kind === 'pointer' && variable !== undefined;
  const { operation, contract } = callable;
  if ((!isPinned && !isRequired) || (expected.kind === 'float' && !Number.isFinite(expected.value))) return undefined;
  const isSigned = expected.kind !== 'int' || operation.result.kind !== 'int' || operation.result.signed;
  const value =
    expected.kind === 'int' && !isSigned ? { ...expected, value: BigInt.asUintN(64, expected.value) } : expected;
  return assertionsFor(
    { actual: variable ?? spell(call, TEST), type: operation.result, names: contract.resultNames, isRequired },
    value,
    () => undefined,
  )
    .map(plainText)
    .join('\n');
}

function bodyOf(
  library: SuiteTarget,
  program: ModelProgram,
  guards: GuardSpelling,
  linesOf: (text: string, index: number) => string[],
): string[] {
  const declarations: string[] = [];
  const lines = program.statements.flatMap(({ node, comment, opensChunk }, index) => {
    const { declaration, rest } = library.declarationsFirst
      ? hoisted(node, (part) => spell(part, guards))
      : { declaration: '', rest: spell(node, guards) };
    if (declaration && !declarations.includes(declaration)) declarations.push(declaration);
    const remark = commentText(comment.replace(/^step\s*\d*\W*/i, ''))
      .trim()
      .slice(0, 110);
    return [
      ...(opensChunk && index > 0 ? [''] : []),
      ...(remark ? [`/* ${remark} */`] : []),
      ...linesOf(rest, index).filter(Boolean),
    ];
  });
  return [...declarations, ...(declarations.length > 0 ? [''] : []), ...lines].map(indented);
}

const preludeOf = ({ prelude }: ModelProgram): string[] =>
  prelude.flatMap((node) => [
    terminated(
      node,
      respell(node, (part, text) =>
        calleeOf(part) === 'assert'
          ? text.replace(/^assert\s*(.*)$/s, '($1 ? (void)0 : abort())')
          : part.type === 'comment'
            ? ''
            : undefined,
      ),
    ),
    '',
  ]);

/** Names the test for the first and the last of its calls that do more than make and release objects. */
function nameOf(spec: ApiSpec, { calls, program }: TriedProgram): string {
  const prefix = commonPrefix(spec.api.functions.map(({ name }) => name));
  const isSetUp = (name: string): boolean => {
    const { roles = [], yields = [] } = spec.find(name)?.contract ?? {};
    return (
      roles.some((role) => role.kind === 'object' && role.effect === 'destroys') ||
      (yields.length > 0 && !roles.some(({ kind }) => kind === 'object'))
    );
  };
  const notable = calls.some((name) => !isSetUp(name)) ? calls.filter((name) => !isSetUp(name)) : calls;
  const names = [...new Set(notable)].map((name) => snake(name.startsWith(prefix) ? name.slice(prefix.length) : name));
  const taken = [...program.prelude, ...program.statements.map(({ node }) => node)].flatMap(({ text }) =>
    identifiersIn(text),
  );
  return new Names(new Set([...spec.api.identifiers, ...taken])).takeAsIs(
    [...new Set([names[0], names.at(-1)])].join('_then_').slice(0, 64),
  );
}

/** The assertion as a check. A comparison of integers becomes CHECK_INT, which shows both values when it fails. */
function checkOf({ constants }: ApiSpec, { node, seen }: HeldAssertion): string {
  const [left, right] = [child(inner(node), 'left'), child(inner(node), 'right')];
  const isWhole =
    right &&
    /^[\w-]+$/.test(right.text) &&
    Number.isInteger(constants.get(right.text) ?? numberOf(right)) &&
    !/\d[.e]/i.test(right.text);
  const isTerm =
    left && !/binary|conditional|cast|parenthesized/.test(left.type) && !COMPARES_TEXT.test(calleeOf(left) ?? '');
  return inner(node).operator === '==' && seen?.kind === 'int' && isWhole && isTerm
    ? `CHECK_INT(${spell(left, TEST)}, ${right.text});`
    : `CHECK(${spell(inner(node), TEST)});`;
}

export function printTest(options: PrintOptions, tried: TriedProgram): SourceTest {
  const { spec, library, isStrict } = options;
  const { program, calls } = tried;
  const nested = isStrict
    ? []
    : codeOf(program)
        .flatMap(calledIn)
        .filter((name) => name === 'assert');
  const grounds: Ground[] = nested.map(() => 'observed');
  const required = new Set<string>();
  const asserted = tried.assertions
    .filter(({ quote }) => quote || !isStrict)
    .flatMap(({ node }) => identifiersIn(node.text));
  const unpinned = program.statements.flatMap(({ node }) => {
    const { call, variable = '' } = callOf(node);
    const kind = call && tried.results.get(call)?.kind;
    return kind && kind !== 'pointer' && kind !== 'text' && tried.disputed.includes(variable) ? [variable] : [];
  });
  const unused = [...new Set([...tried.unused, ...unpinned])].filter((name) => !asserted.includes(name));
  const checksAfter = (count: number): string[] =>
    tried.assertions.flatMap((held) => {
      const { node, after, quote } = held;
      if (after !== count || (!quote && (isStrict || required.has(normalForm(node, spec.constants))))) return [];
      grounds.push(quote ? 'documented' : 'observed');
      const check = checkOf(spec, held);
      return quote ? [...groundComment({ ground: 'documented', note: `"${quote.text}"` }), check] : [check];
    });
  const body = bodyOf(library, program, TEST, (text, index) => {
    const node = program.statements[index]?.node;
    const pin = pinOf(options, tried, index);
    const [, checked] = /^REQUIRE\((\w+)( != NULL)?\);$/.exec(pin ?? text) ?? [];
    if (checked) required.add(`${checked}!=0`);
    if (!isStrict && (pin || (node && guardOf(node)))) grounds.push('observed');
    return [pin && node && !callOf(node).variable ? '' : text, pin ?? '', ...checksAfter(index + 1)];
  });
  const name = nameOf(spec, tried);
  const helpers = preludeOf(program)
    .map((line) => `${line}\n`)
    .join('');
  const text = ['', ...body, ...unused.map((each) => `    (void)${each};`), ''].join('\n');
  const parts = { includes: headersFor(program, `${helpers} ${name} ${text}`), helpers, body: text };
  return modelTest(spec.api, library.name, { id: program.id, name, calls, grounds, parts });
}

/** The program up to its failed assertion. */
export function printWitness(
  { spec, library }: Pick<PrintOptions, 'spec' | 'library'>,
  program: ModelProgram,
  { node, after }: AssertionProbe,
  heading: readonly string[],
): string {
  const prefix = { ...program, statements: program.statements.slice(0, after) };
  const ending = [...failingIf(opposite(node), Buffer.from(node.text).toString('latin1')), ...PASSING];
  const code = [
    ...preludeOf(program),
    'int main(void) {',
    ...bodyOf(library, prefix, WITNESS, (text) => [text]),
    ...ending.map((line) => `    ${line}`),
    '}',
    '',
  ];
  return [...witnessOpening(spec.api, heading, headersFor(program, code.join('\n'))), ...code].join('\n');
}
