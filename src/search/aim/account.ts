// A report as an account of events: the values that went in, what came out, and what should have.
import type { Api } from '../../program/api.js';
import { constantValues } from '../../program/api-spec.js';
import { stringsIn } from '../../program/c-source.js';
import { ownName } from '../../program/cpp-name.js';
import { exactly } from '../../program/integers.js';
import type { Numeral } from '../../program/numeral.js';
import { affirms, mentions } from '../../program/lexicon.js';
import { asBytes } from '../../system/files.js';
import { type ReportToken, tokensIn } from './report-tokens.js';

export interface ToldValue {
  /** As it is written, with one character for each byte. */
  readonly text: string;
  /** The number that it is, or those that it is made of, as in a date or a range. */
  readonly numbers: readonly Numeral[];
  /** How far off a real number may be, since it is written with only so many digits. */
  readonly margin?: number;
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

interface ValueMention {
  readonly value: ToldValue;
  readonly part: 'input' | 'got' | 'expected';
  readonly clause: number;
  readonly isArgument: boolean;
}

const NUMBER = /^-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)$/i;
/** A number as code or prose dresses it: with a suffix of C's, or with commas between its thousands. */
const DRESSED = /^-?(?:\d+[ul]+|\d+\.\d+[fl]|\d{1,3}(?:,\d{3})+)$/i;
const SPELLED = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
/** A cue, such as "comes back as", has at most this many words, and counts for a value up to this many words later. */
const CUE = { words: 3, reach: 4 };
const FORBIDDING = /\b(should|ought|must)(n['’]t| not| never)\b/i;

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
  const plain = DRESSED.test(text) ? text.replace(/[,a-z]/gi, '') : text;
  const decimals = /\.(\d{1,9})$/.exec(plain)?.[1]?.length;
  if (NUMBER.test(plain)) return { text, numbers: [numeralOf(plain)], margin: decimals && 0.5 / 10 ** decimals };
  const numbers = (text.match(/(?<!\d)-?\d+/g) ?? []).map(numeralOf);
  if (quoted !== undefined || (numbers.length > 0 && !/^[A-Za-z_]\w*$/.test(text)) || /[^\w'’()-]/.test(token))
    return { text, numbers };
  if (/^(true|false)$/i.test(text)) return { text, numbers: [exactly(/^t/i.test(text) ? 1n : 0n)], isTruth: true };
  const spelled = SPELLED.indexOf(text.toLowerCase());
  return spelled < 0 ? undefined : { text: String(spelled), numbers: [exactly(BigInt(spelled))], isSpelled: true };
}

/** What the words before a value make of it. To deny a result is to expect it, and to forbid one is to have got it. */
function partAfter(cue: string): ValueMention['part'] {
  const phrases = cue.split(/[,;:]| and /);
  const wish = phrases.findLast((each) => mentions('expectation', each) || FORBIDDING.test(each));
  const outcome = phrases.findLast((each) => mentions('outcome', each));
  if (wish === undefined) return outcome === undefined ? 'input' : affirms('outcome', outcome) ? 'got' : 'expected';
  if (affirms('expectation', wish) && !FORBIDDING.test(wish)) return 'expected';
  return wish === outcome || /\b(be|expect)$/i.test(wish) ? 'got' : 'input';
}

/** The cue of "28 was expected", which comes after its value. */
function partBefore([verb, participle]: readonly ReportToken[]): ValueMention['part'] | undefined {
  const isPassive = /^(is|was)$/.test(verb?.written ?? '') && participle?.bare.endsWith('ed');
  const part = isPassive ? partAfter(participle?.bare ?? '') : 'input';
  return part === 'input' ? undefined : part;
}

function mentionsIn(api: Api, report: string): ValueMention[] {
  const constants = new Map([...constantValues(api)].map((entry) => [ownName(entry[0]), entry] as const));
  const tokens = tokensIn(report, new Set(api.functions.map(({ name }) => ownName(name))));
  const found: ValueMention[] = [];
  let [clause, said]: [number, string[]] = [0, []];
  for (const [at, { written, bare, isArgument }] of tokens.entries()) {
    const value = bare === '' ? undefined : toldIn(bare, constants);
    // The cue of "gives for 3 the value 4" still stands after the 3.
    const isAside = isArgument || (mentions('circumstance', said.at(-1) ?? '') && said.at(-2) !== 'instead');
    if (value && isAside) found.push({ value, part: 'input', clause, isArgument });
    else if (value) {
      const cue = said.slice(-CUE.words - CUE.reach).join(' ');
      const [last, passive] = [
        found.findLast((each) => each.part !== 'input'),
        partBefore(tokens.slice(at + 1, at + 3)),
      ];
      const before = last?.clause === clause ? last : undefined;
      // In "I expected 3 to give 4" the 3 is an input after all.
      const isDeferred = before?.part === 'expected' && cue.startsWith('to ') && mentions('outcome', cue);
      if (isDeferred) found[found.indexOf(before)] = { ...before, part: 'input' };
      const isCorrection = before?.part === 'got' && /^(and )?not$/.test(cue);
      const part = passive ?? (isDeferred || isCorrection ? 'expected' : partAfter(cue));
      // As often as not, "one" is a pronoun.
      found.push({ value, part: bare === 'one' ? 'input' : part, clause, isArgument });
      said = [];
    } else if (!isArgument && bare !== '') said.push(written);
    if ((/[.;!?]$/.test(written) && bare !== written) || mentions('contrast', bare)) [clause, said] = [clause + 1, []];
  }
  return found;
}

/** With a margin that leaves out the other value: beside 2.51, a 2.5 is not rounded. */
function apartFrom(value: ToldValue | undefined, other: ToldValue | undefined): ToldValue | undefined {
  const [own, rival] = [value?.numbers[0], other?.numbers[0]];
  if (!value?.margin || !own || !rival) return value;
  return { ...value, margin: Math.min(value.margin, Math.abs(own.value - rival.value) / 2) };
}

export function accountIn(api: Api, report: string): Account {
  const all = mentionsIn(api, report);
  const wish = all.findIndex(({ part }) => part === 'expected');
  const isGot = ({ part, value }: ValueMention): boolean => part === 'got' && !value.isSpelled;
  const first = all.find(isGot);
  // A report may first tell of a case that works. The wrong result is the one next to what was expected.
  const got =
    all.slice(0, Math.max(0, wish)).findLast(isGot) ??
    all.findLast((each) => isGot(each) && each.clause === first?.clause);
  const isOfAnotherCase = ({ clause }: ValueMention): boolean =>
    clause !== got?.clause && all.some((each) => isGot(each) && each.clause === clause);
  const rest = all.filter((each, index) => each !== got && index !== wish && !each.value.isTruth);
  const earlier = rest.filter(
    (each) => (got ? each.clause <= got.clause : wish < 0 || all.indexOf(each) < wish) && !isOfAnotherCase(each),
  );
  // A report may show its code last.
  const inputs = earlier.length > 0 ? earlier : rest.filter((each) => each.isArgument && !isOfAnotherCase(each));
  return {
    inputs: inputs.map(({ value }) => value),
    others: rest.filter((each) => !inputs.includes(each)).map(({ value }) => value),
    got: apartFrom(got?.value, all[wish]?.value),
    expected: apartFrom(all[wish]?.value, got?.value),
  };
}
