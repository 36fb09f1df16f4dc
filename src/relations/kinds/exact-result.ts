// A function that was found to do some arithmetic, on numbers, texts or dates, gives what exact arithmetic gives.
import { refsIn } from '../../program/expression.js';
import { formulasIn } from '../numbers/formula.js';
import { FormulaJudge } from '../numbers/judge.js';
import { observeCall } from '../numbers/observe.js';
import { Arithmetic } from '../numbers/verdict.js';
import { agreement, statementOf } from '../numbers/wording.js';
import { type Relation, tried } from '../relation.js';
import type { RelationTest } from '../relation-test.js';

function derive(test: RelationTest, judges: readonly FormulaJudge[], { formula }: FormulaJudge): void {
  const sink = { spec: test.spec, add: test.observeAgain.bind(test) };
  const keepAnchor = () => {
    test.keep(test.anchor);
    return test.anchor;
  };
  test.keep(...test.before);
  const call = observeCall(sink, test.before, keepAnchor, test.anchor, formula);
  const watches = judges.map((judge) => judge.watch(call));
  test.judge = (trace) => {
    const verdicts = watches.flatMap((watch) => watch(trace) ?? []);
    const { broken } = verdicts.find((each) => each.broken) ?? {};
    if (!broken) return verdicts[0] && { seen: verdicts[0].seen };
    const shown = refsIn(broken.given, broken.holds).map(({ step }) => step);
    const last = test.steps.findLast(({ id }) => shown.includes(id) || id === test.anchor.id) ?? test.anchor;
    return { seen: '', broken: { ...broken, step: last.id } };
  };
}

export const exactResult: Relation = {
  name: 'exact-result',
  weight: 4,
  instantiateVariant({ spec }, variant, callable) {
    const judges = formulasIn(variant).flatMap((formula) => {
      const arithmetic = Arithmetic.of(spec, callable, formula);
      const rivals = formula.rivals.flatMap((meaning) => Arithmetic.of(spec, callable, { ...formula, meaning }) ?? []);
      return arithmetic ? [new FormulaJudge(callable, formula, arithmetic, rivals)] : [];
    });
    const [first] = judges;
    if (!first) return undefined;
    const statements = judges.map(({ formula, arithmetic }) =>
      statementOf(callable, spec.get(formula.source ?? callable.name), arithmetic, formula),
    );
    return {
      statement: statements.join(', and '),
      support: tried(judges.map(({ arithmetic }) => agreement(callable, arithmetic)).find(Boolean)),
      derive: (test) => derive(test, judges, first),
    };
  },
};
