// Guesses which constants and values a numeric parameter takes, and which constants name a result.
import type { Api, Constant, ConstantGroup, Param } from '../program/api.js';
import type { NumberRole } from '../program/contract.js';
import { named, namedOnly } from '../program/lexicon.js';
import { factsOf, type Operation } from '../program/operation.js';
import { identifiersIn, sentences, snake, words } from '../program/words.js';
import type { ClaimSource } from './claims.js';
import type { ObjectTypes } from './object-types.js';
import { literalsFor, type Usage } from './usage.js';

export interface GuessInputs {
  readonly api: Api;
  readonly usage: Usage;
  readonly types: ObjectTypes;
}

export type Guess<T> = readonly [T, ClaimSource];

const isStatus = ({ members }: ConstantGroup): boolean =>
  members.length > 1 && members.some(({ name }) => named('success', name));
const isVersion = ({ members }: ConstantGroup): boolean => members.every(({ name }) => named('version', name));
const holdsAny = (group: ConstantGroup, mentioned: readonly string[]): boolean =>
  group.members.some(({ name }) => mentioned.includes(name));
const singular = (word: string): string => word.replace(/s$/, '');

/** A comment's opening words, if they are few enough to be a heading. */
function titleOf(doc: string): string {
  const [opening = ''] = doc.split(/[.;:(]|\n\n/);
  return opening.trim().split(/\s+/).length <= 8 ? opening : '';
}

function areBits(members: readonly Constant[]): boolean {
  const values = new Set(members.map(({ value }) => value).filter((value) => value !== 0));
  return values.size >= 3 && [...values].every((value) => Number.isInteger(Math.log2(value)));
}

/** The groups whose comment or members' names speak of `name`. A constant that stands alone is taken for a limit. */
function groupsNamedFor(api: Api, name: string): ConstantGroup[] {
  const word = singular(words(name).at(-1) ?? '');
  if (word.length < 4 || named('length', name) || namedOnly('datum', word)) return [];
  const speakingOf = (wanted: readonly string[]): ConstantGroup[] => {
    const speaks = (text: string): boolean => wanted.every((each) => words(text).map(singular).includes(each));
    const isAbout = ({ doc, members }: ConstantGroup): boolean =>
      members.length > 1 &&
      (speaks(titleOf(doc)) || members.filter(({ name }) => speaks(name)).length * 2 >= members.length);
    return api.constants.filter((group) => group.form === 'macros' && !isVersion(group) && isAbout(group));
  };
  const exact = speakingOf(words(name).map(singular));
  return exact.length > 0 ? exact : speakingOf([word]);
}

export function docSentences(operation: Operation, name: string): string[] {
  const text = operation.kind === 'call' ? (operation.source.doc?.text ?? '') : '';
  return sentences(text).filter((sentence) => identifiersIn(sentence).includes(name));
}

function constantsFor({ api, usage }: GuessInputs, operation: Operation, index: number): Guess<ConstantGroup[]> {
  const { name = '', type } = operation.params[index] ?? {};
  if (type?.kind !== 'int') return [[], { source: 'type' }];
  if (type.group) return [api.constants.filter((group) => group.name === type.group), { source: 'type' }];
  const usable = api.constants.filter((group) => !isVersion(group) && !isStatus(group));
  const sites = literalsFor(usage, operation.name, index).filter((arg) => arg.kind === 'constant');
  const shown = usable.filter((group) => sites.some(({ names }) => holdsAny(group, names)));
  const alike = groupsNamedFor(api, name);
  if (shown.length > 0) return [[...new Set([...shown, ...alike])], { source: 'tests', detail: sites[0]?.place }];
  if (alike.length > 0) return [alike, { source: 'name' }];
  const compared = factsOf(operation)?.params[index]?.comparedWith ?? [];
  const tested = usable.filter((group) => holdsAny(group, compared));
  return [tested, tested[0] ? { source: 'code', detail: 'its definition compares it with them' } : { source: 'type' }];
}

function styleOf({ name, type }: Param, operation: Operation): NumberRole['style'] {
  if (type.kind !== 'int') return 'any';
  if (type.base === '_Bool' || type.typedefs.some((each) => /bool/i.test(each)) || named('truth', name)) return 'truth';
  const isFirstInt = operation.params.find((each) => each.type.spelling === 'int')?.name === name;
  if (named('descriptor', name) || (isFirstInt && /fd$|_fd_/.test(operation.name))) return 'descriptor';
  if (type.base === 'char' || namedOnly('character', name)) return 'character';
  return named('length', name) ? 'size' : named('index', name) ? 'index' : 'any';
}

export function guessNumber(inputs: GuessInputs, operation: Operation, index: number, param: Param): Guess<NumberRole> {
  const { api, usage } = inputs;
  const selector = operation.kind === 'call' ? operation.source.selector : undefined;
  const all = api.constants.flatMap(({ members }) => members);
  const only = { kind: 'number', style: 'any', combines: false, samples: [], isClosed: true } as const;
  if (selector?.index === index) {
    const constants = all.filter(({ name }) => selector.constants.includes(name));
    return [
      { ...only, constants },
      { source: 'tests', detail: 'they go with these types' },
    ];
  }
  // A struct that has a version is refused with any but the one that its header names.
  const isOwnVersion = ({ name }: Constant): boolean =>
    operation.kind === 'write' && snake(name) === `${snake(operation.record.spelling)}_${param.name}`;
  const versions = namedOnly('version', param.name) ? all.filter(isOwnVersion) : [];
  if (versions.length > 0) return [{ ...only, constants: versions }, { source: 'name' }];
  const [shown, ground] = constantsFor(inputs, operation, index);
  // A parameter that takes one constant made of bit fields takes every constant that is made of those fields.
  const family = api.constants.find(({ words: joined }) => shown.some(({ name }) => joined?.includes(name)));
  const groups = family ? api.constants.filter(({ name }) => family.words?.includes(name)) : shown;
  const constants = groups.flatMap(({ members }) => members);
  const passed = literalsFor(usage, operation.name, index).flatMap((arg) => (arg.kind === 'number' ? arg.value : []));
  const said = docSentences(operation, param.name).flatMap((each) => each.match(/(?<![\w^])-?\d+(?!\w|\.\d)/g) ?? []);
  const fits = param.type.kind === 'int' ? Number.isSafeInteger : Number.isFinite;
  const samples = [...new Set([...passed, ...said.map(Number)])].filter(fits);
  const combines =
    constants.length > 1 &&
    constants.every(({ value }) => value >= 0) &&
    (named('flags', param.name) || areBits(constants)) &&
    !(param.type.kind === 'int' && param.type.group);
  const style = styleOf(param, operation);
  const fields = family?.members;
  return [
    { kind: 'number', style, constants, combines, samples, ...(fields && { fields }) },
    constants.length > 0 || style === 'any' ? ground : { source: 'name' },
  ];
}

/** A result is named only from an enum, or from status codes that the function's docs or return statements mention. */
export function guessResultNames(api: Api, operation: Operation): readonly Constant[] {
  const { result } = operation;
  if (result.kind !== 'int') return [];
  if (result.group) return api.constants.find(({ name }) => name === result.group)?.members ?? [];
  if (operation.kind === 'read') return groupsNamedFor(api, operation.field.name)[0]?.members ?? [];
  if (operation.kind !== 'call' || result.typedefs.includes('size_t')) return [];
  const returned = operation.source.code?.returns?.names ?? [];
  const said = [...identifiersIn(operation.source.doc?.text ?? ''), ...returned];
  // A negative code may stand beside a count. A positive one can only be one of the whole set.
  const tells = ({ name, value }: Constant): boolean =>
    named('success', name) ? said.includes(name) : value > 0 && returned.includes(name);
  return api.constants
    .filter(isStatus)
    .filter(({ members }) => members.some(tells) && members.some(({ name }) => named('success', name)))
    .flatMap(({ members }) => members);
}
