// Rewrites an assertion of a literal value, so that it expects the value that a failure printed.
import type { Api } from '../../program/api.js';
import { masked, outline, stringsIn } from '../../program/c-source.js';
import { floatLiteral, integerLiteral, stringLiteral } from '../../program/c-text.js';
import type { WrittenAssertion } from './assertions.js';
import { type Edit, type Range, textOf } from '../../program/text-edit.js';

type Constants = Api['constants'];

const OPPOSITES = [
  ['CHECK_NULL', 'CHECK_NOT_NULL'],
  ['EXPECT_TRUE', 'EXPECT_FALSE'],
];
const NUMBER = /(?<![\w.])-?(0x[\da-f]+|\d[\d.]*(e[+-]?\d+)?)[ulf]*|\bU?(INT|LONG)_(MIN|MAX)\b/i;
/** What may stand around a number or a name, and leave it a literal. */
const WRAPPING = /^(\w+::)*(Approx\(|(static_cast<[^>]+>|\w+)[({])?$|^\([\w :]+\)$/;

function trimmed(source: string, { start, end }: Range): Range {
  const text = source.slice(start, end);
  return { start: end - text.trimStart().length, end: start + text.trimEnd().length };
}

/** The second argument, or what follows `==` or `!=`. */
function expectedOf(source: string, { macro, args: [first, second] }: WrittenAssertion): Range | undefined {
  if (!first || /THROW|JUMPS|_(LT|LE|GT|GE)$/.test(macro)) return undefined;
  if (second) return trimmed(source, second);
  const flat = outline(textOf(source, first));
  const at = flat.search(/[=!]=/);
  return at < 0 || /&&|\|\|/.test(flat) ? undefined : trimmed(source, { start: first.start + at + 2, end: first.end });
}

function repinText(
  source: string,
  assertion: WrittenAssertion,
  place: Range,
  actual: string | undefined,
): Edit | undefined {
  const literal = /"_*"(\s*"_*")*/.exec(masked(textOf(source, place)));
  if (!literal) return undefined;
  const range = { start: place.start + literal.index, end: place.start + literal.index + literal[0].length };
  const [old = ''] = stringsIn(textOf(source, range));
  // Catch2 and doctest, whose macros take one argument, escape nothing that they print.
  const isRaw = assertion.args.length === 1 && /^"[^]*"$/.test(actual ?? '');
  const [now] = isRaw ? [Buffer.from(actual?.slice(1, -1) ?? '').toString('latin1')] : stringsIn(actual ?? '""');
  const isStart = /_STARTS\b|\btest_start\(/.test(textOf(source, assertion));
  // A failure shows only the start of a long value.
  if (now === undefined || (actual?.endsWith('...') && !isStart)) return undefined;
  return { ...range, text: stringLiteral(isStart ? now.slice(0, old.length) : now) };
}

function repinNumber(source: string, place: Range, actual: string, constants: Constants): Edit | undefined {
  const text = textOf(source, place);
  const name = /^[\w:]+$/.test(text) ? text : /^\S+\(([\w:]+)\)$/.exec(text)?.[1];
  const group = constants.find(({ members }) => members.some((each) => each.name === name));
  const number = NUMBER.exec(text) ?? /^'.+'$/.exec(text);
  const [old, at] = group && name ? [name, text.indexOf(name)] : [number?.[0], number?.index ?? 0];
  if (old === undefined || !WRAPPING.test(text.slice(0, at)) || /^\s*[-+*/]/.test(text.slice(at + old.length)))
    return undefined;
  // GoogleTest prints a character with its code, and an enum class as bytes.
  const bytes = /^\d-byte object <([\dA-F -]+)>/.exec(actual)?.[1]?.split(/[ -]/).reverse().join('');
  const printed = bytes
    ? String(BigInt(`0x${bytes}`))
    : (/^'.*' \((-?\d+)/.exec(actual) ?? /^(-?\d[\d.]*(?:e[+-]?\d+)?)/.exec(actual))?.[1];
  if (printed === undefined) return undefined;
  const range = { start: place.start + at, end: place.start + at + old.length };
  if (/^-?\d+\.|^-?\d+e/.test(old) || /[.e]/.test(printed))
    return { ...range, text: floatLiteral(Number(Number(printed).toPrecision(9)), 8) };
  const value = BigInt(printed);
  const isUnsigned = /^0x|u$/i.test(old) || value >= 2n ** 63n;
  const literal =
    integerLiteral(value, !isUnsigned) + (/^\d+u$/i.test(old) && value <= 0x10_0000n ? old.slice(-1) : '');
  return { ...range, text: group?.members.find((each) => BigInt(each.value) === value)?.name ?? literal };
}

/** Of a truth or a null pointer, where the other outcome is the only one. */
function reversed(source: string, assertion: WrittenAssertion, place: Range | undefined): Edit | undefined {
  const {
    macro,
    start,
    args: [first],
  } = assertion;
  const rename = (text: string): Edit => ({ start, end: start + macro.length, text });
  const opposite = OPPOSITES.find((pair) => pair.includes(macro))?.find((each) => each !== macro);
  // The rest of the test needs what is required.
  if (!first || /^(REQUIRE|ASSERT)/.test(macro)) return undefined;
  if (opposite) return rename(opposite);
  if (macro === 'CHECK_FALSE') return rename('CHECK');
  if (!place) {
    const range = trimmed(source, first);
    const text = textOf(source, range);
    if (macro !== 'CHECK' || /[\s<>=]/.test(outline(text).replaceAll('->', ''))) return undefined;
    return { ...range, text: text.startsWith('!') ? text.slice(1) : `!${text}` };
  }
  if (!/^(NULL|nullptr)$/.test(textOf(source, place))) return undefined;
  if (/_(EQ|NE)$/.test(macro)) return rename(macro.replace(/..$/, (ending) => (ending === 'EQ' ? 'NE' : 'EQ')));
  if (assertion.args.length > 1) return undefined;
  const at = source.lastIndexOf('=', place.start) - 1;
  return { start: at, end: at + 1, text: source[at] === '=' ? '!' : '=' };
}

/** Undefined unless it asserts a literal, and `actual` can be written as one. With no `actual`, it only says whether it asserts one. */
export function repin(
  source: string,
  assertion: WrittenAssertion,
  constants: Constants,
  actual?: string,
): Edit | undefined {
  if (assertion.isConditional) return undefined;
  const place = expectedOf(source, assertion);
  return (
    reversed(source, assertion, place) ??
    (place && (repinText(source, assertion, place, actual) ?? repinNumber(source, place, actual ?? '0', constants)))
  );
}
