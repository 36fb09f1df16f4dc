// Transforms the code around a bug, one operator at a time, and undoes each step that loses the witness.
import type { Random } from '../../../program/random.js';
import type { ProjectParser } from '../source/parser.js';
import { OPERATORS, operateOn } from '../transforms/all.js';
import type { NameGenerator } from '../transforms/names.js';
import type { TransformOperator } from '../transforms/operator.js';
import { RARE_PATH } from '../transforms/rare-path.js';
import { type BugVersion, versionOf } from './version.js';

/** Undefined if the operator applies nowhere in this version. */
export type Transformer = (version: BugVersion, operator: TransformOperator) => Promise<BugVersion | undefined>;

interface TransformedVersions {
  /** The index of each is its depth. */
  readonly versions: readonly BugVersion[];
  readonly undone: number;
}

/** How many more steps than the depth may be undone, before the bug is given up on. */
const SPARE_STEPS = 4;

export function builtInTransformer(
  parser: ProjectParser,
  names: NameGenerator | undefined,
  random: Random,
): Transformer {
  const parsed = new WeakMap<BugVersion, ReturnType<typeof operateOn>>();
  return (version, operator) => {
    if (version.template && names && !parsed.has(version))
      parsed.set(version, operateOn(parser, version.template, names, random));
    const template = parsed.get(version)?.(operator);
    return Promise.resolve(template && versionOf(template, [...version.operators, operator.id]));
  };
}

/** Prefers the operators that were used least, and counts a failure as two uses. It may stop short of `depth`. */
export async function transformToDepth(
  first: BugVersion,
  depth: number,
  transform: Transformer,
  keepsBug: (version: BugVersion) => Promise<boolean>,
  random: Random,
): Promise<TransformedVersions> {
  const [versions, failed] = [[first], [] as string[]];
  const step = async (last: BugVersion): Promise<BugVersion | undefined> => {
    const uses = ({ id }: TransformOperator): number =>
      [...last.operators, ...failed, ...failed].filter((each) => each === id).length;
    const operators = random
      .shuffled(OPERATORS.filter((each) => each !== RARE_PATH || !last.operators.includes(each.id)))
      .sort((a, b) => uses(a) - uses(b));
    for (const operator of operators) {
      const next = failed.length < SPARE_STEPS + depth ? await transform(last, operator) : undefined;
      if (next && (await keepsBug(next))) return next;
      if (next) failed.push(operator.id);
    }
    return undefined;
  };
  for (let last: BugVersion | undefined = first; last && versions.length <= depth; ) {
    last = await step(last);
    if (last) versions.push(last);
  }
  return { versions, undone: failed.length };
}
