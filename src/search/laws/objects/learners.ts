// Finds the laws of objects of any kind: first which functions only answer, then what the others do.
import type { Callable } from '../../../program/api-spec.js';
import type { FoundLaw } from '../../../program/contract.js';
import { groupBy, inGroups } from '../../../program/lists.js';
import { isChanger, refersTo } from '../../../relations/effects.js';
import { invariant } from '../../../relations/kinds/invariant.js';
import { queryChangesNothing } from '../../../relations/kinds/query-changes-nothing.js';
import { rollsBack } from '../../../relations/kinds/rolls-back.js';
import type { Effects, LawCandidate, Relation, Rule } from '../../../relations/relation.js';
import { need } from '../../../relations/relation-test.js';
import { asTried, RELATIONS } from '../../../relations/rules.js';
import { isChangeCounter } from '../../../relations/sight.js';
import type { ApiTraits } from '../../../relations/traits.js';
import { objectionTo } from '../../oracles/irregular.js';
import { RelationFuzzer } from '../../oracles/relation-fuzzer.js';
import type { Learning } from '../learning.js';
import { fittedFormulas, incidentalFigures } from './fit.js';
import { screened } from './screen.js';
import { Stock } from './stock.js';
import { CallSurvey } from './survey.js';

/** The functions of a type are paired with each other, so a large type is taken this many at a time. */
const MOST_TOGETHER = 40;

/** Each function is surveyed at most this often, and a later pass builds on the states that the earlier ones reached. */
const PASSES = 4;

/** What the experiments have gathered. It lasts from round to round, as long as the search's `settled` does. */
const gathered = new WeakMap<object, { readonly stock: Stock; readonly surveys: Map<string, CallSurvey> }>();

/** The functions that can be called, by type of object. Those of an aimed search come first. */
function families({ oracles: { traits }, generator, favourites }: Learning): Callable[][] {
  const isFavoured = ({ name }: Callable): number => Number(favourites.includes(name));
  const usable = traits.calls
    .filter((each) => traits.typeOf(each) && generator.catalogue.usableNamed(each.name) && !objectionTo(each))
    .sort((a, b) => isFavoured(b) - isFavoured(a));
  return [...groupBy(usable, (each) => traits.typeOf(each)).values()]
    .sort((a, b) => isFavoured(b[0]) - isFavoured(a[0]) || b.length - a.length)
    .flatMap((family) => inGroups(family, MOST_TOGETHER));
}

class ObjectLawFinder {
  readonly laws: FoundLaw[] = [];
  private readonly traits: ApiTraits;
  private readonly fuzzer: RelationFuzzer;
  private readonly known: ReadonlySet<string>;
  private readonly stock: Stock;
  private readonly surveys: Map<string, CallSurvey>;

  constructor(private readonly learning: Learning) {
    const { oracles, generator, settled } = learning;
    const kept = gathered.get(settled) ?? { stock: new Stock(), surveys: new Map() };
    gathered.set(settled, kept);
    ({ stock: this.stock, surveys: this.surveys } = kept);
    this.traits = oracles.traits;
    this.fuzzer = new RelationFuzzer(oracles, generator, new Map());
    this.known = new Set(oracles.rules.map(({ key }) => key));
  }

  /** Surveys the functions that may change their object. Undefined if the allowance does not last. */
  async survey(calls: readonly Callable[]): Promise<CallSurvey[] | undefined> {
    const { learning, surveys } = this;
    const changers = calls.filter((each) => isChanger(this.traits, each));
    const all = changers.map((each) => surveys.get(each.name) ?? new CallSurvey(each));
    for (const survey of all) surveys.set(survey.callable.name, survey);
    for (let pass = 0; pass < PASSES; pass++)
      for (const survey of all) {
        const key = `survey ${survey.callable.name} ${pass}`;
        // Two passes give each function some states that others have made.
        if (learning.settled.has(key) || (pass > 1 && survey.isRich)) continue;
        if (learning.isOver()) return undefined;
        learning.settled.add(key);
        await survey.extend(learning, this.fuzzer, this.stock);
      }
    return all;
  }

  effectsOf(calls: readonly Callable[], incidental: readonly string[]): Effects {
    const changes = new Map(
      calls.map(({ name }) => [name, this.surveys.get(name)?.changed.filter((each) => !incidental.includes(each))]),
    );
    return {
      calls,
      laws: [
        ...calls.flatMap(({ contract }) => contract.laws ?? []),
        ...this.laws.filter(({ functions: [first = ''] }) => changes.has(first)),
      ],
      changedBy: ({ name }) => changes.get(name) ?? [],
    };
  }

  rulesFor(kind: Relation, candidates: readonly LawCandidate[] = [], incidental: readonly string[] = []): Rule[] {
    return candidates.flatMap(({ members, variant, except = [] }) => {
      const functions = members.map(({ name }) => name);
      const usual = kind.paired?.isExact ? [] : incidental.filter((name) => !functions.includes(name));
      return asTried(this.traits, { relation: kind.name, functions, variant })
        .filter(({ key }) => !this.known.has(key))
        .map((rule) => ({ ...rule, except: [...new Set([...except, ...usual])] }));
    });
  }

  private screened(rule: Rule): Promise<Rule | undefined> {
    const { learning, fuzzer, stock } = this;
    // What a function is there to change is no exception to its laws, unless it only counts calls.
    const own = rule.members
      .flatMap((member) => this.surveys.get(member) ?? [])
      .flatMap((survey) => survey.changed.filter((name) => !survey.counted(this.traits).includes(name)));
    return screened(learning, (tested, count) => stock.cases(learning, fuzzer, tested, count), rule, own);
  }

  /** Tries the variants of each rule, until one holds. Rules with a hint come first, and those with a doubt last. */
  async screen(rules: readonly Rule[]): Promise<void> {
    const { learning } = this;
    const rank = ({ support }: Rule): number =>
      support.doubt ? 0 : support.hint ? 3 : support.basis === 'tried' ? 1 : 2;
    for (const [key, variants] of groupBy(
      rules.toSorted((a, b) => rank(b) - rank(a)),
      (rule) => rule.key,
    )) {
      if (learning.isOver()) return;
      if (learning.settled.has(`paired ${key}`)) continue;
      learning.settled.add(`paired ${key}`);
      const isSole = variants[0].kind.paired?.hasOneVariant === true;
      const held: Rule[] = [];
      for (const rule of variants) {
        const found = held.length > Number(isSole) ? undefined : await this.screened(rule);
        if (found) held.push(found);
      }
      for (const { relation, members, variant, except } of held.length === 1 ? held : [])
        this.laws.push({ relation, functions: members, variant, except });
    }
  }
}

/** Finds the functions that only answer. The survey comes first, since it finds the states in which they have an answer. */
export async function findQueries(learning: Learning): Promise<FoundLaw[]> {
  const finder = new ObjectLawFinder(learning);
  for (const calls of families(learning)) {
    const candidates = queryChangesNothing.paired?.candidates?.(learning.oracles.traits, finder.effectsOf(calls, []));
    const rules = finder.rulesFor(queryChangesNothing, candidates);
    if (rules.length > 0 && !(await finder.survey(calls))) break;
    const effects = finder.effectsOf(calls, []);
    await finder.screen(
      rules.filter(({ members: [name = ''] }) => effects.changedBy(learning.oracles.strict.get(name)).length === 0),
    );
  }
  return finder.laws;
}

const isLikely = ({ support }: Rule): boolean =>
  (support.hint !== undefined || support.basis === 'stated') && !support.doubt;

export async function findObjectLaws(learning: Learning): Promise<FoundLaw[]> {
  const { traits, rules } = learning.oracles;
  const finder = new ObjectLawFinder(learning);
  const unlikely: Rule[] = [];
  for (const calls of families(learning)) {
    const surveys = await finder.survey(calls);
    if (!surveys) break;
    // These tell of the history itself, or walk through it.
    const historical = calls.filter((each) => isChangeCounter(traits, each) || traits.does(each, 'replays'));
    // A call whose docs refer to a version number may act on it.
    const counters = historical.filter((each) => traits.isQuery(each));
    const guarded = calls.filter(
      (each) =>
        traits.dataflow(each).inputs.some(({ kind }) => kind === 'number') &&
        counters.some((counter) => refersTo(each, counter)),
    );
    const incidental = [...incidentalFigures(traits, surveys), ...[...historical, ...guarded].map(({ name }) => name)];
    const rulesOf = (kinds: readonly Relation[]): Rule[] => {
      const effects = finder.effectsOf(calls, incidental);
      return kinds.flatMap((kind) =>
        finder.rulesFor(
          kind,
          kind === invariant ? fittedFormulas(traits, surveys) : kind.paired?.candidates?.(traits, effects),
          incidental,
        ),
      );
    };
    const first = rulesOf(RELATIONS.filter((kind) => kind !== queryChangesNothing && kind !== rollsBack));
    await finder.screen(first.filter(isLikely));
    const second = rulesOf([rollsBack]);
    // The rules that names led to stand anyway, but may look at more once their exceptions are known.
    const usual = traits.observerCalls(traits.typeOf(need(calls[0]))).map(({ name }) => name);
    const named = rules
      .filter(({ kind, except, support }) => kind.paired && !except && !support.doubt)
      .filter(({ members }) => calls.some(({ name }) => name === members[0]))
      .map((rule) => ({
        ...rule,
        except: rule.kind.paired?.isExact ? [] : incidental.filter((name) => !usual.includes(name)),
      }));
    await finder.screen([...second.filter(isLikely), ...named]);
    unlikely.push(...[...first, ...second].filter((rule) => !isLikely(rule)));
  }
  await finder.screen(learning.generator.random.shuffled(unlikely));
  return finder.laws;
}
