// A report as an account of events: the values that went in, what came out, and what should have.
import type { Api } from '../../program/api.js';
import { constantValues } from '../../program/api-spec.js';
import { stringsIn } from '../../program/c-source.js';
import { ownName } from '../../program/cpp-name.js';
import { exactly, type Numeral } from '../../program/integers.js';
import { mentions } from '../../program/lexicon.js';
import { asBytes } from '../../system/files.js';

export interface ToldValue {
  /** As it is written, with one character for each byte. */
  readonly text: string;
  /** The number that it is, or those that it is made of, as in a date or a range. */
  readonly numbers: readonly Numeral[];
  /** The name of the API's constant, if it is one. */
  readonly constant?: string;
  /** A number in words often counts something else than an argument. */
  readonly isSpelled?: boolean;
  /** It can only be an answer, as `true` and `false` are. */
  readonly isTruth?: boolean;
}

export interface Account {
  /** The values that led to the result, in their order. */
  readonly inputs: readonly ToldValue[];
  /** All other values, which the calls may need too. */
  readonly others: readonly ToldValue[];
  readonly got?: ToldValue;
  readonly expected?: ToldValue;
}

interface Mention {
  readonly value: ToldValue;
  readonly part: 'input' | 'got' | 'expected';
  readonly clause: number;
}

const TOKEN = /"(?:[^"\\\n]|\\.)*"|“[^”\n]*”|(?<!\w)'[^'\n]*'(?!\w)|`[^`\n(]+`|[A-Za-z_][\w:]*(?=\()|[^\s"“`]+/g;
const NUMBER = /^-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)$/i;
const SPELLED = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
/** A cue, such as "comes back as", has at most this many words, and counts for a value up to this many words later. */
const CUE = { words: 3, reach: 4 };

function numeralOf(written: string): Numeral {
  const [digits, sign] = [written.replace('-', ''), written.startsWith('-') ? -1n : 1n];
  return /^(\d+|0x.*)$/i.test(digits) ? exactly(sign * BigInt(digits)) : { kind: 'number', value: Number(written) };
}

function toldIn(token: string, constants: ReadonlyMap<string, readonly [string, number]>): ToldValue | undefined {
  const quoted = token.startsWith('"')
    ? stringsIn(asBytes(token))[0]
    : /^[“'`]/.test(token)
      ? asBytes(token.slice(1, -1))
      : undefined;
  const text = quoted ?? asBytes(token);
  const [constant, value] = constants.get(text) ?? [];
  if (constant !== undefined) return { text, constant, numbers: [numeralOf(String(value))] };
  if (NUMBER.test(text)) return { text, numbers: [numeralOf(text)] };
  const numbers = (text.match(/(?<!\d)-?\d+/g) ?? []).map(numeralOf);
  if (quoted !== undefined || (numbers.length > 0 && !/^[A-Za-z_]\w*$/.test(text)) || /[^\w'’()-]/.test(token))
    return { text, numbers };
  if (/^(true|false)$/i.test(text)) return { text, numbers: [exactly(/^t/i.test(text) ? 1n : 0n)], isTruth: true };
  const spelled = SPELLED.indexOf(text.toLowerCase());
  return spelled < 0 ? undefined : { text: String(spelled), numbers: [exactly(BigInt(spelled))], isSpelled: true };
}

function mentionsIn(api: Api, report: string): Mention[] {
  const constants = new Map([...constantValues(api)].map((entry) => [ownName(entry[0]), entry] as const));
  const names = new Set(api.functions.map(({ name }) => ownName(name)));
  const found: Mention[] = [];
  let [clause, said]: [number, string[]] = [0, []];
  for (const written of report.match(TOKEN) ?? []) {
    const token = /^["“'`]/.test(written) ? written : written.replace(/^[(&]+|(?<!\(\d+)[.,;:!?)]+$|[.,;:!?]+$/g, '');
    const isName = names.has(token.replace(/^`|`$/g, '').replace(/.*(::|\.|->)/, ''));
    const value = token === '' || isName ? undefined : toldIn(token, constants);
    if (value) {
      const cue = said.slice(-CUE.words - CUE.reach).join(' ');
      const isAside = mentions('circumstance', said.at(-1) ?? '') && said.at(-2) !== 'instead';
      // As often as not, "one" is a pronoun.
      const isWish = token !== 'one' && mentions('expectation', cue) && !found.some((each) => each.part === 'expected');
      const part = isAside ? 'input' : isWish ? 'expected' : mentions('outcome', cue) ? 'got' : 'input';
      found.push({ value, part, clause });
      // The cue of "gives for 3 the value 4" still stands after the 3.
      if (!isAside) said = [];
    } else if (!isName) said.push(token);
    if ((/[.;!?]$/.test(written) && token !== written) || mentions('contrast', token))
      [clause, said] = [clause + 1, []];
  }
  return found;
}

export function accountIn(api: Api, report: string): Account {
  const all = mentionsIn(api, report);
  const wish = all.findIndex(({ part }) => part === 'expected');
  const isGot = ({ part, value }: Mention): boolean => part === 'got' && !value.isSpelled;
  const first = all.find(isGot);
  // A report may first tell of a case that works. The wrong result is the one next to what was expected.
  const got =
    all.slice(0, Math.max(0, wish)).findLast(isGot) ??
    all.findLast((each) => isGot(each) && each.clause === first?.clause);
  const isOfAnotherCase = ({ clause }: Mention): boolean =>
    clause !== got?.clause && all.some((each) => isGot(each) && each.clause === clause);
  const rest = all.filter((each, index) => each !== got && index !== wish && !each.value.isTruth);
  const inputs = rest.filter(
    (each) => (got ? each.clause <= got.clause : wish < 0 || all.indexOf(each) < wish) && !isOfAnotherCase(each),
  );
  return {
    inputs: inputs.map(({ value }) => value),
    others: rest.filter((each) => !inputs.includes(each)).map(({ value }) => value),
    got: got?.value,
    expected: all[wish]?.value,
  };
}
