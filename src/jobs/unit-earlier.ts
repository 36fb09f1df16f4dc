// Whether a file of earlier unit tests may be written again. Writing it must not hide a regression, or lose a model's work.
import { cp } from 'node:fs/promises';
import { plural } from '../program/words.js';
import { buildVariant } from '../project/variants.js';
import { freshFolder } from '../system/files.js';
import { titleOf } from '../unit/source/facts.js';
import { checkFiles } from './check-programs.js';
import type { Focused } from './unit-focus.js';
import type { UnitSuite } from './unit-suite.js';

const SECONDS = 10;

export interface Rewrite {
  readonly focused: Focused;
  readonly suite: UnitSuite;
  readonly hasModel: boolean;
  readonly scratch: string;
}

export async function whyToSpare(
  { focused, suite, hasModel, scratch }: Rewrite,
  file: string,
): Promise<string | undefined> {
  const { machine, library, index, focal } = focused;
  const [asked, existing] = [new Set(focal.map(titleOf)), new Set(index.methods.map(titleOf))];
  const tests = Object.entries(suite.testsOf(file)).filter(([, { method }]) => existing.has(method));
  const isRedone = (method: string): boolean => hasModel && asked.has(method);
  const ofModel = tests.filter(([, { method, author }]) => author === 'model' && !isRedone(method));
  if (ofModel.length > 0) return `it holds ${plural(ofModel.length, 'test')} by a model, which this run would lose`;
  const others = new Map(tests.filter(([, { method }]) => !asked.has(method)));
  if (others.size === 0) return undefined;
  const folder = await freshFolder(scratch, 'earlier-');
  await cp(suite.folder, folder, { recursive: true });
  const variant = await buildVariant(machine, library, 'sanitized');
  const outcomes = await checkFiles({ machine, library, folder, variant, seconds: SECONDS }, [file]);
  const [failed] = outcomes.flatMap(({ failures }) => failures).filter(({ test }) => others.has(test));
  return failed && `its test ${failed.test} fails, and ${others.get(failed.test)?.method} is not in the focus`;
}
