// Reads and checks the relations in the user's contracts file.
import { SEE_THE_API } from '../contracts/user.js';
import type { UserContracts } from '../contracts/user-file.js';
import type { ApiSpec } from '../program/api-spec.js';
import { UsageError } from '../system/errors.js';
import { ruleKey } from './relation.js';
import { instantiate, RELATIONS, type RuleChoices } from './rules.js';
import { ApiTraits } from './traits.js';

const SEE_THE_LIST = 'docs/relations.md lists the relations, and the functions that each takes.';

export function choicesOf(spec: ApiSpec, { value, locate }: UserContracts): RuleChoices {
  const traits = new ApiTraits(spec);
  const isLeftOut = (name: string): boolean => !spec.find(name) && spec.api.leftOut.some((each) => each.name === name);
  const relations = value.relations.filter(({ functions }) => !functions.some(isLeftOut));
  for (const { kind, functions, holds } of relations) {
    const place = locate('relations', kind, ...functions);
    const unknown = functions.find((name) => !spec.find(name));
    if (!RELATIONS.some(({ name }) => name === kind))
      throw new UsageError(`${locate('relations', kind)}: there is no relation "${kind}"`, SEE_THE_LIST);
    if (unknown !== undefined) throw new UsageError(`${place}: the API has no function ${unknown}`, SEE_THE_API);
    const hasVariants = RELATIONS.some((each) => each.name === kind && 'instantiateVariant' in each);
    if (holds && !hasVariants && !instantiate(traits, { relation: kind, functions }))
      throw new UsageError(
        `${place}: the parameters and results of ${functions.join(', ')} do not fit the relation ${kind}`,
        SEE_THE_LIST,
      );
  }
  return {
    declared: relations.filter(({ holds }) => holds).map(({ kind, functions }) => ({ relation: kind, functions })),
    dropped: relations.filter(({ holds }) => !holds).map(({ kind, functions }) => ruleKey(kind, functions)),
  };
}
