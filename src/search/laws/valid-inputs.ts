// Finds texts that each function accepts, among the calls of the corpus and then by trying. Laws on values need several
// valid ones at once, which chance seldom gives.
import type { FoundLaw } from '../../program/contract.js';
import { firstOfEach } from '../../program/lists.js';
import type { Rule } from '../../relations/relation.js';
import { derive } from '../../relations/rules.js';
import { canFail, type ValueFunction, valueFunctions } from '../../relations/terms/functions.js';
import { Terms } from '../../relations/terms/terms.js';
import { objectionTo } from '../oracles/irregular.js';
import { checkVerdicts } from '../oracles/outcome-checker.js';
import type { RelationCase, RelationFuzzer } from '../oracles/relation-fuzzer.js';
import { ACCEPTED } from '../oracles/values/accepted-calls.js';
import type { Learning } from './learning.js';

const MOST = { functions: 12, rounds: 5, cases: 40 };
const CORPUS_LOOKS = 300;
/** It tries no further once a function has this many accepted calls. */
const ENOUGH = 24;

/** A rule that holds where the function succeeds. */
const succeeds = (f: ValueFunction): Rule => ({
  kind: { name: ACCEPTED },
  relation: ACCEPTED,
  key: `${ACCEPTED} ${f.name}`,
  members: [f.name],
  statement: `${f.name} succeeds`,
  support: { basis: 'tried', quotes: [] },
  draws: { calls: [f.callable], takesAny: false },
  derive(test) {
    const terms = new Terms(test);
    test.check('accepted', terms.attempt(f, terms.draw([f]).flat()).ok);
  },
});

/** Leaves what it finds with the fuzzer too. */
export async function findValidInputs(learning: Learning, fuzzer: RelationFuzzer): Promise<FoundLaw[]> {
  const { oracles, generator, favourites } = learning;
  const { accepted } = fuzzer.values;
  const isChoosy = (f: ValueFunction): boolean =>
    canFail(f) && f.ins.some(({ kind }) => kind === 'bytes') && f.ins.every(({ object }) => object === undefined);
  // A parser's values serve all functions on its type.
  const rank = ({ name, outs: [out] }: ValueFunction): number =>
    2 * Number(favourites.includes(name)) + Number(out?.kind === 'object');
  const functions = valueFunctions(oracles.traits)
    .filter((f) => isChoosy(f) && !objectionTo(f.callable) && accepted.count(f.name) < ENOUGH)
    .sort((a, b) => rank(b) - rank(a))
    .slice(0, MOST.functions);
  const corpus = [...new Set(Array.from({ length: functions.length > 0 ? CORPUS_LOOKS : 0 }, () => generator.other()))];
  const fromCorpus = (rule: Rule): RelationCase[] => {
    const calls = corpus.flatMap((steps) =>
      steps.flatMap((step) => (step.op === rule.members[0] ? { steps, step } : [])),
    );
    return firstOfEach(calls, ({ step }) => JSON.stringify(step.args.filter(({ kind }) => kind !== 'ref')))
      .slice(0, MOST.cases)
      .flatMap(({ steps, step }) => {
        const base = { steps, anchor: step.id, salt: 0 };
        const derived = derive(oracles.traits, rule, base);
        return derived ? { ...derived, rule, base } : [];
      });
  };
  const fresh = (rule: Rule): RelationCase[] =>
    accepted.count(rule.members[0] ?? '') < ENOUGH
      ? Array.from({ length: MOST.cases }, () => fuzzer.caseFor(rule) ?? []).flat()
      : [];
  for (let round = 0; round < MOST.rounds && !learning.isOver(); round++) {
    const cases = functions.map(succeeds).flatMap(round === 0 ? fromCorpus : fresh);
    const traces = await learning.trace(cases.map(({ sequence }) => sequence));
    for (const [index, each] of cases.entries())
      if (traces[index] && checkVerdicts(each.sequence, traces[index]).held.length > 0) fuzzer.values.remember(each);
  }
  return functions.flatMap(({ name }) => accepted.asLaw(name) ?? []);
}
