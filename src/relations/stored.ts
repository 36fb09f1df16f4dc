// A value that is handed to an object, to be given back later.
import { ConditionReader } from '../contracts/docs/conditions.js';
import { quotesOf } from '../contracts/docs/phrases.js';
import { binary, type Expression, literal } from '../program/expression.js';
import type { Callable } from '../program/api-spec.js';
import type { Step } from '../program/sequence.js';
import { words } from '../program/words.js';
import type { Storage } from './caveats.js';
import { checkSame, lengthOfDatum } from './compare.js';
import { areAlike } from './ports.js';
import { type Datum, need, type Probe } from './probe.js';
import type { Survey } from './survey.js';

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
  const { outputs } = probe.survey.ports(probe.spec.get(step.op));
  for (const [given, output] of values) {
    const got = need(probe.outputs(step).find(({ port }) => port === outputs[output]));
    const isNumber = given.port.kind === 'number';
    need(given.arg.kind !== 'null' && (given.port.kind !== 'bytes' || given.arg.kind !== 'ref'));
    const measure = given.port.kind === 'bytes' ? lengthOfDatum(given) : given.value;
    const role = probe.spec.get(probe.anchor.op).contract.roles[given.port.position];
    const premises = [
      ...(role?.kind === 'number' && role.style === 'truth'
        ? [binary(binary(given.value, '|', literal(1)), '==', literal(1))]
        : []),
      ...(got.port.kind === 'bytes' && got.port.position < 0 ? [] : [probe.succeeded(step)]),
      ...(range ? [binary(measure, '>=', range[0]), binary(measure, '<=', range[1])] : []),
      ...(isNothingSpecial ? [isNumber ? binary(given.value, '>', literal(0)) : probe.isFilled(given)] : []),
      ...(got.port.kind === 'bytes' ? [probe.isWhole(step, got)] : []),
    ];
    checkSame(probe, 'value', got, given, ...premises);
  }
}

/** That a number lies in the range, or fits in the bits, that a function's name or docs give. */
export function fitsField(probe: Probe, writer: Callable, { port: { type }, value }: Datum): Expression[] {
  if (type.kind !== 'int') return [];
  const texts = quotesOf(writer)
    .filter(({ about }) => about !== 'result' && about !== 'retval')
    .map(({ text }) => text);
  const reader = new ConditionReader(probe.spec, writer);
  const widths = [
    ...words(writer.name),
    ...texts.flatMap((text) => /\b(\d+)[- ]bits?\b(?! (a|per|each|at a|groups?))/.exec(text)?.[1] ?? []),
  ].map(Number);
  const bits = Math.min(...widths.filter((width) => width >= 4));
  const [least, most] = type.signed ? [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] : [0, 2 ** bits - 1];
  const stated = texts
    .map((text) => (/\b(bytes|digits|characters|chars)\b/.test(text) ? undefined : reader.range(text)))
    .find(Boolean);
  const range =
    stated ?? (bits < Math.min(53, 8 * type.bytes) ? ([literal(least), literal(most)] as const) : undefined);
  return range ? [binary(value, '>=', range[0]), binary(value, '<=', range[1])] : [];
}
