import type { Random } from '../../../program/random.js';
import type { BugMark } from '../source/template.js';
import type { FunctionEditor } from './function-editor.js';

/** One of WitnessGym's transformation operators: a change to the code around a bug that keeps the bug. */
export interface TransformOperator {
  readonly id: string;
  readonly title: string;
  /** As a model is told it. */
  readonly description: string;
  /** Makes its edits to the function that holds the bug, and says whether it found a place for them. */
  apply(editor: FunctionEditor, bug: BugMark, random: Random): boolean;
}
