// What the user's verdicts in holdfast.contracts.toml mean for a search and its findings.
import type { Verdict } from '../contracts/user-file.js';
import type { ApiSpec } from '../program/api-spec.js';
import { type RuleChoices, rulesOf } from '../relations/rules.js';
import { ApiTraits } from '../relations/traits.js';
import { familyOf, idOf } from './finding.js';

export type UserVerdicts = ReadonlyMap<string, Verdict>;

/** The ids that the user has called wrong. A verdict on the witness of a report also retires the rule that it breaks. */
export const retiredIds = (verdicts: UserVerdicts): Set<string> =>
  new Set(
    [...verdicts.values()].flatMap(({ verdict, id, rule }) =>
      verdict === 'wrong' ? [id, ...(rule && id.endsWith(idOf(rule)) ? [idOf(rule)] : [])] : [],
    ),
  );

/** The ids that the user has marked as known, with those of the other rules that these faults break. */
export const knownIds = (verdicts: UserVerdicts): string[] =>
  [...verdicts.values()].flatMap(({ verdict, id, also = [] }) => (verdict === 'known' ? [id, ...also] : []));

/** Takes out the promises and relations behind the findings that the user has called wrong, with their variants. */
export function withoutRetired(
  spec: ApiSpec,
  choices: RuleChoices,
  verdicts: UserVerdicts,
): { spec: ApiSpec; choices: RuleChoices } {
  const retired = retiredIds(verdicts);
  if (retired.size === 0) return { spec, choices };
  const isRetired = (topic: string, functions: readonly string[]): boolean =>
    retired.has(idOf(familyOf(spec, topic, functions)));
  const rules = rulesOf(new ApiTraits(spec), choices).filter(({ relation, members }) => isRetired(relation, members));
  return {
    spec: spec.map(({ name, contract }) => ({
      ...contract,
      ensures: contract.ensures.filter(({ topic }) => !isRetired(topic, [name])),
    })),
    choices: {
      declared: choices.declared.filter(({ relation, functions }) => !isRetired(relation, functions)),
      dropped: [...choices.dropped, ...rules.map(({ key }) => key)],
    },
  };
}
