import type { Random } from '../../../program/random.js';
import type { ProjectParser } from '../source/parser.js';
import { routineAt } from '../source/routines.js';
import type { FileTexts } from '../source/files.js';
import { bugIn } from '../source/template.js';
import { EXTRACT_AND_APPLY, HELPER_INSERTION, REROUTING } from './call-stack.js';
import {
  CACHED_ACCESS,
  INTERMEDIATE_STATE,
  LOCAL_BUNDLING,
  NESTED_ACCESS,
  PARAMETER_BUNDLING,
  PIPELINE_SPLIT,
} from './data-flow.js';
import type { NameGenerator } from './names.js';
import type { TransformOperator } from './operator.js';
import { RARE_PATH } from './rare-path.js';
import { FunctionEditor } from './function-editor.js';

/** WitnessGym's ten. */
export const OPERATORS: readonly TransformOperator[] = [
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
  parser: ProjectParser,
  template: FileTexts,
  names: NameGenerator,
  random: Random,
): (operator: TransformOperator) => FileTexts | undefined {
  for (const [file, text] of template) {
    const bug = bugIn(text);
    const source = bug && parser.read(file, text);
    const host = bug && source && routineAt(source, bug.start);
    if (!bug || !host || host.result === undefined || host.body.hasError) continue;
    return (operator) => {
      const editor = new FunctionEditor(host, names);
      return operator.apply(editor, bug, random) ? new Map([...template, [file, editor.text]]) : undefined;
    };
  }
  return () => undefined;
}
