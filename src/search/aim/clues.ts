// What a bug report in plain words names: functions, and values to give them.
import { stemmer } from 'stemmer';
import type { Api } from '../../program/api.js';
import { stringsIn } from '../../program/c-source.js';
import { LONGEST_LITERAL } from '../../program/c-text.js';
import { ownName } from '../../program/cpp-name.js';
import { constantValues } from '../../program/api-spec.js';
import { affirms, namedOnly } from '../../program/lexicon.js';
import { commonPrefix, identifiersIn, words } from '../../program/words.js';
import { asBytes } from '../../system/files.js';

export interface ReportClues {
  /** The API's functions that the report names outright, in its order. */
  readonly named: readonly string[];
  /** The functions whose names and docs share the report's rarer words, the likeliest first. */
  readonly likely: readonly string[];
  /** Every word that looks like a name in code. */
  readonly identifiers: readonly string[];
  /** Strings to try as arguments, with one character for each byte. */
  readonly texts: readonly string[];
  readonly numbers: readonly number[];
  readonly isCrash: boolean;
  readonly speaksOfNull: boolean;
}

const MOST_LIKELY = 6;
/** A word in a function's name counts this many times one in its docs. */
const IN_NAME = 4;
const QUOTED = /(?<!\w)'([^'\n]*)'(?!\w)|`([^`\n]+)`|“([^”\n]*)”/g;
const BRACKETED = /[[{<](?:[^[\]{}\n]|[[{](?:[^[\]{}\n]|[[{][^[\]{}\n]*[\]}])*[\]}])*[\]}]|<\w[^\n]*>/g;
const NUMBER = /(?<![\w.])-?(?:0x[\da-f]+|\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)(?!\w|\.\d)/gi;

const stemsIn = (text: string): Set<string> =>
  new Set(
    identifiersIn(text)
      .flatMap((each) => words(each))
      .filter((word) => word.length > 2 && !namedOnly('stopWord', word))
      .map(stemmer),
  );

function likelyFunctions({ functions }: Api, report: string): string[] {
  const said = stemsIn(report);
  const known = functions.map(({ name, doc }) => ({
    name,
    own: stemsIn(words(name).join(' ')),
    told: stemsIn(doc?.text ?? ''),
  }));
  const rarity = new Map(
    [...said].map((stem) => [
      stem,
      Math.log((1 + known.length) / (1 + known.filter(({ own, told }) => own.has(stem) || told.has(stem)).length)),
    ]),
  );
  const weight = (stems: ReadonlySet<string>): number =>
    [...stems].reduce((sum, stem) => sum + (rarity.get(stem) ?? 0), 0) / Math.sqrt(stems.size || 1);
  const scored = known
    .map(({ name, own, told }) => ({ name, score: IN_NAME * weight(own) + weight(told) }))
    .sort((a, b) => b.score - a.score);
  const least = (scored[0]?.score ?? 0) / 3;
  return scored
    .filter(({ score }) => score > least)
    .slice(0, MOST_LIKELY)
    .map(({ name }) => name);
}

function textsIn(report: string): string[] {
  const found = [
    ...report
      .split('\n')
      .flatMap((line) => [...line.matchAll(/"(?:[^"\\]|\\.)*"/g)].flatMap(([literal]) => stringsIn(asBytes(literal)))),
    ...[...report.matchAll(QUOTED)].map(([, single, ticked, curly]) => asBytes(single ?? ticked ?? curly ?? '')),
    ...(report.match(BRACKETED) ?? []).map(asBytes),
    // A word with a sign or a digit inside it, such as a path or a version.
    ...report
      .split(/\s+/)
      .map((word) => asBytes(word.replace(/^[("'`]+|[.,;:)"'`]+$/g, '')))
      .filter((word) => /^\S+$/.test(word) && /[^\w'(-]|\d-|-\d/.test(word)),
    ...(/\bempty (string|text|key|name|input)\b/i.test(report) ? [''] : []),
  ];
  return [...new Set(found)].filter(({ length }) => length <= LONGEST_LITERAL);
}

export function cluesIn(api: Api, report: string): ReportClues {
  const prefix = commonPrefix(api.functions.map(({ name }) => name));
  // A plain word counts as a name only where it is written as a call, as code, or after its class.
  const identifiers = [...report.matchAll(/(`|::|\.|->)?\b([A-Za-z_]\w*)(\()?/g)].flatMap(
    ([, before, word = '', call]) =>
      before !== undefined || call !== undefined || /_|\d|.[A-Z]/.test(word) ? [word] : [],
  );
  const all = identifiersIn(report);
  const isNamed = (name: string): boolean =>
    api.cpp
      ? identifiers.includes(ownName(name))
      : all.includes(name) || (prefix !== '' && identifiers.some((each) => prefix + each === name));
  const placeOf = (name: string): number => all.findIndex((each) => [each, prefix + each].includes(ownName(name)));
  const constants = constantValues(api);
  const written = (report.match(NUMBER) ?? []).map(
    (text) => (text.startsWith('-') ? -1 : 1) * Number(text.replace(/^-|,/g, '')),
  );
  return {
    named: api.functions
      .map(({ name }) => name)
      .filter(isNamed)
      .sort((a, b) => placeOf(a) - placeOf(b)),
    likely: likelyFunctions(api, report),
    identifiers: [...new Set(identifiers)],
    isCrash: affirms('crash', report),
    speaksOfNull: /\bnull(ptr)?\b/i.test(report),
    texts: textsIn(report),
    numbers: [...new Set([...written, ...all.flatMap((name) => constants.get(name) ?? [])])].filter((each) =>
      Number.isFinite(each),
    ),
  };
}
