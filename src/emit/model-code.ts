// Finds the assertions in C that a language model wrote, so that its tests can be printed for a framework too.
import { argumentRanges, closing, masked, outline, stringsIn } from '../program/c-source.js';
import { textOf } from '../program/text-edit.js';
import { type Code, FORMS, RELATIONALS, type SuiteAssertion, type TestStatement } from './code.js';

/** A condition's two sides, if it is one comparison and no more. */
function comparisonIn(condition: string): Pick<SuiteAssertion, 'operands' | 'operator'> | undefined {
  const flat = outline(condition).replaceAll('->', '__');
  const [found, ...others] = flat.matchAll(/[=!<>]=|<<|>>|[<>=?|^]| & |&&/g);
  const operator = RELATIONALS.find((each) => each === found?.[0]);
  if (!found || !operator || others.length > 0) return undefined;
  const sides = [condition.slice(0, found.index), condition.slice(found.index + operator.length)];
  return { operands: sides.map((side) => side.trim()), operator };
}

/** The static functions, classes and structs at the top level. */
export const namesDefinedIn = (source: string): string[] =>
  [...source.matchAll(/^(?:static .*?|class |struct )\b(\w+)(?:\(| [:{]| final\b)/gm)].map(([, name = '']) => name);

export function readCode(source: string): Code {
  const code = masked(source);
  const parts: TestStatement[] = [];
  let done = 0;
  for (const { 0: opening, 1: macro, 2: ending = '', index } of code.matchAll(/\b(CHECK|REQUIRE)(?:_([A-Z_]+))?\(/g)) {
    const open = index + opening.length - 1;
    const [close, form] = [closing(code, open), FORMS.find((each) => each === ending)];
    if (form === undefined || index < done || code[close + 1] !== ';') continue;
    const operands = argumentRanges(source, code, open).map((range) => textOf(source, range).replace(/^ /, ''));
    const before = source.slice(Math.max(done, source.lastIndexOf('\n', index) + 1), index);
    const head = /\S.*(?<=\)|\belse)(?= $)/.exec(before)?.[0];
    parts.push(source.slice(done, head ? index - head.length - 1 : index), {
      ...{ form, operands, head, isRequired: macro === 'REQUIRE' },
      ...(form === '' && comparisonIn(source.slice(open + 1, close))),
      ...(form === 'STARTS' && { length: stringsIn(operands[1] ?? '').join('').length }),
    });
    done = close + 2;
  }
  return [...parts, source.slice(done)];
}
