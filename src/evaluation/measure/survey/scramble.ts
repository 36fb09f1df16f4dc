// Gives a library's identifiers meaningless names and removes its comments, so that no word is left to judge it by.
import { commentsIn, masked } from '../../../program/c-source.js';
import { contentId } from '../../../program/content-id.js';
import { type Edit, edited } from '../../../program/text-edit.js';

/** Each original name, with the one that takes its place. */
export type Renaming = Readonly<Record<string, string>>;

const KEYWORDS = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t char8_t
  class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default
  defined delete do double dynamic_cast else enum explicit export extern false final float for friend goto if inline int
  linux long main mutable namespace new noexcept not not_eq nullptr operator or or_eq override private protected public
  register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch
  template this thread_local throw true try typedef typeid typename typeof union unix unsigned using virtual void volatile
  wchar_t while xor xor_eq _Alignas _Alignof _Atomic _Bool _Complex _Generic _Noreturn _Pragma _Static_assert
  _Thread_local`.split(/\s+/);

/** Only the last part is a name. Those before it match what merely looks like one. */
const TOKEN = new RegExp(
  [
    /^[ \t]*#[ \t]*(?:include[ \t]*[<"]|pragma|error|warning).*/,
    /^[ \t]*#[ \t]*\w+/,
    /__has_include\s*\([^)]*\)/,
    /(?:u8|[uUL])?R?(?:"_*"|'_*')/,
    /\.?\d(?:[eEpP][-+]|[\w.])*/,
    /([A-Za-z_]\w*)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gm',
);
/** The names in these mean something to the compiler. */
const FOR_THE_COMPILER = /(?:__attribute(?:__)?\s*\(|__has_\w+|__declspec)\s*\((?:[^()]|\([^()]*\))*\)|\[\[[^\]]*\]\]/g;
/** A macro makes a suffix of the names in these. */
const PASTED_TO_NUMBER = /\b\d\w*(?:\s*##\s*\w+)+|##\s*(?:f|[ul]{1,3})\b/gi;
/** No English word can be spelled with these, and none of them is an ending. There is one for each hexadecimal digit. */
const LETTERS = 'bcfhjkmpqvwxzgtl';
const NAME_LENGTH = 7;

const namesAt = (code: string): Edit[] =>
  [...masked(code).matchAll(TOKEN)].flatMap(({ 1: text, index }) =>
    text === undefined ? [] : { start: index, end: index + text.length, text },
  );

export const namesIn = (code: string): string[] => namesAt(code).map(({ text }) => text);

/** A name in capitals stays in capitals, as readers of C tell macros by them. */
function meaningless(name: string): string {
  const letters = contentId(name)
    .slice(0, NAME_LENGTH)
    .replace(/./g, (digit) => LETTERS.charAt(Number.parseInt(digit, 16)));
  return /[a-z]/.test(name) ? letters : letters.toUpperCase();
}

/**
 * Renames all that `texts` name, but for keywords and the `foreign` names, which the system's headers or the build's
 * flags have too. `byWord` renames each part between underscores on its own, for code whose macros paste names together.
 */
export function renamingOf(texts: readonly string[], foreign: Iterable<string>, byWord = false): Renaming {
  const forCompiler = texts
    .map(masked)
    .flatMap((code) => [FOR_THE_COMPILER, PASTED_TO_NUMBER].flatMap((pattern) => code.match(pattern) ?? []))
    .flatMap((text) => namesIn(text.replaceAll('#', ' ')));
  const kept = new Set([...KEYWORDS, ...foreign, ...forCompiler]);
  const used = [...new Set(texts.flatMap(namesIn))];
  const names = new Set(used.filter((name) => !kept.has(name) && !/^__|^_+$/.test(name)));
  // A name that stays may be pasted into others, so its words stay in those too.
  const keptWords = new Set(used.filter((name) => kept.has(name)).flatMap((name) => name.split('_')));
  const renamedWord = (word: string): string => (keptWords.has(word) || /^\d/.test(word) ? word : meaningless(word));
  const pairs = [...names].map((name) => [name, byWord ? name.replace(/[^_]+/g, renamedWord) : meaningless(name)]);
  if (new Set(pairs.map(([, to]) => to)).size < names.size) throw new Error('Two names were scrambled alike');
  return Object.fromEntries(pairs.filter(([from, to]) => from !== to)) as Renaming;
}

/**
 * Reads the renaming off a program's preprocessed text and that of its scrambled copy, so it has the names that macros
 * paste together too. Undefined unless the two are one program, in which each name has exactly one stand-in.
 */
export function renamingBetween(original: string, scrambled: string): Renaming | undefined {
  const [before, after] = [namesIn(original), namesIn(scrambled)];
  const pairs = new Map(before.map((name, index) => [name, after[index] ?? '']));
  const isOneToOne = new Set(after).size === pairs.size && before.every((name, at) => pairs.get(name) === after[at]);
  return isOneToOne ? Object.fromEntries([...pairs].filter(([from, to]) => from !== to)) : undefined;
}

/**
 * Gives a function that exchanges each name and its stand-in. So it also unscrambles a witness, whose own variables
 * cannot then collide with the library's names.
 */
export function swapperOf(renaming: Renaming): (code: string) => string {
  const pairs = Object.entries(renaming);
  const other = new Map([...pairs, ...pairs.map(([from, to]) => [to, from] as const)]);
  return (code) =>
    edited(
      code,
      namesAt(code).map((name) => ({ ...name, text: other.get(name.text) ?? name.text })),
    );
}

/** Each comment becomes one blank, as it does for the compiler, so a macro that holds one stays whole. */
export const stripComments = (code: string): string =>
  edited(
    code,
    commentsIn(code).map((comment) => ({ ...comment, text: ' ' })),
  );
