// Results that a test must not assert exactly, since a library may change them without breaking a caller.
import { type Api, pointee } from '../program/api.js';
import type { Callable } from '../program/api-spec.js';
import { named, namedOnly } from '../program/lexicon.js';
import { RESULT } from '../program/sequence.js';
import { words } from '../program/words.js';
import { undoes } from './names.js';

/** `presence` allows only the test for NULL. */
export type Pinning = 'value' | 'presence';

export function pinningOf(
  { name, operation, params, contract }: Callable,
  position: number,
  isText: boolean,
  neverPin: ReadonlySet<string>,
): Pinning {
  const label = words(name)
    .concat(words(params[position]?.name ?? ''))
    .join('_');
  // A function with inputs may compare or read versions that are not the library's own.
  const hasInputs =
    operation.kind === 'call' &&
    contract.roles.some(({ kind }) => kind !== 'cell' && kind !== 'output' && kind !== 'length');
  const isAboutTheBuild = (named('aboutBuild', label) && !hasInputs) || named('aboutLayout', label);
  const isTypeSize = operation.kind === 'call' && params.length === 0 && named('handle', name) && named('length', name);
  const isWording = isText && named('diagnostic', label);
  // A result that depends on an address may be the same in every run here, and differ once it is linked in another way.
  const isAboutAnAddress =
    position === RESULT && named('address', name) && params.some(({ type }) => pointee(type)?.kind === 'void');
  const isTableHash = name.startsWith('std::hash<');
  return neverPin.has(name) || isAboutTheBuild || isTypeSize || isWording || isTableHash || isAboutAnAddress
    ? 'presence'
    : 'value';
}

/** The functions whose output another function turns back into their input. */
export function encoders(api: Api): Set<string> {
  const known = [...new Set(api.functions.flatMap(({ name }) => words(name)))];
  const hasInverse = (word: string): boolean =>
    namedOnly('encodes', word) &&
    known.some((other) => undoes(other, word) || (namedOnly('saves', word) && namedOnly('parses', other)));
  return new Set(api.functions.map(({ name }) => name).filter((name) => words(name).some(hasInverse)));
}
