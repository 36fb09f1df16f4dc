// Turns a bug report, and the place that `--at` names, into targets and values for a search.
import type { Hints } from '../../contracts/usage.js';
import type { Role } from '../../program/contract.js';
import type { Callable, ApiSpec } from '../../program/api-spec.js';
import { UsageError } from '../../system/errors.js';
import type { AimTarget } from './changes.js';
import type { ReportClues } from './clues.js';
import type { CodeMap } from './code-map.js';

/** Where a report's clues point in the library's code. */
export interface Lead {
  readonly targets: readonly AimTarget[];
  /** The targets that `--at` names. */
  readonly given: readonly AimTarget[];
  /** The API's functions that a witness is expected to call, the surest first. */
  readonly functions: readonly string[];
}

/** Public functions that are taken for leading to a target. */
const MOST_ENTRIES = 12;
/** Functions that only share words with the report, beside those for which there is better evidence. */
const MOST_GUESSES = 2;
/** About this share of the sample values come from the report. */
const SHARE = 0.4;

/** `place` is FUNCTION, FILE or FILE:LINE. */
export function targetsAt(map: CodeMap, place: string): AimTarget[] {
  const named = /^[\w:~]+$/.test(place) ? map.named(place) : [];
  if (named.length > 0) return named.map((routine) => ({ routine, lines: [] }));
  const [, path = '', line] = /^(?:\.\/)?(.*?)(?::(\d+))?$/s.exec(place) ?? [];
  const files = [...map.texts.keys()].filter((file) => `/${file}`.endsWith(`/${path}`) || path.endsWith(`/${file}`));
  const [file] = files.includes(path) ? [path] : files;
  if (file === undefined || (files.length > 1 && file !== path))
    throw new UsageError(
      file === undefined
        ? `--at: the library has no function or file ${path}`
        : `--at: ${path} may be ${files.join(' or ')}`,
      "Give a function's name, or a path from the library's root with or without :LINE.",
    );
  const found = line === undefined ? map.routines.filter((each) => each.file === file) : map.at(file, Number(line));
  const compiled = found.flatMap((each) =>
    each.edges.length > 0 ? [each] : line === undefined || each.kind === 'function' ? [] : map.usersOf(each),
  );
  if (compiled.length === 0)
    throw new UsageError(`--at: this build compiles no code at ${place}`, 'Give a line inside a function.');
  return [...new Set(compiled)].map((routine) => ({ routine, lines: line === undefined ? [] : [Number(line)] }));
}

export function leadOf(map: CodeMap, { named, likely, identifiers }: ReportClues, given: readonly AimTarget[]): Lead {
  // The routines that the report names and no caller can: the search must reach them through public entries.
  const internals = identifiers
    .flatMap((name) => map.named(name))
    .filter((each) => map.publicNamesOf(each).length === 0);
  const entries = map.entriesTo([...given.map(({ routine }) => routine), ...internals]).slice(0, MOST_ENTRIES);
  const evident = [...named, ...entries];
  const functions = [...new Set(evident.length > 0 ? [...evident, ...likely.slice(0, MOST_GUESSES)] : likely)];
  // What the report names. The guesses stand in only if it names no public function and `--at` gives no place.
  const suspected = [
    ...internals,
    ...(named.length > 0 || given.length > 0 ? named : functions).flatMap((name) => map.named(name)),
  ];
  // A public function often only forwards to one that does the work, so its callees are targets too.
  const routines = map.rings(suspected, (each) => map.calleesOf(each), given.length > 0 ? 0 : 1).flat();
  const inferred = routines.filter((each) => given.every(({ routine }) => routine !== each));
  return { functions, given, targets: [...given, ...inferred.map((routine) => ({ routine, lines: [] }))] };
}

/** Adds enough copies of `reported` that they make up about SHARE of the list. */
function mixed<T>(usual: readonly T[], reported: readonly T[]): T[] {
  const copies =
    reported.length === 0 ? 0 : Math.max(1, Math.round((usual.length * SHARE) / (1 - SHARE) / reported.length));
  return [...usual, ...Array.from({ length: copies }, () => reported).flat()];
}

/** The hints with the report's texts, their words and its numbers mixed in. */
export function hintsWith(hints: Hints, { texts, numbers }: ReportClues): Hints {
  const pieces = texts.flatMap((text) => text.match(/\w+|[^\w\s]/g) ?? []);
  return {
    ...hints,
    texts: mixed(hints.texts, texts),
    tokens: mixed(hints.tokens, [...new Set([...pieces, ...numbers.map(String)])]),
    numbers: mixed(
      hints.numbers,
      numbers.filter((each) => Number.isSafeInteger(each) && each >= 0),
    ),
  };
}

/** The spec with the report's texts and numbers among the samples of every parameter that could take them. */
export function specWith(spec: ApiSpec, { texts, numbers }: ReportClues): ApiSpec {
  const withValues = ({ params }: Callable, role: Role, index: number): Role => {
    if (role.kind === 'bytes' && !role.isClosed && (role.style === 'text' || role.style === 'data'))
      return { ...role, samples: mixed(role.samples, texts) };
    const fitting = numbers.filter((each) => params[index]?.type.kind === 'float' || Number.isInteger(each));
    return role.kind === 'number' && role.style !== 'truth' ? { ...role, samples: mixed(role.samples, fitting) } : role;
  };
  return spec.map((callable) => ({
    ...callable.contract,
    roles: callable.contract.roles.map((role, index) => withValues(callable, role, index)),
  }));
}

/** Lets these functions be passed a null for any pointer. */
export function withNulls(spec: ApiSpec, functions: readonly string[]): ApiSpec {
  const mayBeNull = ({ params, contract }: Callable): number[] =>
    params.flatMap(({ type }, index) =>
      type.kind === 'pointer' && !type.cpp && contract.roles[index]?.kind !== 'length' ? index : [],
    );
  return spec.map((each) =>
    functions.includes(each.name) && each.operation.kind === 'call'
      ? { ...each.contract, nullable: [...new Set([...each.contract.nullable, ...mayBeNull(each)])] }
      : undefined,
  );
}
