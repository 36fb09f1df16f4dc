// Whether a file of earlier unit tests may be written again. Writing it must not hide a regression, or lose a model's work.
import { plural } from '../../program/words.js';
import type { Failure } from '../../exec/programs/protocol.js';
import { titleOf } from '../../source/index/facts.js';
import type { Focused } from './focus.js';
import type { UnitSuite } from './suite.js';

/** A run that is about to write where earlier ones did. */
export interface Rewrite {
  readonly focused: Focused;
  readonly suite: UnitSuite;
  readonly hasModel: boolean;
  /** What fails of the suite as it is. */
  readonly failures: readonly Failure[];
}

export function whyNotRewrite({ focused, suite, hasModel, failures }: Rewrite, file: string): string | undefined {
  const { index, focal } = focused;
  const [asked, existing] = [new Set(focal.map(titleOf)), new Set(index.methods.map(titleOf))];
  const tests = Object.entries(suite.testsOf(file)).filter(([, { method }]) => existing.has(method));
  const isRedone = (method: string): boolean => hasModel && asked.has(method);
  const ofModel = tests.filter(([, { method, author }]) => author === 'model' && !isRedone(method));
  if (ofModel.length > 0) return `it holds ${plural(ofModel.length, 'test')} by a model, which this run would lose`;
  const failed = failures.find((each) => each.file === file && tests.some(([name]) => name === each.test));
  return failed && `its test ${failed.test} fails`;
}
