// Looks at objects before and after each function is called, to learn what it changes and to fit formulas to.
import type { Callable } from '../../../program/api-spec.js';
import { evaluate } from '../../../program/evaluate.js';
import { type Expression, rewrite } from '../../../program/expression.js';
import { exactly } from '../../../program/integers.js';
import { groupBy } from '../../../program/lists.js';
import { isComplete, type Trace } from '../../../program/observation.js';
import { keyOf } from '../../../program/sequence.js';
import { allowedOn, askBoth, chooseObserverCalls, hasRoom } from '../../../relations/compare.js';
import {
  type Figure,
  FigureReader,
  type FigureTerm,
  figuresOf,
  type FigureReading,
  settingsOf,
} from '../../../relations/figures.js';
import { Replica } from '../../../relations/paired-runs.js';
import { type Rule, tried } from '../../../relations/relation.js';
import type { RelationTest } from '../../../relations/relation-test.js';
import { allObservers, isDump, WHOLE } from '../../../relations/sight.js';
import type { ApiTraits } from '../../../relations/traits.js';
import { checkVerdicts } from '../../oracles/outcome-checker.js';
import type { RelationFuzzer } from '../../oracles/relation-fuzzer.js';
import type { Learning } from '../learning.js';
import type { Stock } from './stock.js';

/** The value of each term that could be read around one call that succeeded, by the term's JSON. */
export type FigureSample = ReadonlyMap<string, bigint>;

const BATCH = 16;
/** So many calls that changed something are enough. */
const WANTED = 12;
const SUCCEEDED = 'succeeded';

function valueIn(trace: Trace, expression: Expression): bigint | undefined {
  const known = rewrite(expression, (part) => {
    const seen = part.kind === 'value' ? trace.values.get(keyOf(part.ref)) : undefined;
    if (!seen || seen.kind === 'thrown' || seen.kind === 'float') return undefined;
    return exactly(seen.kind === 'int' ? seen.value : BigInt(seen.kind !== 'null'));
  });
  const value = evaluate(known, () => undefined);
  return typeof value === 'bigint' ? value : undefined;
}

/**
 * Reads every figure on both sides of the anchor. A check fails where an observer then tells the object from a twin that
 * was spared the call. An answer from before the call would not do, since it may be borrowed from the object.
 */
function lookAround(test: RelationTest): Map<string, FigureReading> {
  const readings = new Map<string, FigureReading>();
  const { traits, anchor, subject } = test;
  const callable = test.spec.get(anchor.op);
  const [reader, figures, { inputs, outputs }] = [
    new FigureReader(test),
    figuresOf(traits, callable),
    traits.dataflow(callable),
  ];
  const read = (terms: readonly FigureTerm[]): void => {
    for (const term of terms) test.optionally(() => readings.set(JSON.stringify(term), reader.read(term)));
  };
  test.keepHistory();
  const observers = allowedOn(test, allObservers(traits, traits.typeOf(callable)), subject);
  const calls = [
    ...observers
      .filter(
        (each) =>
          isDump(traits, each) && (each.contract.requires.length === 0 || traits.dataflow(each).inputs.length < 2),
      )
      .slice(0, 2)
      .map((each) => [each, WHOLE] as const),
    ...chooseObserverCalls(test, observers),
  ];
  read(figures.map((figure) => ({ of: 'before', figure })));
  const twin = new Replica(test);
  twin.replayAll([...test.steps]);
  test.keep(anchor);
  test.assumeSuccess(anchor);
  readings.set(SUCCEEDED, { value: test.succeeded(anchor), given: [] });
  const asked = test.steps.length;
  read([
    ...figures.map((figure) => ({ of: 'after', figure }) as const),
    ...inputs.map((_, index) => ({ of: 'input', index }) as const),
    ...outputs.map((_, index) => ({ of: 'output', index }) as const),
    ...[...settingsOf(test).keys()].map((name) => ({ of: 'setting', name }) as const),
  ]);
  // A query that is not const may leave a trace, as in the order of a cache, so the twin is asked the same.
  test.optionally(() => twin.replayAll(test.steps.slice(asked)));
  for (const [observer, keys] of calls)
    if (hasRoom(test)) askBoth(test, observer, [subject, twin.arg(subject)], keys, {});
  // An object with no observer still has figures of the call to read.
  test.judge = () => undefined;
  return readings;
}

function sampleOf(trace: Trace, readings: ReadonlyMap<string, FigureReading>): FigureSample {
  return new Map(
    [...readings].flatMap(([key, { value, given }]) => {
      const seen = given.every((each) => valueIn(trace, each) !== 0n) ? valueIn(trace, value) : undefined;
      return seen === undefined ? [] : [[key, seen] as const];
    }),
  );
}

/** What the calls of one function have shown so far. */
export class CallSurvey {
  readonly samples: FigureSample[] = [];
  /** For each call that changed anything, the names of the observers that noticed. */
  private readonly changes: string[][] = [];

  constructor(readonly callable: Callable) {}

  get isRich(): boolean {
    return this.changes.length >= WANTED;
  }

  /** The names of the observers whose answers it changed more than once. */
  get changed(): string[] {
    return [...groupBy(this.changes.flat(), (name) => name)].flatMap(([name, { length }]) => (length > 1 ? name : []));
  }

  /** Those of them that rose by one with every call, and so may only count calls. */
  counted(traits: ApiTraits): string[] {
    const rises = (figure: Figure, sample: FigureSample): boolean => {
      const [before, after] = ['before', 'after'].map((of) => sample.get(JSON.stringify({ of, figure })));
      return before !== undefined && after === before + 1n;
    };
    return figuresOf(traits, this.callable)
      .filter((figure) => this.samples.every((sample) => rises(figure, sample)))
      .map(([name]) => name);
  }

  /** Looks at a batch of calls, and puts those that changed anything in stock. */
  async extend(learning: Learning, fuzzer: RelationFuzzer, stock: Stock): Promise<void> {
    const readings = new Map<unknown, Map<string, FigureReading>>();
    const { name } = this.callable;
    const rule: Rule = {
      ...{ key: name, relation: '', kind: { name: '' }, members: [name], statement: '', support: tried(), except: [] },
      derive: (test) => readings.set(test.checks, lookAround(test)),
    };
    const cases = stock.cases(learning, fuzzer, rule, BATCH, true);
    const traces = await learning.trace(cases.map(({ sequence }) => sequence));
    for (const [index, tested] of cases.entries()) {
      const [{ sequence, base }, trace] = [tested, traces[index]];
      const at = sequence.steps.findIndex(({ id }) => id === base.anchor);
      if (!trace || !isComplete(trace) || trace.thrown.includes(at) || trace.skipped.includes(at)) continue;
      const sample = sampleOf(trace, readings.get(sequence.checks) ?? new Map());
      if (sample.get(SUCCEEDED) === 0n) continue;
      const labels = new Set(checkVerdicts(sequence, trace).broken.map(({ label }) => label));
      this.samples.push(sample);
      if (labels.size > 0) this.changes.push([...labels]);
      // A call that can be refused has done something if it was not, though nothing may show it.
      if (labels.size > 0 || this.callable.contract.failure) stock.add(learning, tested);
    }
  }
}
