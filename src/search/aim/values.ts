// Favours the argument values that a target's code is likely to ask for.
import type { Constant } from '../../program/api.js';
import type { Role } from '../../program/contract.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { identifiersIn, words } from '../../program/words.js';
import type { AimTarget } from './changes.js';
import type { CodeMap } from './code-map.js';

/** Among this many constants, the right one is seldom drawn by chance. */
const MANY = 12;
/** A word that is in more than this share of a parameter's constants singles out none of them. */
const RARE = 0.3;
const MOST_VALUES = 8;

/** The constants that a target's code names, or that the lines just before a call of it do. */
function namedNear(spec: ApiSpec, map: CodeMap, { routine }: AimTarget): string[] {
  const calls = map.usersOf(routine).flatMap(({ code }) => {
    const lines = code.split('\n');
    return lines.filter((_, at) =>
      lines.slice(at, at + 3).some((line) => routine.names.some((name) => line.includes(name))),
    );
  });
  return identifiersIn([...calls, routine.code].join('\n')).filter((name) => spec.constants.has(name));
}

/** Prefers the constants that a target names, or that are named like it, as FORMAT_PLANAR is like `read_planar`. */
export function withValuesFor(spec: ApiSpec, map: CodeMap, targets: readonly AimTarget[]): ApiSpec {
  const named = [...new Set(targets.flatMap((target) => namedNear(spec, map, target)))];
  const said = [...new Set(targets.flatMap(({ routine }) => routine.names.flatMap((name) => words(name))))];
  const values = [...new Set(named.flatMap((name) => spec.constants.get(name) ?? []))].slice(0, MOST_VALUES);
  const favouredOf = (all: readonly Constant[]): Constant[] => {
    const alike = said
      .filter(({ length }) => length > 3)
      .map((word) => all.filter(({ name }) => words(name).includes(word)))
      .filter(({ length }) => length <= RARE * all.length);
    return [...all.filter(({ name }) => named.includes(name)), ...alike.flat()];
  };
  const amended = (role: Role, isFloat: boolean): Role => {
    if (role.kind !== 'number') return role;
    // The harness logs no comparisons of floats, so their values must come from the source.
    if (isFloat) return values.length > 0 ? { ...role, samples: [...role.samples, ...values] } : role;
    const favoured = role.constants.length >= MANY ? favouredOf([...role.constants, ...(role.fields ?? [])]) : [];
    return favoured.length > 0 ? { ...role, favoured } : role;
  };
  return spec.map(({ params, contract }) => ({
    ...contract,
    roles: contract.roles.map((role, index) => amended(role, params[index]?.type.kind === 'float')),
  }));
}
