// Where the library compared an input with another value, puts that value in the input's place, as libFuzzer's
// comparison tracing does.
import { type Constant, type ConstantGroup, type CType, rangeOf } from '../program/api.js';
import type { NumberRole } from '../program/contract.js';
import { replaceArg } from '../program/edit.js';
import type { ApiSpec } from '../program/api-spec.js';
import type { Comparison } from '../program/observation.js';
import type { Random } from '../program/random.js';
import { type Arg, number, type Sequence, type Step, text } from '../program/sequence.js';
import { fitsRole } from '../program/validate.js';
import { LONGEST_LITERAL } from '../program/c-text.js';

const MOST_PLACES = 3;
/** A smaller value is in too many groups of constants for one match to tell. */
const TELLING = 1024;
/** The harness reports only this much of a string that was compared (runtime/comparisons.c). */
const LONGEST_COMPARED = 32;

function valueOf(bytes: string, signed: boolean): number {
  const bits = Buffer.concat([Buffer.from(bytes, 'latin1')], 8).readBigUInt64LE();
  return Number(signed ? BigInt.asIntN(8 * bytes.length, bits) : bits);
}

/** The group that names most of the values with which one argument was compared. */
function namesFor(groups: readonly ConstantGroup[], values: ReadonlySet<number>): readonly Constant[] {
  const score = ({ members }: ConstantGroup): number => {
    const hits = members.filter(({ value }) => values.has(value));
    return hits.length * 2 < Math.min(members.length, values.size)
      ? 0
      : hits.reduce((sum, { value }) => sum + (Math.abs(value) >= TELLING ? 4 : Number(value > 16)), 0);
  };
  const [best] = groups
    .filter(({ form }) => form !== 'fields')
    .map((group) => ({ group, score: score(group) }))
    .sort((a, b) => b.score - a.score);
  return best && best.score >= 4 ? best.group.members : [];
}

function numbersFor(spec: ApiSpec, role: NumberRole, type: CType, own: number, compared: readonly Comparison[]): Arg[] {
  if (type.kind !== 'int' || role.style === 'truth' || role.style === 'descriptor' || role.isClosed) return [];
  const [least, most] = rangeOf(type);
  const values = new Set(
    compared
      .filter(({ kind, left }) => kind === 'numbers' && valueOf(left, type.signed) === own)
      .map(({ right }) => valueOf(right, type.signed))
      .filter((value) => value >= least && value <= most),
  );
  const names =
    type.group || values.size === 0 ? role.constants : [...role.constants, ...namesFor(spec.api.constants, values)];
  return [...values].flatMap((value): Arg[] => {
    const named = names.find((each) => each.value === value);
    if (named) return [{ kind: 'constant', names: [named.name] }];
    // The comparison may have been for greater or less, so the next value is tried too.
    return type.group || role.combines || role.fields
      ? []
      : [value, ...(values.size < 8 && value < most ? [value + 1] : [])].map(number);
  });
}

const reversed = (bytes: string): string => bytes.split('').reverse().join('');

function textsFor(random: Random, own: string, { kind, left, right }: Comparison): Arg[] {
  const width = Math.max(1, ...[left, right].map((bytes) => bytes.replace(/\0+$/, '').length));
  const [a, b] =
    kind === 'texts'
      ? [left, right]
      : [left, right].map((bytes) => bytes.slice(0, width > 4 ? 8 : width === 3 ? 4 : width));
  const pairs =
    kind === 'texts'
      ? [
          [a, b],
          [b, a],
        ]
      : [[a, b], ...(width > 1 ? [[reversed(a ?? ''), reversed(b ?? '')]] : [])];
  return pairs.flatMap(([from = '', to = '']) => {
    if (kind === 'texts' && own === '' && from === '') return [text(to)];
    const isCutOff = from.length === LONGEST_COMPARED && to.length < LONGEST_COMPARED;
    const places: number[] = [];
    for (let at = own.indexOf(from); at >= 0 && from !== '' && places.length < 16; at = own.indexOf(from, at + 1))
      places.push(at);
    const chosen =
      places.length <= MOST_PLACES ? places : Array.from({ length: MOST_PLACES }, () => random.pick(places) ?? 0);
    const restAfter = (at: number): string => (isCutOff ? '' : own.slice(at + from.length));
    return chosen.map((at) => text((own.slice(0, at) + to + restAfter(at)).slice(0, LONGEST_LITERAL)));
  });
}

/** Gives up to `count` sequences, each with one argument changed to what the library compared it with. */
export function satisfying(
  spec: ApiSpec,
  random: Random,
  sequence: Sequence,
  compared: readonly Comparison[],
  count: number,
): Sequence[] {
  const changes: { at: number; step: Step; index: number; arg: Arg; rank: number }[] = [];
  for (const [at, step] of sequence.steps.entries()) {
    const { contract, params } = spec.get(step.op);
    const later = compared.filter((each) => each.at >= at);
    for (const [index, old] of step.args.entries()) {
      const [role, type, value] = [contract.roles[index], params[index]?.type, spec.valueOf(old)];
      const isFree = role?.kind === 'bytes' && (role.style === 'data' || role.style === 'text');
      const options =
        role?.kind === 'number' && type && value !== undefined
          ? numbersFor(
              spec,
              role,
              type,
              value,
              value > 16 ? later : later.filter((each) => each.at <= at + 1 || random.chance(0.2)),
            ).map((arg) => ({ arg, rank: 2 }))
          : isFree && old.kind === 'text'
            ? later.flatMap((each) =>
                textsFor(random, old.text, each).flatMap((arg) =>
                  role.style === 'text' && arg.kind === 'text' && arg.text.includes('\0')
                    ? []
                    : [{ arg, rank: /^[\0-\x7f]\0*$/.test(each.right) ? 1 : 4 }],
                ),
              )
            : [];
      for (const { arg, rank } of options) changes.push({ at, step, index, arg, rank: rank * random.fraction() });
    }
  }
  return changes
    .sort((a, b) => b.rank - a.rank)
    .slice(0, count)
    .flatMap(({ at, step, index, arg }) => {
      const changed = replaceArg(spec, step, index, arg);
      return fitsRole(spec.get(step.op), index, arg) && spec.satisfies(changed)
        ? [{ ...sequence, steps: sequence.steps.with(at, changed) }]
        : [];
    });
}
