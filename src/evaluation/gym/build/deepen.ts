// Transforms the code around a bug, one operator at a time, and undoes each step that loses the witness.
import type { Random } from '../../../program/random.js';
import type { Reader } from '../source/reader.js';
import { OPERATORS, operateOn } from '../transforms/all.js';
import type { Names } from '../transforms/names.js';
import type { Operator } from '../transforms/operator.js';
import { RARE_PATH } from '../transforms/rare-path.js';
import { type Version, versionOf } from './version.js';

/** Undefined if the operator has no place. */
export type Transformer = (version: Version, operator: Operator) => Promise<Version | undefined>;

export interface Deepened {
  /** By their depths. */
  readonly versions: readonly Version[];
  readonly undone: number;
}

const SPARE_STEPS = 4;

export function builtIn(reader: Reader, names: Names | undefined, random: Random): Transformer {
  const parsed = new WeakMap<Version, ReturnType<typeof operateOn>>();
  return (version, operator) => {
    if (version.template && names && !parsed.has(version))
      parsed.set(version, operateOn(reader, version.template, names, random));
    const template = parsed.get(version)?.(operator);
    return Promise.resolve(template && versionOf(template, [...version.operators, operator.id]));
  };
}

/** An operator is used again only when no other will do. It may stop short of `depth`. */
export async function deepen(
  first: Version,
  depth: number,
  transform: Transformer,
  holds: (version: Version) => Promise<boolean>,
  random: Random,
): Promise<Deepened> {
  const [versions, failed] = [[first], [] as string[]];
  const step = async (last: Version): Promise<Version | undefined> => {
    const uses = ({ id }: Operator): number =>
      [...last.operators, ...failed, ...failed].filter((each) => each === id).length;
    const operators = random
      .shuffled(OPERATORS.filter((each) => each !== RARE_PATH || !last.operators.includes(each.id)))
      .sort((a, b) => uses(a) - uses(b));
    for (const operator of operators) {
      const next = failed.length < SPARE_STEPS + depth ? await transform(last, operator) : undefined;
      if (next && (await holds(next))) return next;
      if (next) failed.push(operator.id);
    }
    return undefined;
  };
  for (let last: Version | undefined = first; last && versions.length <= depth; ) {
    last = await step(last);
    if (last) versions.push(last);
  }
  return { versions, undone: failed.length };
}
