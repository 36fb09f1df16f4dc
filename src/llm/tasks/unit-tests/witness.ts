// Turns a test of any framework into a whole program that checks one of its assertions.
import { argumentRanges, closing, masked } from '../../../program/c-source.js';
import { type Edit, edited } from '../../../program/text-edit.js';
import { PASSED } from '../../../emit/witness.js';
import { stringLiteral } from '../../../program/c-text.js';
import { ASSERTION } from '../../answers/test-draft.js';

const OPERATORS: Readonly<Record<string, string>> = { EQ: '==', NE: '!=', LT: '<', LE: '<=', GT: '>', GE: '>=' };

export interface Assertion {
  readonly start: number;
  readonly end: number;
  readonly text: string;
  /** The same as a plain condition, or undefined for a macro that has none. */
  readonly condition: string | undefined;
}

function conditionOf(
  macro: string,
  [a = '', b = '', c = '1e-6']: readonly string[],
  isPlain: boolean,
): string | undefined {
  const kind = macro.replace(/^[A-Za-z]+_?/, '');
  const throwing = (call: string, type: string, ifThrown: boolean): string =>
    `[&] { try { ${call}; } catch (${type}) { return ${ifThrown}; }${type === '...' ? '' : ' catch (...) {}'} return ${!ifThrown}; }()`;
  if (kind === '' || kind === 'TRUE') return a;
  if (kind === 'FALSE') return `!(${a})`;
  if (Object.hasOwn(OPERATORS, kind) || kind === 'INT' || kind === 'UINT')
    return `(${a}) ${OPERATORS[kind] ?? '=='} (${b})`;
  if (/^STR(EQ|NE)?$/.test(kind)) return `strcmp(${a}, ${b}) ${kind === 'STRNE' ? '!=' : '=='} 0`;
  if (/^(NEAR|DOUBLE_EQ|FLOAT_EQ)$/.test(kind)) return `fabs((${a}) - (${b})) <= ${c}`;
  if (/^(NOT_)?NULL$/.test(kind)) return `(${a}) ${kind === 'NULL' ? '==' : '!='} NULL`;
  if (kind === 'THROWS' && isPlain) return throwing(b, `const ${a} &`, true);
  if (kind === 'THROW' || kind === 'THROWS_AS') return throwing(a, `const ${b} &`, true);
  return /^(ANY_THROW|THROWS(_ANY)?|NO_?THROW)$/.test(kind) ? throwing(a, '...', !kind.startsWith('NO')) : undefined;
}

/** Each as a whole statement. */
export function assertionsIn(body: string, isPlain: boolean): Assertion[] {
  const code = masked(body);
  return [...code.matchAll(ASSERTION)].map(({ 0: opening, 1: macro = '', index: start }) => {
    const open = start + opening.length - 1;
    const close = closing(code, open);
    const args = argumentRanges(body, code, open).map((range) => body.slice(range.start, range.end).trim());
    return {
      start,
      end: code.indexOf(';', close) + 1 || close + 1,
      text: body.slice(start, close + 1),
      condition: conditionOf(macro, args, isPlain),
    };
  });
}

/** A `main` that fails at `accused` alone. The assertions before it are run for their effects, and those after it not at all. */
export function mainFor(body: string, assertions: readonly Assertion[], accused: Assertion): string {
  const indent = /[ \t]*$/.exec(body.slice(0, accused.start))?.[0] ?? '';
  const check = [
    `if (!(${accused.condition})) {`,
    `    fputs(${stringLiteral(`should hold: ${accused.text.replace(/\s+/g, ' ')}\nbut it is false\n`)}, stderr);`,
    '    _exit(1);',
    '}',
    `puts("${PASSED}");`,
    'fflush(stdout);',
    '_exit(0);',
  ];
  const code = masked(body.slice(0, accused.start));
  const depth = code.split('{').length - code.split('}').length;
  const edits = assertions
    .filter(({ start }) => start < accused.start)
    .map((each): Edit => ({ ...each, text: each.condition === undefined ? ';' : `(void)(${each.condition});` }));
  const returns = [...code.matchAll(/\breturn\s*;/g)].map(({ index, 0: { length } }) => ({
    start: index,
    end: index + length,
    text: 'return 0;',
  }));
  // In a loop it may fail in any turn, so the rest must stay.
  const rest =
    depth > 1
      ? assertions
          .filter(({ start }) => start > accused.start)
          .map((each): Edit => ({ ...each, text: `(void)(${each.condition ?? 0});` }))
      : [];
  const last =
    depth > 1
      ? { ...accused, text: check.slice(0, 4).join(`\n${indent}`) }
      : { start: accused.start, end: body.length, text: `${check.join(`\n${indent}`)}\n}` };
  const text = edited(body, [...edits, ...returns, last, ...rest]);
  return `int main(void) ${depth > 1 ? text.replace(/\}$/, `    puts("${PASSED}");\n    return 0;\n}`) : text}\n`;
}
