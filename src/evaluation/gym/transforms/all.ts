import type { Random } from '../../../program/random.js';
import type { Reader } from '../source/reader.js';
import { routineAt } from '../source/routines.js';
import { type Files, forkIn } from '../source/template.js';
import { EXTRACT_AND_APPLY, HELPER_INSERTION, REROUTING } from './call-stack.js';
import {
  CACHED_ACCESS,
  INTERMEDIATE_STATE,
  LOCAL_BUNDLING,
  NESTED_ACCESS,
  PARAMETER_BUNDLING,
  PIPELINE_SPLIT,
} from './data-flow.js';
import type { Names } from './names.js';
import type { Operator } from './operator.js';
import { RARE_PATH } from './rare-path.js';
import { Surgery } from './surgery.js';

/** WitnessGym's ten. */
export const OPERATORS: readonly Operator[] = [
  HELPER_INSERTION,
  REROUTING,
  EXTRACT_AND_APPLY,
  PARAMETER_BUNDLING,
  LOCAL_BUNDLING,
  INTERMEDIATE_STATE,
  CACHED_ACCESS,
  NESTED_ACCESS,
  PIPELINE_SPLIT,
  RARE_PATH,
];

/** Parses the template once. What it returns gives the template after an operator, or undefined if that has no place. */
export function operateOn(
  reader: Reader,
  template: Files,
  names: Names,
  random: Random,
): (operator: Operator) => Files | undefined {
  for (const [file, text] of template) {
    const fork = forkIn(text);
    const source = fork && reader.read(file, text);
    const host = fork && source && routineAt(source, fork.start);
    if (!fork || !host || host.result === undefined || host.body.hasError) continue;
    return (operator) => {
      const surgery = new Surgery(host, names);
      return operator.apply(surgery, fork, random) ? new Map([...template, [file, surgery.text]]) : undefined;
    };
  }
  return () => undefined;
}
