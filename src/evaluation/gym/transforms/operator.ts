import type { Random } from '../../../program/random.js';
import type { Fork } from '../source/template.js';
import type { Surgery } from './surgery.js';

/** A change to the code around a bug that keeps the bug. */
export interface Operator {
  readonly id: string;
  readonly title: string;
  readonly family: 'Call stack' | 'Data flow' | 'Control flow';
  /** As a model is told it. */
  readonly description: string;
  /** Makes its edits to the function that holds the bug, and says whether it found a place for them. */
  apply(surgery: Surgery, fork: Fork, random: Random): boolean;
}
