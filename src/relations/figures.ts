// The whole numbers that can be read around one call: what observers say before and after it, what it was given and
// what it gave, and the limits that its object was given.
import type { Callable } from '../program/api-spec.js';
import { binary, type Expression, literal } from '../program/expression.js';
import { type Arg, refIn, type Step } from '../program/sequence.js';
import { allowedOn } from './compare.js';
import { areAlike } from './dataflow.js';
import { usesObject } from './paired-runs.js';
import { need, type RelationTest, type SlotValue } from './relation-test.js';
import { isQuestion, onlyAsks, partsOf } from './sight.js';
import type { ApiTraits } from './traits.js';

/** An observer, and the field or accessor of its answer if that is an object. Of bytes, it is their length. */
export type Figure = readonly [observer: string, part?: string];

export type FigureTerm =
  | { readonly of: 'before' | 'after'; readonly figure: Figure }
  /** Of the call. For bytes or an array it is the length. */
  | { readonly of: 'input' | 'output'; readonly index: number }
  /** The last value that a maker or a setter of the object got for a parameter of this name. */
  | { readonly of: 'setting'; readonly name: string };

const MOST_FIGURES = 12;

const isWhole = ({ kind, type }: SlotValue['slot']): boolean => kind === 'number' && type.kind === 'int';

/** The figures that take no key, or take the first input of `changer` as their key. */
export function figuresOf(traits: ApiTraits, changer: Callable): Figure[] {
  const [type, [key]] = [traits.typeOf(changer), traits.dataflow(changer).inputs];
  const queries = traits.on(type).filter((each) => onlyAsks(traits, each) && isQuestion(traits, each));
  const isCount = (each: Callable): boolean =>
    traits.dataflow(each).inputs.length === 0 && each.operation.result.kind === 'int';
  const keys = (each: Callable): number => traits.dataflow(each).inputs.length;
  return [...queries, ...partsOf(traits, type)]
    .filter((each) => keys(each) === 0 || (keys(each) === 1 && areAlike(traits.dataflow(each).inputs[0], key)))
    .sort((a, b) => keys(a) - keys(b) || Number(b === traits.size(type)) - Number(a === traits.size(type)))
    .flatMap((each): Figure[] => {
      const [output] = traits.dataflow(each).outputs;
      if (output?.kind === 'object')
        return partsOf(traits, output.object)
          .filter((part) => keys(each) === 0 && isCount(part))
          .map(({ name }) => [each.name, name]);
      const isFigure = output ? isWhole(output) || output.length !== undefined : each.operation.result.kind === 'int';
      return isFigure ? [[each.name]] : [];
    })
    .sort((a, b) => a.length - b.length)
    .slice(0, MOST_FIGURES);
}

/** Reads figures and terms in one test. It asks each observer once before the anchor, and once after. */
export class FigureReader {
  private readonly asked = new Map<string, Step>();

  constructor(private readonly test: RelationTest) {}

  private ask(when: string, name: string, object: Arg): Step {
    const { test } = this;
    const key = `${when} ${name} ${JSON.stringify(object)}`;
    const [callable] = allowedOn(test, [test.spec.get(name)], object);
    const step = this.asked.get(key) ?? test.observe(need(callable), object, test.inputs(test.anchor));
    this.asked.set(key, step);
    return step;
  }

  private figure(when: string, [observer, part]: Figure): FigureReading {
    const { test } = this;
    const step = this.ask(when, observer, test.subject);
    const [output] = test.outputs(step);
    if (!output) return { value: test.result(step), given: [] };
    const value = part === undefined ? (output.length ?? output.value) : test.result(this.ask(when, part, output.arg));
    return { value, given: [test.succeeded(step), ...(output.length ? [test.isWhole(step, output)] : [])] };
  }

  read(term: FigureTerm): FigureReading {
    const { test } = this;
    if ('figure' in term) return this.figure(term.of, term.figure);
    if (term.of === 'setting') return need(settingsOf(test).get(term.name));
    const datum = term.of === 'input' ? test.input(test.anchor, term.index) : test.output(test.anchor, term.index);
    return { value: need(datum.length ?? (isWhole(datum.slot) && datum.value)), given: [] };
  }
}

export interface FigureReading {
  readonly value: Expression;
  /** What must hold for the value to mean anything. */
  readonly given: readonly Expression[];
}

/**
 * By name, the numbers that the object was made with, each as it was last given to any call on the object, directly or
 * in a struct. Zero often stands for no limit.
 */
export function settingsOf(test: RelationTest): Map<string, FigureReading> {
  const { subject, spec } = test;
  const history = [...test.before, test.anchor];
  const own = history.filter((step) => step.id === refIn(subject)?.step || usesObject(step, subject));
  const settings = new Map<string, FigureReading>();
  const type = test.traits.typeOf(spec.get(test.anchor.op));
  for (const step of own) {
    const { roles, yields } = spec.get(step.op).contract;
    const alike = roles.filter((role) => role.kind === 'object' && role.type === type).length;
    const isMaker = yields.some((made) => made.type === type);
    // An assignment or a swap may bring other limits, and a copy has those of its source.
    if (alike > 1 || (alike > 0 && step.id === refIn(subject)?.step)) return new Map();
    const writes = history
      .slice(0, history.indexOf(step))
      .filter((each) => spec.get(each.op).operation.kind === 'write' && !own.includes(each))
      .filter(({ args: [struct] }) => struct && usesObject(step, struct));
    for (const { slot, value } of [...writes, step].flatMap((each) => test.inputs(each)))
      if (isWhole(slot) && (isMaker || settings.has(slot.name)))
        settings.set(slot.name, { value, given: [test.succeeded(step), binary(value, '>', literal(0))] });
    // Any other call that takes a number and is named for a limit may have moved it.
    const moves = !isMaker && test.traits.does(spec.get(step.op), 'configures', 'upperBound', 'capacity');
    const names = [...writes, step].flatMap((each) => test.inputs(each)).map(({ slot }) => slot.name);
    if (moves && !names.some((name) => settings.has(name))) return new Map();
  }
  return settings;
}
