// A value that is handed to an object, to be given back later.
import { ConditionReader } from '../contracts/docs/conditions.js';
import { ADJUSTMENT, LOSS, quotesOf } from '../contracts/docs/phrases.js';
import type { Quote } from '../program/contract.js';
import { binary, type Expression, literal } from '../program/expression.js';
import type { Callable } from '../program/model.js';
import type { Step } from '../program/sequence.js';
import { words } from '../program/words.js';
import { checkSame } from './compare.js';
import { areAlike } from './ports.js';
import { type Datum, need, type Probe } from './probe.js';
import { type Support, unless } from './relation.js';
import type { Survey } from './survey.js';

export interface Storage {
  readonly support: Support;
  /** Within this, the docs let no number be changed. */
  readonly range?: readonly [Expression, Expression];
  /** Zero and the empty string have a meaning of their own. */
  readonly isNothingSpecial: boolean;
}

const ONLY_CLAMPS =
  /^(?!.*\b(round|multiple|power|even|odd|step)).*\b(clamp|saturat|limited to|outside|capped|restricted)/i;
const NOTHING =
  /(\b(0|zero|NULL|empty( string)?)|"")( or \S+( \S+)?)?,? (means|selects|removes|clears|gives|restores|resets|disables|for|is treated|uses)\b|\b(or|if|when) (""|empty|0|NULL)\b/i;

/** How far the docs let a stored value differ from the one that was given. */
export function storageOf(survey: Survey, setter: Callable, getter: Callable, support: Support): Storage {
  const reader = new ConditionReader(survey.model, setter);
  const isRefusal = (text: string): boolean =>
    setter.contract.failure !== undefined &&
    /\b(fails?|errors?|false|rejected|refused|invalid)\b|ERR|_E[A-Z]{3}/.test(text) &&
    !/\bnot an error|still returns/.test(text);
  const general = setter.contract.docs.filter(
    ({ text, scope }) =>
      scope === 'general' &&
      /\b(setters?|values?|numbers?|strings?|stored|arguments?)\b/i.test(text) &&
      LOSS.test(text) &&
      !/\b(drop|discard|los[et]|precision)/i.test(text),
  );
  const caveats = [
    ...quotesOf(setter, 'mention').filter(
      ({ text, about }) => (LOSS.test(text) || ADJUSTMENT.test(text)) && !isRefusal(text) && about !== 'retval',
    ),
    ...quotesOf(getter).filter(
      ({ text }) => LOSS.test(text) || /\b(convert|effective|actual|adjusted|(lower|upper)[- ]?case)/i.test(text),
    ),
    ...general,
  ];
  const isSpecial = ({ text }: Quote): boolean =>
    NOTHING.test(text) && !LOSS.test(text) && !/\b(above|below|more than|less than)\b/.test(text);
  const clamps = caveats.filter(({ text }) => ONLY_CLAMPS.test(text));
  const ranges = clamps.map(({ text }) => reader.range(text)).filter((range) => range !== undefined);
  const range =
    ranges.length === 1 && survey.ports(setter).inputs.filter(({ kind }) => kind === 'number').length === 1
      ? ranges[0]
      : undefined;
  const open = caveats.find((quote) => !isSpecial(quote) && !(range && clamps.includes(quote)));
  return { support: unless(support, open), range, isNothingSpecial: caveats.some(isSpecial) };
}

/** For each value that the getter gives, which input of the setter it is, and which output. Keys come first in both. */
export function storedPorts(
  survey: Survey,
  setter: Callable,
  getter: Callable,
): (readonly [number, number])[] | undefined {
  const [{ inputs }, wanted] = [survey.ports(setter), survey.ports(getter)];
  const keys = wanted.inputs.length;
  if (
    survey.typeOf(setter) !== survey.typeOf(getter) ||
    !wanted.inputs.every((port, index) => areAlike(port, inputs[index]))
  )
    return undefined;
  const matches = wanted.outputs.flatMap((port, output) => {
    const named = inputs.findIndex(
      ({ name }) => name === port.name || words(name).join() === survey.nouns(getter, /^get$/).join(),
    );
    const input = named >= keys ? named : inputs.length - keys === wanted.outputs.length ? keys + output : -1;
    return areAlike(inputs[input], port) && port.kind !== 'object' ? [[input, output] as const] : [];
  });
  return matches.length > 0 ? matches : undefined;
}

export function gettersOf(survey: Survey, setter: Callable): Callable[] {
  const nouns = survey.nouns(setter, /^set$/).join().toLowerCase();
  const isSetter = survey.words(setter).includes('set') && nouns !== '' && !survey.onlyAsks(setter);
  const isNamed = (getter: Callable): boolean =>
    survey.nouns(getter, /^(get|is|has)$/).join('') === nouns.replaceAll(',', '');
  return isSetter
    ? survey
        .on(survey.typeOf(setter))
        .filter((getter) => getter !== setter && isNamed(getter) && storedPorts(survey, setter, getter))
    : [];
}

/** Checks that a getter's step gave the values, each at its place among the outputs. */
export function checkStored(
  probe: Probe,
  { range, isNothingSpecial }: Storage,
  step: Step,
  values: readonly (readonly [Datum, number])[],
): void {
  const { outputs } = probe.survey.ports(probe.model.get(step.op));
  for (const [given, output] of values) {
    const got = need(probe.outputs(step).find(({ port }) => port === outputs[output]));
    const isNumber = given.port.kind === 'number';
    need(given.arg.kind !== 'null' && (given.port.kind !== 'bytes' || given.arg.kind !== 'ref'));
    const premises = [
      ...(got.port.kind === 'bytes' && got.port.position < 0 ? [] : [probe.succeeded(step)]),
      ...(range && isNumber ? [binary(given.value, '>=', range[0]), binary(given.value, '<=', range[1])] : []),
      ...(isNothingSpecial ? [isNumber ? binary(given.value, '>', literal(0)) : probe.isFilled(given)] : []),
      ...(got.port.kind === 'bytes' ? [probe.isWhole(step, got)] : []),
    ];
    checkSame(probe, 'value', got, given, ...premises);
  }
}
