// Puts a difference into words: what differs, and its value in each version.
import { nameOfValue } from '../../emit/assertions.js';
import { pointee } from '../../program/api.js';
import { stringLiteral } from '../../program/c-text.js';
import { type Divergence, floatIn } from '../../program/divergence.js';
import type { ApiSpec } from '../../program/api-spec.js';
import { JUMP, TROUBLE } from '../../program/observation.js';
import type { Expected } from '../../program/test-case.js';

const LONGEST = 120;
const CHANNELS = {
  calls: 'the number of calls of the callbacks',
  log: "the log of the callbacks' arguments",
  stream: 'what the callbacks are given to write',
};

/** `subject` is what differs, such as "the result of parse". */
export function wordsFor(spec: ApiSpec, found: Divergence): Record<'subject' | 'base' | 'head', string> {
  const { op } = found.step;
  if (found.kind === 'ending') return { subject: op, base: TROUBLE.clean, head: TROUBLE[found.ending] };
  const { params, contract, operation } = spec.get(op);
  const { place } = found;
  const param = typeof place === 'string' ? undefined : params[place.arg ?? -1];
  const element = param && pointee(param.type);
  const show = (value: Expected): string => {
    switch (value.kind) {
      case 'int':
        return (param ? undefined : nameOfValue(value.value, contract.resultNames)) ?? String(value.value);
      case 'float':
        return String(value.value);
      case 'text':
        return `${stringLiteral(value.text.slice(0, LONGEST))}${value.length > LONGEST ? `... (${value.length} bytes)` : ''}`;
      case 'slice':
        return element?.kind === 'float'
          ? `${floatIn(value)} at index ${value.at / element.bytes}`
          : `${stringLiteral(value.text)} at byte ${value.at}`;
      case 'thrown':
        return value.type === JUMP ? 'an error that jumps' : `a throw of ${value.type || 'an unknown type'}`;
      case 'pointer':
        return value.same ? `the pointer that call ${value.same.step + 1} gave` : 'a pointer';
      default:
        return operation.result.kind === 'void' && !param ? 'a plain return' : 'NULL';
    }
  };
  const subject =
    typeof place === 'string'
      ? `${CHANNELS[place]}, after ${op},`
      : param
        ? `${param.name} of ${op}`
        : operation.kind === 'read'
          ? `the field ${op}`
          : `the result of ${op}`;
  return { subject, base: show(found.expected), head: show(found.actual) };
}
