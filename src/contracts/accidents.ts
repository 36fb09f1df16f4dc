// Results that a test must not assert exactly, since a library may change them without breaking a caller.
import { type Api, pointee } from '../program/api.js';
import type { Callable } from '../program/api-spec.js';
import { RESULT } from '../program/sequence.js';
import { words } from '../program/words.js';

const INVERSES: Readonly<Record<string, readonly string[]>> = {
  compress: ['uncompress', 'decompress'],
  deflate: ['inflate'],
  encode: ['decode'],
  encrypt: ['decrypt'],
  pack: ['unpack'],
  serialize: ['deserialize', 'parse'],
};

/** `presence` allows only the test for NULL. */
export type Pinning = 'value' | 'presence';

export function pinningOf(
  { name, operation, params, contract }: Callable,
  position: number,
  isText: boolean,
  neverPin: ReadonlySet<string>,
): Pinning {
  const label = position === RESULT ? name : `${name} ${params[position]?.name}`;
  // A function with inputs may compare or read versions that are not the library's own.
  const hasInputs =
    operation.kind === 'call' &&
    contract.roles.some(({ kind }) => kind !== 'cell' && kind !== 'output' && kind !== 'length');
  const isVersion = /(?<!con|in|re|di|sub)version|compile.?(flag|option)|build.?(info|date|config)|copyright/i.test(
    label,
  );
  const isAboutTheBuild = (isVersion && !hasInputs) || /sizeof|footprint|mem(ory)?.?(used|usage)/i.test(label);
  const isTypeSize =
    operation.kind === 'call' &&
    params.length === 0 &&
    /(state|struct|context|ctx|handle|object)_?(size|bytes)/i.test(name);
  const isWording =
    isText &&
    (/err(or|buf|msg|str)|strerr/i.test(label) ||
      words(label).some((word) => /^(err|what|msg|message|reason|problem|diagnostic)$/.test(word)));
  // A result that depends on an address may be the same in every run here, and differ once it is linked in another way.
  const isAboutAnAddress =
    position === RESULT &&
    words(name).some((word) => /^((mis|un)?aligned|address)$/.test(word)) &&
    params.some(({ type }) => pointee(type)?.kind === 'void');
  const isTableHash = name.startsWith('std::hash<');
  return neverPin.has(name) || isAboutTheBuild || isTypeSize || isWording || isTableHash || isAboutAnAddress
    ? 'presence'
    : 'value';
}

/** The functions whose output another function turns back into their input. */
export function encoders(api: Api): Set<string> {
  const known = new Set(api.functions.flatMap(({ name }) => words(name)));
  const hasInverse = (word: string): boolean =>
    Object.hasOwn(INVERSES, word) && (INVERSES[word] ?? []).some((inverse) => known.has(inverse));
  return new Set(api.functions.map(({ name }) => name).filter((name) => words(name).some(hasInverse)));
}
